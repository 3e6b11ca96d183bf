"""`bm25`, and the base of every strategy that ranks whole records."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from benchmark_assets.strategies.protocol import Context, Count, Query, Strategy
from benchmark_assets.strategies.text.fitting import filled
from benchmark_assets.strategies.text.ranking import best, lucene_terms
from benchmark_assets.strategies.text.transcript import Transcript
from benchmark_tasks.data.dates import MONTHS
from benchmark_tasks.data.record import Record, Store

# No record's line is shorter, so ranking deeper than the limit over this would be wasted.
_FEWEST_TOKENS = 12
_FEWEST_SHOWN_TOKENS = 2  # a reading or a passage has no labels
_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)")


class Ranked(Strategy):
    """Fills the context budget with records in the order of a ranking, and with at most `top_k` of them."""

    query_settings: ClassVar[tuple[str, ...]] = ("top_k",)

    def __init__(self, top_k: Count | None = None) -> None:
        self._top_k = top_k

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Reads the index that `prepare` wrote."""

    @abstractmethod
    def rank(self, question: str, depth: int) -> list[int]:
        """The best records, each by its place in the store."""

    def open(self, store: Store, folder: Path) -> None:
        self._lines = store.path.read_bytes().splitlines()
        if self._lines:
            self.load(folder)
        first = Record.from_json(self._lines[0]) if self._lines else None
        self._fewest = _FEWEST_SHOWN_TOKENS if first and first.shown else _FEWEST_TOKENS
        self._transcript = Transcript(self._lines) if first and first.kind == "turn" and first.shown else None

    def _places(self, question: str, depth: int) -> list[int]:
        depth = min(depth, len(self._lines))
        return self.rank(question, depth) if depth > 0 and question.strip() else []

    def top(self, question: str, depth: int) -> Iterator[Record]:
        return (Record.from_json(self._lines[place]) for place in self._places(question, depth))

    def select(self, query: Query) -> Context:
        depth = query.token_limit // self._fewest + 1
        depth = min(depth, self._top_k or depth)
        if self._transcript:
            return self._transcript.filled(self._places(query.question, depth), query.token_limit)
        return filled(self.top(query.question, depth), query.token_limit, examined=len(self._lines))


def searchable(record: Record) -> str:
    """The text that is indexed: a record's own values, since labels and others' IDs blur the match."""
    if not record.shown:
        return ", ".join([record.name, record.id, *record.fields.values(), record.updated])
    if day := _DAY.match(record.updated):  # a reading is known by its day, which people also spell out
        return f"{MONTHS[int(day[1]) - 1]} {int(day[2])}, {record.shown}"
    return record.shown if record.name in record.shown else f"{record.name}: {record.shown}"


class Bm25(Ranked):
    """Lucene's BM25 over each record's values, with English stemming and stop words."""

    def prepare(self, store: Store, folder: Path) -> None:
        import bm25s

        if store.size:
            index = bm25s.BM25()
            index.index(lucene_terms(list(map(searchable, store.records()))), show_progress=False)
            index.save(folder / "bm25", show_progress=False)

    def load(self, folder: Path) -> None:
        import bm25s

        self._index = bm25s.BM25.load(folder / "bm25", show_progress=False)

    def rank(self, question: str, depth: int) -> list[int]:
        [asked] = lucene_terms([question])
        return best(self._index.get_scores(asked), depth) if asked else []
