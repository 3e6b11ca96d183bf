"""Which cell to use, how sure that is, and which cells a race may drop."""
