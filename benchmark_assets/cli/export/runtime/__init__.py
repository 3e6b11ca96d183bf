"""What an exported package runs. It is copied into the package with all that it imports."""
