from pathlib import Path

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.bm25 import Bm25
from benchmark_assets.strategies.prompting import asked, request
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.record import Store


class Agentic(Assisted):
    """The selector writes a search."""

    def prepare(self, store: Store, folder: Path) -> None:
        Bm25().prepare(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._search = Bm25()
        self._search.open(store, folder)

    def select(self, query: Query) -> Context:
        words = self.model.ask(request(f"Give a few search words for: {asked(query, 200)}"), "search")
        return self._search.select(Query(words, query.token_limit))
