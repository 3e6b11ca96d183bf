from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.record import Store


class Oracle(Strategy):
    """The ceiling: exactly the task's evidence, whatever the context budget. It cannot be deployed."""

    needs = frozenset({"evidence"})

    def open(self, store: Store, folder: Path) -> None:
        self._by_id = {record.id: record for record in store.records()}

    def select(self, query: Query) -> Context:
        return Context.of((self._by_id[key] for key in query.evidence), examined=len(query.evidence))
