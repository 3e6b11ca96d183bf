"""ctxbench. Only `benchmark_assets.api` is public."""
