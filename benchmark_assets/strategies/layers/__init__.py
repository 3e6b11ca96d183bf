"""The five arms of the `layers` suite, and their tools."""
