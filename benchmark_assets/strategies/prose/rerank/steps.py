"""The two steps of a search through documents: from the question, and then from what it found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from scipy.special import softmax

from benchmark_assets.strategies.prose.passages.index import Index
from benchmark_assets.strategies.prose.passages.reader import Passages
from benchmark_assets.strategies.prose.passages.score import Search, rarity
from benchmark_assets.strategies.prose.passages.text import names
from benchmark_assets.strategies.prose.rerank.encoder import CrossEncoder
from benchmark_assets.strategies.prose.rerank.titles import Titles
from benchmark_assets.strategies.text.ranking import best
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.readers.documents.document import PATH_MARK

# What the cross-encoder may read in each step, in its own tokens. They bound the cost of a question.
FIRST_TOKENS, SECOND_TOKENS = 700, 550
_MOST_READ, _MOST_COPIES = 16, 16
_MOST_SOURCES, _MOST_NAMES = 3, 32
_TEMPERATURE = 2.0


@dataclass(frozen=True)
class Scored:
    """A passage's score, and each of its sentences' share of the attention."""

    score: float
    shares: np.ndarray


@dataclass(frozen=True)
class Link:
    """The sentence `at` this place in a passage names something that the `targets` hold or are titled by."""

    at: int
    targets: np.ndarray
    strength: float
    titled: bool


class Steps:
    """One question against one store. Arrays have an entry for each passage."""

    def __init__(
        self, question: str, index: Index, reader: Passages, titles: Titles, encoder: CrossEncoder
    ) -> None:
        self.question, self.reader, self.encoder = question, reader, encoder
        self._index, self._titles = index, titles
        self._asked = set(terms(question))
        self._holding = cache(lambda term: index.matches({term: 1}) > 0 if index.knows(term) else None)
        self.search = Search(index, question)
        self.scored: dict[int, Scored] = {}
        self._first: dict[tuple[str, bytes], int] = {}
        self.links = cache(self._links)
        self.named = np.zeros(index.size)
        for title, section in titles.named(question):
            self.named[section] = np.maximum(self.named[section], self._telling(terms(title))[0])
        self._read(self.search.scores + 0.7 * self.named, FIRST_TOKENS)
        self._read(self._promise(), SECOND_TOKENS)

    def label(self, place: int) -> str:
        """What the cross-encoder is told of where a passage stands."""
        record = self.reader.passage(place).record
        titled = record.shown.startswith(f"# {record.name}\n")  # as it is among other documents
        path = (record.name if titled else record.fields.get("section", record.name)).split(PATH_MARK)
        heading = dict.fromkeys([path[0], *path[-2:]])
        return " ".join([f"{', '.join(heading)}:", *filter(None, [record.fields.get("columns")]), ""])

    def _is_new(self, place: int) -> bool:
        """False for a copy of a passage that was read, unless the question tells their headings apart."""
        said = self.reader.passage(place).body, (self.search.by_term[:, place] > 0).tobytes()
        return self._first.setdefault(said, place) == place

    def _read(self, promise: np.ndarray, allowance: int) -> None:
        promise[list(self.scored)] = 0
        for place in islice(filter(self._is_new, best(promise, _MOST_READ * _MOST_COPIES)), _MOST_READ):
            passage, label = self.reader.passage(place), self.label(place)
            reading = self.encoder.read(self.question, label + passage.body)
            starts = ((len(label) + each.start, len(each.text)) for each in passage.sentences)
            self.scored[place] = Scored(
                reading.score, reading.shares([(at, at + size) for at, size in starts])
            )
            if (allowance := allowance - reading.tokens) <= 0:
                break

    def _telling(self, name: Iterable[str]) -> tuple[float, np.ndarray]:
        """How rare a name is, from 0 to 1, and the passages that hold all its terms."""
        holding = np.ones(self._index.size, bool)
        for each in map(self._holding, name):
            holding &= False if each is None else each
        return rarity(holding) / rarity(np.zeros(len(holding))), np.flatnonzero(holding)

    def _links(self, source: int) -> list[Link]:
        passage, found, count = self.reader.passage(source), [], 0
        known = self._asked.union(passage.heading_terms)
        for sentence in passage.sentences:
            sections = [
                (self._telling(terms(title))[0], section)
                for title, section in self._titles.named(sentence.text)
            ]
            numbered = self._titles.referred_to(sentence.text, passage.record.fields["document"])
            for strength, section in [*sections, *((1.0, each) for each in numbered)]:
                if not section.start <= source < section.stop:
                    found.append(Link(sentence.at, np.r_[section], strength, titled=True))
            for name in map(terms, names(sentence.text)):
                if not known.issuperset(name) and (count := count + 1) <= _MOST_NAMES:
                    strength, targets = self._telling(name)
                    found.append(Link(sentence.at, targets, strength, titled=False))
        return found

    def section(self, place: int) -> list[int]:
        """A passage and those beside it in its section."""
        beside = (self.reader.continued(place, step) for step in (-1, 1))
        return [place, *(each for each in beside if each is not None)]

    def missing(self, places: list[int]) -> np.ndarray:
        """For each term of the question, 1 if none of these passages holds it, down to 0 if one does."""
        held = self.search.by_term[:, places].max(axis=1) / self.search.weights
        missing: np.ndarray = (1 - held / 0.7).clip(0)
        return missing

    def leads(self, source: int) -> Mapping[str, np.ndarray]:
        """How each passage would carry on from this one."""
        titled, shared, beside = (np.zeros(self._index.size) for _ in range(3))
        shares = self.scored[source].shares
        for link in self.links(source):
            into, weight = titled if link.titled else shared, (shares[link.at] / shares.max()) ** 0.3
            into[link.targets] = np.maximum(into[link.targets], link.strength * weight)
        beside[section := self.section(source)] = 1
        shared[section] = 0
        return {
            "titled": titled,
            "shared": shared,
            "beside": beside,
            "rest": self.missing([source]) @ self.search.by_term,
        }

    def sources(self) -> dict[int, float]:
        """The likeliest passages so far, with their shares of the belief."""
        merit = {place: each.score + 3 * self.named[place] for place, each in self.scored.items()}
        places = sorted(merit, key=merit.__getitem__, reverse=True)[:_MOST_SOURCES]
        if not places:
            return {}
        shares = softmax([merit[place] / _TEMPERATURE for place in places])
        return dict(zip(places, shares, strict=True))

    def _promise(self) -> np.ndarray:
        promise = np.zeros(self._index.size)
        for source, share in self.sources().items():
            leads = self.leads(source)
            onward = 1.2 * leads["titled"] + 0.7 * leads["shared"] + 0.7 * leads["beside"] + leads["rest"]
            promise = np.maximum(promise, onward * share**0.3)
        total: np.ndarray = promise + 0.3 * self.search.scores + 0.5 * self.named
        return total
