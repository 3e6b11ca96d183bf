from benchmark_assets.strategies.agentic.strategy import Agentic

__all__ = ["Agentic"]
