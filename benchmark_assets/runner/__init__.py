"""An attempt's life, and the process in which a cell runs."""
