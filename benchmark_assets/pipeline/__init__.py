"""The Dagster assets. Each reads, calls plain Python, writes and returns its provenance."""
