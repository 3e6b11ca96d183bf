"""`rerank` for conversations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from benchmark_assets.strategies.fetching import Fetching
from benchmark_assets.strategies.prose.recall.dates import with_dates
from benchmark_assets.strategies.prose.recall.strategy import Recall
from benchmark_assets.strategies.prose.rerank.encoder import cross_encoder
from benchmark_assets.strategies.prose.rerank.exchanges import TURN_WEIGHTS, Exchanges
from benchmark_assets.strategies.prose.rerank.odds import chance
from benchmark_assets.strategies.prose.rerank.support import changes, neighbours
from benchmark_assets.strategies.prose.rerank.weights import model_folder
from benchmark_assets.strategies.protocol import Between, Context, Query
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_assets.strategies.text.transcript import spoken
from benchmark_tasks.data.record import Store

_FRAMING, _DATE_LINE = 6, 8  # in tokens: a turn's share of date lines and gaps, and one date line
_LIKELY = 0.2  # a turn with this chance brings what it needs to be understood, and what changed it
_NEARLY_SURE = 0.8  # a long turn with this chance comes whole, if it fits


class ConversationRerank(Recall, Fetching):
    """The turns that are likely to be needed, as a transcript with their dates resolved.

    A turn is worth taking if its chance for each token is above `threshold` over the budget.
    """

    fetch = staticmethod(model_folder)
    query_settings = ("threshold",)

    def __init__(self, threshold: Annotated[float, Between(0, 100)] = 0.05) -> None:
        self._threshold = threshold

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self._encoder = cross_encoder()

    def exchanges(self, query: Query) -> Exchanges:
        assert self._index
        return Exchanges(query, self._index, self._transcript, self._encoder)

    def select(self, query: Query) -> Context:
        if self._index is None or not query.question.strip():
            return Context("", examined=0)
        found, transcript, limit = self.exchanges(query), self._transcript, query.token_limit
        chances = {place: chance(signs, TURN_WEIGHTS) for place, signs in found.signs().items()}
        likeliest, room = max(chances, key=chances.__getitem__), limit - _DATE_LINE
        excerpts = {
            place: with_dates(transcript.turn(place), scored.excerpt)
            for place, scored in found.scored.items()
            if scored.excerpt and not (chances[place] > _NEARLY_SURE and transcript.cost(place) <= room)
        }

        def tokens(place: int) -> int:
            return cost(excerpts[place]) if place in excerpts else transcript.cost(place)

        if tokens(likeliest) > room:
            line = found.scored[likeliest].excerpt or spoken(transcript.turn(likeliest))
            excerpts[likeliest] = clip(line, room - 1) or line
        worth = {place: each / (tokens(place) + _FRAMING) for place, each in chances.items()}

        def wanted() -> Iterator[int]:
            for place in dict.fromkeys([likeliest, *sorted(worth, key=worth.__getitem__, reverse=True)]):
                if place == likeliest or worth[place] * limit >= self._threshold:
                    yield place
                    if place == likeliest or chances[place] > _LIKELY:
                        yield from (*changes(found, place), *neighbours(found, place))

        return transcript.filled(dict.fromkeys(wanted()), limit, excerpts)
