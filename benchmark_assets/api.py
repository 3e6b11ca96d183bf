"""ctxbench as a library. `__all__` is the whole public surface; it loads neither Dagster nor LiteLLM."""

from benchmark_assets.strategies.library import Selector, open_strategy
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record, Store

__all__ = ["Context", "CtxbenchError", "Query", "Record", "Selector", "Store", "Strategy", "open_strategy"]
