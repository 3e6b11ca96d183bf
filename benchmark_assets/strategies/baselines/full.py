from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.record import Store


class Full(Strategy):
    """Every record, whatever the context budget."""

    def open(self, store: Store, folder: Path) -> None:
        self._everything = Context.of(store.records(), examined=store.size)

    def select(self, query: Query) -> Context:
        return self._everything
