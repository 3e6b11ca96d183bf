"""What is asked: records, tasks, sources, generators and graders."""
