from abc import abstractmethod
from pathlib import Path

import numpy as np

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.record import Record, Store

# No record's line is shorter, so ranking deeper than the limit over this would be wasted.
_FEWEST_TOKENS = 12


class Ranked(Strategy):
    """Fills the context budget with records in the order of a ranking."""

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

    def select(self, query: Query) -> Context:
        depth = min(query.token_limit // _FEWEST_TOKENS + 1, len(self._lines))
        places = self.rank(query.question, depth) if depth > 0 and query.question.strip() else []
        records = (Record.from_json(self._lines[place]) for place in places)
        return Context.of(records, query.token_limit, examined=len(self._lines))


def best(scores: np.ndarray, depth: int) -> list[int]:
    """The places of the highest positive scores. The earlier record wins a tie."""
    places = np.flatnonzero(scores > 0)
    if len(places) > depth:
        places = places[scores[places] >= np.partition(scores[places], -depth)[-depth]]
    return [int(place) for place in places[np.argsort(-scores[places], kind="stable")[:depth]]]


def searchable(record: Record) -> str:
    """A record's own values. Field labels and lists of other records' IDs would only blur the match."""
    return record.shown or ", ".join([record.name, record.id, *record.fields.values(), record.updated])


def terms(texts: list[str], stemmer: object) -> list[list[str]]:
    import bm25s

    # The library's own pattern drops one-character words, which alone tell "Pier 4" from "Pier 9".
    found: list[list[str]] = bm25s.tokenize(
        texts, token_pattern=r"\w+", stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False
    )
    return found


class Bm25(Ranked):
    """Lucene's BM25 over each record's values, with English stemming and stop words."""

    def __init__(self) -> None:
        import Stemmer

        self._stemmer = Stemmer.Stemmer("english")

    def prepare(self, store: Store, folder: Path) -> None:
        import bm25s

        if store.size:
            index = bm25s.BM25()
            index.index(terms(list(map(searchable, store.records())), self._stemmer), show_progress=False)
            index.save(folder / "bm25", show_progress=False)

    def load(self, folder: Path) -> None:
        import bm25s

        self._index = bm25s.BM25.load(folder / "bm25", show_progress=False)

    def rank(self, question: str, depth: int) -> list[int]:
        [asked] = terms([question], self._stemmer)
        return best(self._index.get_scores(asked), depth) if asked else []
