"""Finds the turns of a long history that a question is about."""

from benchmark_assets.strategies.prose.recall.strategy import Recall

__all__ = ["Recall"]
