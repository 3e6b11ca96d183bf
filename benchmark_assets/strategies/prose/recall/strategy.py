"""The steps of `lookup` on conversations."""

from pathlib import Path

import numpy as np

from benchmark_assets.strategies.pieces import Piecewise
from benchmark_assets.strategies.prose.recall.dates import with_dates
from benchmark_assets.strategies.prose.recall.index import Index, build
from benchmark_assets.strategies.prose.recall.signs import log_odds
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.text.fitting import CUT, clip, sentences
from benchmark_assets.strategies.text.transcript import Transcript, text_of
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.record import Record, Store

_FRAMING = 2  # a turn's share of date lines and gap marks, in tokens
_DATE_LINE = 8
_TOKENS_PER_CANDIDATE = 8


def _excerpt(turn: Record, question: str, limit: int) -> str:
    """From the sentence that has most of the question's terms."""
    asked, said = set(terms(question)), sentences(text_of(turn))
    start = max(range(len(said)), key=lambda at: len(asked.intersection(terms(said[at]))), default=0)
    return clip(f"{turn.name}:{CUT if start else ''} {''.join(said[start:])}", limit)


class Recall(Piecewise):
    """Whole turns, taken by their chance of being needed for each token, and shown as a transcript."""

    def prepare(self, store: Store, folder: Path) -> None:
        if store.size:
            build(store, folder, self.pieces)

    def open(self, store: Store, folder: Path) -> None:
        self._index = Index(folder) if store.size else None
        self._transcript = Transcript(store.path.read_bytes().splitlines(), with_dates)

    def select(self, query: Query) -> Context:
        if self._index is None or not query.question.strip():
            return Context("", examined=0)
        odds, tokens, limit = log_odds(self._index, query), self._index.traits["tokens"], query.token_limit
        order = np.argsort(np.log(tokens + _FRAMING) - odds, kind="stable")
        likeliest, excerpts = int(odds.argmax()), {}
        too_long = tokens[likeliest] + (_DATE_LINE if self._index.day[likeliest] else 0) > limit
        if too_long and (text := _excerpt(self._transcript.turn(likeliest), query.question, limit // 2)):
            excerpts[likeliest] = text
        # The likeliest comes first whatever its length, or short turns could leave it no room.
        places = dict.fromkeys([likeliest, *order[: limit // _TOKENS_PER_CANDIDATE + 1].tolist()])
        return self._transcript.filled(places, limit, excerpts)
