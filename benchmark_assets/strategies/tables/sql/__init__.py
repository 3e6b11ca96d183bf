"""`sql`: a model writes one query, which is mended and run."""
