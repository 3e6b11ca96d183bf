"""What is asked of the data: task files, question sets, generators and padding."""
