"""`auto`: finds rows, works a figure out by rule, or has a model write SQL."""
