"""ctxbench as a library. `__all__` is the whole public surface; it loads neither Dagster nor LiteLLM."""

from benchmark_assets.library import Selector, open_strategy
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.record import Record, Store

__all__ = ["Context", "CtxbenchError", "Query", "Record", "Selector", "Store", "Strategy", "open_strategy"]
