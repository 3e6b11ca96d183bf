"""What there is: records, and the readers and live sources that yield them. It knows nothing of tasks."""
