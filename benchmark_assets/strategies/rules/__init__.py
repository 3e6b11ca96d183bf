from benchmark_assets.strategies.rules.strategy import Rules

__all__ = ["Rules"]
