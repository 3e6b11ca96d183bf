import re
from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.text.fitting import filled
from benchmark_tasks.data.record import Store


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


class Keyword(Strategy):
    """The baseline, kept plain on purpose: records ranked by how many words they share with the question."""

    def open(self, store: Store, folder: Path) -> None:
        self._records = [(record, _words(record.text)) for record in store.records()]

    def select(self, query: Query) -> Context:
        asked = _words(query.question)
        scored = [(shared, record) for record, words in self._records if (shared := len(asked & words))]
        scored.sort(key=lambda pair: -pair[0])
        return filled((record for _, record in scored), query.token_limit, examined=len(self._records))
