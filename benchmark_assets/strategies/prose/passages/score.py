"""How likely each sentence is to hold the answer."""

import re
from collections.abc import Mapping, Sequence
from math import hypot, log

import numpy as np

from benchmark_assets.strategies.prose.passages.index import Index
from benchmark_assets.strategies.prose.passages.reader import OVERHEAD, Passages, Sentence
from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_assets.strategies.text.ranking import idf
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.dates import MONTHS

Held = dict[int, float]  # the weight of the question's terms that a text holds, by their place

MOST_TERMS = 64

# The log-odds that each sign adds. They were tuned on a third of XQuAD: see retrieval_passages.py.
WEIGHTS = {"own": 3.5, "passage": 3, "nearby": 1.5, "heading": 1, "before": 0.6, "after": 0.6, "wanted": 2}
# How often the answer is taken to be anywhere in a good passage, in words that are not the question's.
_IN_OTHER_WORDS, _PASSAGE_ALONE = 0.2, 4

_QUANTITY = (
    rf"\d|\b(?:{'|'.join(NUMBERS)}|\w+ty|hundreds?|thousands?|[mb]illions?|dozens?|half|third|twice)\b"
)
_TIME = rf"\d|\b(?:{'|'.join(MONTHS)}|century|after|before|during|when|until|once|every)\b"
# What a question asks for, and what a sentence that gives it holds.
_WANTED = [
    (re.compile(asks, re.I), re.compile(gives, re.I))
    for asks, gives in (
        (r"\bhow (?:many|much|long|old|far|often|big|large|high)\b|\bwhat (?:percent|number)", _QUANTITY),
        (r"^\W*when\b|\b(?:what|which) (?:year|date|century|decade|month|day)\b", _TIME),
        (r"\bwho(?:m|se)?\b|\bwhere\b|\bname\b", r"(?-i:(?<=\w )[A-Z])"),
    )
]


def rarity(matches: np.ndarray) -> float:
    """BM25's weight of a term. A few passages say little of what is rare, so ten without it are imagined."""
    holding = max(1, int(np.count_nonzero(matches)))
    return float(idf(holding, len(matches) + 9.5))


def _shares(log_odds: Sequence[float]) -> np.ndarray:
    odds: np.ndarray = np.exp(np.array(log_odds) - max(log_odds, default=0))
    odds /= odds.sum() or 1
    return odds


def _beyond(held: Held, known: Held) -> float:
    return sum(max(0, weight - known.get(at, 0)) for at, weight in held.items())


class Search:
    """One question against one store. `scores` has each passage's BM25, on a scale that suits any store.

    `by_term` has a row of those scores for each term of the question, and `weights` has what each is worth.
    """

    def __init__(self, index: Index, question: str) -> None:
        self._wanted = next((gives for asks, gives in _WANTED if asks.search(question)), None)
        self._meanings: dict[str, Held] = {}
        self._seen: dict[tuple[str, ...], Held] = {}
        by_term, weighed = [], []
        for at, term in enumerate(list(dict.fromkeys(terms(question)))[:MOST_TERMS]):
            readings = index.readings(term)
            loose = index.matches(readings)
            exact = index.matches({term: 1}) if term in readings and len(readings) > 1 else loose
            # A rare term stays rare, though it has common kin.
            weights = rarity(exact), rarity(loose)
            by_term.append(np.maximum(weights[0] * exact, weights[1] * loose))
            weighed.append(weights[0])
            for other, sure in readings.items():
                self._meanings.setdefault(other, {})[at] = sure * weights[other != term]
        self._scale = hypot(*weighed) or 1
        self.weights = np.array(weighed) / self._scale
        self.by_term = np.array(by_term).reshape(len(by_term), index.size) / self._scale
        self.scores: np.ndarray = self.by_term.sum(axis=0)

    def _held(self, found: tuple[str, ...]) -> Held:
        if found not in self._seen:
            held = self._seen[found] = {}
            for term in filter(self._meanings.__contains__, found):
                for at, weight in self._meanings[term].items():
                    held[at] = max(held.get(at, 0), weight / self._scale)
        return self._seen[found]

    def has_wanted(self, sentence: Sentence) -> bool:
        """Whether it holds the kind of thing that is asked for: a quantity, a time or a name."""
        return bool(self._wanted and self._wanted.search(sentence.text))

    def signs(self, sentence: Sentence, reader: Passages) -> Mapping[str, float]:
        own, heading = self._held(sentence.terms), self._held(reader.passage(sentence.passage).heading_terms)
        known = heading | own
        before, after = (reader.beside(sentence, step) for step in (-1, 1))
        nearby = (reader.continued(sentence.passage, step) for step in (-1, 1))
        return {
            "own": sum(own.values()),
            "heading": _beyond(heading, own),
            "passage": float(self.scores[sentence.passage]),
            "nearby": max((float(self.scores[place]) for place in nearby if place is not None), default=0),
            "before": _beyond(self._held(before.terms), known) if before else 0,
            "after": _beyond(self._held(after.terms), known) if after else 0,
            "wanted": self.has_wanted(sentence),
        }

    def chances(self, sentences: Sequence[Sentence], reader: Passages) -> dict[Sentence, float]:
        """They add up to 1."""
        signs = [self.signs(sentence, reader) for sentence in sentences]
        by_signs = _shares([sum(WEIGHTS[name] * value for name, value in each.items()) for each in signs])
        by_passage = _shares(
            [
                _PASSAGE_ALONE * each["passage"] + log(sentence.tokens + OVERHEAD)
                for sentence, each in zip(sentences, signs, strict=True)
            ]
        )
        mixed = (1 - _IN_OTHER_WORDS) * by_signs + _IN_OTHER_WORDS * by_passage
        return dict(zip(sentences, mixed.tolist(), strict=True))
