"""The steps of `lookup` on documents."""

from collections.abc import Mapping
from pathlib import Path

from benchmark_assets.strategies.prose.passages.excerpt import choose, written
from benchmark_assets.strategies.prose.passages.index import Index, build
from benchmark_assets.strategies.prose.passages.reader import Passages, Sentence
from benchmark_assets.strategies.prose.passages.score import Search
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.text.ranking import best
from benchmark_tasks.data.record import Store

_FEWEST_READ, _MOST_READ = 8, 200
_TOKENS_PER_READ = 100
_WITH_NEIGHBOURS = 3


def candidates(search: Search, reader: Passages, limit: int) -> list[Sentence]:
    """The best passages and the neighbours of the very best. Where few match, more neighbours."""
    depth = min(_FEWEST_READ + limit // _TOKENS_PER_READ, _MOST_READ)
    places = best(search.scores, depth)
    read, edge = set(places), set(places[:_WITH_NEIGHBOURS])
    while edge:
        beside = {reader.continued(place, step) for place in edge for step in (-1, 1)}
        edge = {place for place in beside if place is not None} - read
        read |= edge
        if len(read) >= depth:
            break
    return [sentence for place in sorted(read) for sentence in reader.passage(place).sentences]


def floor(limit: int) -> float:
    """The least chance for each token at which a sentence is worth taking."""
    return 10 / max(1, limit) ** 2


class PassageLookup(Strategy):
    """The sentences that are likely to hold the answer, with what they lean on, in reading order."""

    def prepare(self, store: Store, folder: Path) -> None:
        build(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._index = Index(store, folder)
        self._reader = Passages(self._index)

    def delivered(
        self, chances: Mapping[Sentence, float], search: Search, limit: int, least: float
    ) -> Context:
        """The sentences that fit, down to the `least` chance for each token."""
        chosen = choose(chances, self._reader, limit, least)
        places = sorted({each.passage for each in chosen})
        drawn_on = tuple(self._reader.passage(place).record.id for place in places)
        return Context(written(chosen, self._reader), drawn_on, int((search.scores > 0).sum()))

    def select(self, query: Query) -> Context:
        search, limit = Search(self._index, query.question), query.token_limit
        chances = search.chances(candidates(search, self._reader, limit), self._reader)
        return self.delivered(chances, search, limit, floor(limit))
