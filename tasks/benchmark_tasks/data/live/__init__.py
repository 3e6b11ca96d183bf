"""Sources that are fetched, not read from a file. `data.origin` lists them."""
