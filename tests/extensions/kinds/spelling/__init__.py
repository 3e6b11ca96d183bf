"""A toy suite kind."""
