"""What was measured: the columns, their files, the views over them, and statistics."""
