"""`ctxbench export`: a strategy, its index and its prompt, as a package that stands alone."""
