"""Finds the sentences that a question is about, and delivers those and little else."""

from benchmark_assets.strategies.prose.passages.strategy import PassageLookup

__all__ = ["PassageLookup"]
