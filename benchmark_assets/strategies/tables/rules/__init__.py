from benchmark_assets.strategies.tables.rules.strategy import Rules

__all__ = ["Rules"]
