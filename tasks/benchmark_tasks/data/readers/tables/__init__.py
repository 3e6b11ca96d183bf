"""A user's table, from its file to records."""
