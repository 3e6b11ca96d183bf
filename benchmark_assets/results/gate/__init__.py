"""The gate for CI: whether a home is worse than an earlier one, or misses a limit."""
