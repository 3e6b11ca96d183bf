"""Finds the things that a question names, and delivers those records and no others."""

from benchmark_assets.strategies.tables.lookup.strategy import Lookup

__all__ = ["Lookup"]
