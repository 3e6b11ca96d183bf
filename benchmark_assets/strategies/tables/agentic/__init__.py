from benchmark_assets.strategies.tables.agentic.strategy import Agentic

__all__ = ["Agentic"]
