from benchmark_assets.pipeline.definitions import defs

__all__ = ["defs"]
