from pathlib import Path

from benchmark_assets.strategies.fitting import filled
from benchmark_assets.strategies.lookup.dates import periods
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.record import Store


class Rules(Strategy):
    """The records that the question names, or whose day it names."""

    def open(self, store: Store, folder: Path) -> None:
        self._records = list(store.records())

    def select(self, query: Query) -> Context:
        asked, spans = query.question.casefold(), periods(query.question, query.asked_at)
        found = (
            record
            for record in self._records
            if record.name.casefold() in asked or any(s.first <= record.updated <= s.last for s in spans)
        )
        return filled(found, query.token_limit, len(self._records))
