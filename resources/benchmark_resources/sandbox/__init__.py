"""Child processes, and the walls around them."""
