"""The two steps of a search through conversations. A short turn is read together with its neighbours."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import log

import numpy as np
from scipy.special import log_softmax

from benchmark_assets.strategies.prose.recall import english
from benchmark_assets.strategies.prose.recall.index import Index
from benchmark_assets.strategies.prose.recall.signs import log_odds
from benchmark_assets.strategies.prose.rerank.encoder import CrossEncoder
from benchmark_assets.strategies.prose.rerank.odds import FAR_BEHIND, Signs
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.fitting import CUT, batches, cost, pieces, sentences
from benchmark_assets.strategies.text.transcript import Transcript, spoken, text_of
from benchmark_assets.strategies.text.words import terms

# The log-odds that each sign adds, as tests/benchmarks/rerank_fit.py fits them.
TURN_WEIGHTS: Signs = {
    "base": 0.38, "odds": 0.61, "share": 1.29, "score": 0.31, "behind": -0.22, "attention": 0.62,
    "best": 0.27, "alike": 1.6, "near": -0.24, "counting": 1.04, "assistant": -1.17,
}  # fmt: skip

# What the cross-encoder may read in each step, in its own tokens. They bound the cost of a question.
FIRST_TOKENS, SECOND_TOKENS = 1200, 500
_MOST_READ = 96
# In tokens: what is enough to understand, the longest neighbour added, and the longest turn read whole.
_ENOUGH, _NEIGHBOUR, LONG = 32, 64, 160
_PART = 90  # tokens of a long turn that are read at once
_MOST_TERMS = 48


@dataclass(frozen=True)
class Scored:
    """The score of the exchange that a turn was read in, and the turn's share of the attention there.

    A long turn has the `excerpt` that was read in its place.
    """

    score: float
    share: float
    excerpt: str = ""

    @property
    def merit(self) -> float:
        return self.score + 2 * log(self.share)


class Exchanges:
    """One question against one history. Arrays have an entry for each turn."""

    def __init__(self, query: Query, index: Index, transcript: Transcript, encoder: CrossEncoder) -> None:
        self.question, self.index, self.transcript = query.question, index, transcript
        self._encoder, self._tokens = encoder, index.traits["tokens"]
        self.odds: np.ndarray = log_softmax(log_odds(index, query))
        self.scored: dict[int, Scored] = {}
        self._seen: set[tuple[int, ...]] = set()
        self._read(self.odds, FIRST_TOKENS)
        self.best = max(self.scored, key=lambda place: self.odds[place] + self.scored[place].merit / 2)
        self.alike = self.like(self.best)
        self.near = np.zeros(index.size)
        for away in (-3, -2, -1, 1, 2, 3):
            if self.beside(self.best, away) is not None:
                self.near[self.best + away] = 1 / abs(away)
        self._read(self.odds + 8 * self.alike + 3 * self.near, SECOND_TOKENS)

    def beside(self, place: int, away: int) -> int | None:
        """The turn so far from this one, if it is of the same conversation."""
        other, of = place + away, self.index.conversation
        return other if 0 <= other < len(of) and of[other] == of[place] else None

    def exchange(self, place: int) -> tuple[int, ...]:
        """A turn, with as many short neighbours as it takes to make sense of it."""
        places = [place]
        for away in (-1, 1, -2, 2, -3, 3):
            other = self.beside(place, away)
            if self._tokens[places].sum() >= _ENOUGH:
                break
            if other is not None and self._tokens[other] <= _NEIGHBOUR and {other - 1, other + 1} & {*places}:
                places.append(other)
        return tuple(sorted(places))

    def _weighed(self, text: str) -> dict[str, float]:
        known = (term for term in terms(text) if term in self.index.columns)
        return {term: float(self.index.rarity[self.index.columns[term]]) for term in known}

    def like(self, place: int) -> np.ndarray:
        """How much of this turn's rarer wording each other turn has, from 0 to about 1."""
        weights, found = self._weighed(text_of(self.transcript.turn(place))), np.zeros(self.index.size)
        total = 0.0
        for term in sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]:
            turns, strength = self.index.holding(self.index.columns[term])
            if len(turns) > 1:
                found[turns] += weights[term] ** 2 * strength.clip(max=1)
                total += weights[term] ** 2
        found[place] = 0
        return found / (total or 1)

    def _parts(self, place: int) -> Iterable[str]:
        """The two stretches of a long turn that have most of the question's terms, marked where cut."""
        turn, asked = self.transcript.turn(place), self._weighed(self.question)
        text = text_of(turn)
        said = [piece for each in sentences(text) for piece in pieces(each, _PART)]
        held = [asked.keys() & terms(each) for each in said]
        spread = Counter(term for each in held for term in each)
        merits = [sum(asked[term] / spread[term] ** 0.5 for term in sorted(each)) for each in held]
        covered: set[int] = set()
        for _ in range(2):
            start = max(set(range(len(said))) - covered, key=lambda at: (merits[at], -at), default=None)
            if start is None:
                return
            run = next(batches(range(start, len(said)), lambda at: cost(said[at]), _PART))
            covered.update(run)
            part = "".join(said[at] for at in run).strip()
            yield f"{turn.name}:{CUT if start else ''} {part}{CUT if run[-1] + 1 < len(said) else ''}"

    def _keep(self, place: int, scored: Scored) -> None:
        if place not in self.scored or scored.merit > self.scored[place].merit:
            self.scored[place] = scored

    def _score(self, places: tuple[int, ...]) -> int:
        """Returns the tokens that it took."""
        if self._tokens[places[0]] > LONG:
            readings = {part: self._encoder.read(self.question, part) for part in self._parts(places[0])}
            for part, reading in readings.items():
                self._keep(places[0], Scored(reading.score, 1, part))
            return sum(each.tokens for each in readings.values())
        lines = [f"{spoken(self.transcript.turn(place))} " for place in places]
        reading = self._encoder.read(self.question, "".join(lines))
        shares = reading.shares(list(pairwise(accumulate(map(len, lines), initial=0))))
        for place, share in zip(places, shares, strict=True):
            self._keep(place, Scored(reading.score, float(share)))
        return reading.tokens

    def _read(self, promise: np.ndarray, allowance: int) -> None:
        for place in np.argsort(-promise, kind="stable")[:_MOST_READ].tolist():
            if (places := self.exchange(place)) not in self._seen:
                self._seen.add(places)
                if (allowance := allowance - self._score(places)) <= 0:
                    break

    def signs(self) -> dict[int, Signs]:
        top, speaker = max(each.score for each in self.scored.values()), self.index.speaker
        counting = bool(english.WANTS_AMOUNT.search(self.question))
        return {
            place: {
                "base": 1,
                "odds": max(self.odds[place], -12),
                "share": float(np.exp(self.odds[place])),
                "score": scored.score / 10,
                "behind": min(top - scored.score, FAR_BEHIND),
                "attention": log(scored.share),
                "best": place == self.best,
                "alike": self.alike[place] * (speaker[place] == speaker[self.best]),
                "near": self.near[place],
                "counting": counting,
                "assistant": bool(self.index.assistant[place]),
            }
            for place, scored in self.scored.items()
        }
