"""The gateway, and the endpoints and embedded server behind it."""
