"""Generated questions that a query on the whole table answers, such as counts and rankings."""
