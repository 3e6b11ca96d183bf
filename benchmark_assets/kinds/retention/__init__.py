"""Episodes in which a policy decides what to keep in a few slots."""
