"""Question sets: a file of questions, each on its own table, database or documents."""
