"""`rerank` for documents."""

from math import exp, inf
from pathlib import Path
from typing import Annotated

from scipy.special import expit

from benchmark_assets.strategies.fetching import Fetching
from benchmark_assets.strategies.prose.passages import strategy as lookup
from benchmark_assets.strategies.prose.rerank import titles
from benchmark_assets.strategies.prose.rerank.encoder import cross_encoder
from benchmark_assets.strategies.prose.rerank.signs import chances, length
from benchmark_assets.strategies.prose.rerank.steps import Steps
from benchmark_assets.strategies.prose.rerank.weights import model_folder
from benchmark_assets.strategies.protocol import Between, Context, Query
from benchmark_tasks.data.record import Store

_SPREAD = 1.5  # of scores, over which doubt sets in
_STRICTER = 6  # than `lookup`, in full doubt


class DocumentRerank(lookup.PassageLookup, Fetching):
    """The sentences that are likely to be needed, under their headings and in reading order.

    A sentence is worth taking if its chance for each token is above `threshold` over the budget.
    """

    fetch = staticmethod(model_folder)
    query_settings = ("threshold",)

    def __init__(self, threshold: Annotated[float, Between(0, 100)] = 0.3) -> None:
        self._threshold = threshold

    def prepare(self, store: Store, folder: Path) -> None:
        super().prepare(store, folder)
        titles.build(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self._titles, self._encoder = titles.Titles(folder), cross_encoder()

    def steps(self, question: str) -> Steps:
        return Steps(question, self._index, self._reader, self._titles, self._encoder)

    def select(self, query: Query) -> Context:
        steps, reader, limit = self.steps(query.question), self._reader, query.token_limit
        # The less the cross-encoder is convinced, the more the choice is `lookup`'s, which takes more.
        best = max((each.score for each in steps.scored.values()), default=-inf)
        doubt = float(expit(-best / _SPREAD))
        by_words = steps.search.chances(lookup.candidates(steps.search, reader, limit), reader)
        mixed = {sentence: doubt * each for sentence, each in by_words.items()}
        for sentence, each in chances(steps).items():
            mixed[sentence] = mixed.get(sentence, 0) + each
        # A long question tends to need several sentences, and is lost if any one is missing.
        floor = self._threshold / max(1, limit) * exp(-2 * length(steps))
        least = floor ** (1 - doubt) * (_STRICTER * lookup.floor(limit)) ** doubt
        return self.delivered(mixed, steps.search, limit, least)
