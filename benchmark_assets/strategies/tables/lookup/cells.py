"""Ranks rows by how much of a question their cells hold."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import log
from typing import NamedTuple

from rapidfuzz.distance import OSA

from benchmark_assets.strategies.tables.lookup.index import OPENING_ROWS, Index
from benchmark_assets.strategies.tables.wording import SIGNS, number_of, sign_before, spoken_of, tokens
from benchmark_assets.strategies.text.english import FRAME, GRAMMAR
from benchmark_assets.strategies.text.words import singular
from benchmark_tasks.data.record import Record

_MOST_WORDS = 60
_MOST_POSTINGS = 2000  # a word in more rows than this finds rows only together with the others
CANDIDATES = 64
_BESIDE = 3  # words between a value and the heading that it is given under
_IN_PART, _UNDER_ITS_HEADING, _COMPARED = 0.6, 1.5, 1.0
_AS_GOOD = 0.9


class Scored(NamedTuple):
    """A row, what each word of the question gains from it, and the words that give a whole cell."""

    record: Record
    gains: dict[int, float]
    whole: frozenset[int]
    labels: tuple[str, ...]
    under_heading: bool  # one of those cells is given beside its heading

    @property
    def score(self) -> float:
        return sum(self.gains.values())


@lru_cache(4096)
def _cell_words(cell: str) -> tuple[str, ...]:
    return tuple(map(singular, tokens(cell[:2000])))


class CellSearch:
    """One question's search. Each word counts once, for the cell that explains it best."""

    def __init__(self, index: Index, question: str) -> None:
        self._index = index
        self.said = tokens(question)[:_MOST_WORDS]
        self._words = tuple(map(singular, self.said))
        self._postings: dict[int, list[int]] = {}
        self.kinds, self.examined = index.schema.kinds, 0

    @cached_property
    def headings(self) -> dict[str, list[int]]:
        """The labels that the question speaks of, and where."""
        found = {label: spoken_of(self.said, label) for label in ("id", *self._index.schema.headings)}
        return {label: places for label, places in found.items() if places}

    @cached_property
    def compared(self) -> dict[int, tuple[str, float]]:
        """The numbers that are bounds, and so no cell's value."""
        numbers = ((at, number_of(word)) for at, word in enumerate(self.said))
        return {at: (sign, n) for at, n in numbers if n is not None and (sign := sign_before(self.said, at))}

    @cached_property
    def _in_headings(self) -> set[int]:
        return {at for places in self.headings.values() for at in places}

    def is_held(self, word: str) -> bool:
        return bool(self._index.with_cells([word], 1))

    def rows_with(self, at: int) -> list[int]:
        if at not in self._postings:
            self._postings[at] = self._index.with_cells([self.said[at]], _MOST_POSTINGS)
        return self._postings[at]

    @cached_property
    def _weights(self) -> list[float]:
        def weight(at: int, word: str) -> float:
            if at in self.compared:
                return 0.0
            if word in GRAMMAR:
                return 0.1
            rarity = 1 + log(self._index.rows / max(1, len(self.rows_with(at)))) / 4
            return rarity * (0.2 if at in self._in_headings else 0.6 if word in FRAME else 1)

        return [weight(at, word) for at, word in enumerate(self.said)]

    def candidates(self) -> list[int]:
        """The offsets of the rows worth reading, in the table's order."""
        if self._index.rows <= OPENING_ROWS:
            return self._index.first_rows()
        places = [at for at, weight in enumerate(self._weights) if weight > 0.1 and self.rows_with(at)]
        votes: Counter[int] = Counter()
        for at in places:
            votes.update(dict.fromkeys(self.rows_with(at), round(100 * self._weights[at])))
        if any(len(self.rows_with(at)) == _MOST_POSTINGS for at in places):
            values = [self.said[at] for at in places if self._weights[at] >= 1]
            votes.update(dict.fromkeys(self._index.with_cells(values, CANDIDATES), 10_000))
        return sorted(start for start, _ in votes.most_common(CANDIDATES))

    def _is_beside(self, label: str, first: int, last: int) -> bool:
        places = self.headings.get(label, ())
        return any(0 < first - at <= _BESIDE or 0 < at - last <= _BESIDE for at in places)

    @cached_property
    def _misspelt(self) -> list[int]:
        long = (at for at, word in enumerate(self.said) if len(word) > 4 and word.isalpha())
        return [at for at in long if self._weights[at] >= 1 and not self.rows_with(at)]

    def _in_cell(self, label: str, cell: tuple[str, ...]) -> tuple[dict[int, float], list[int]]:
        held = [at for at, word in enumerate(self._words) if word in cell]
        for first in held:
            if self._words[first : first + len(cell)] == cell:
                places = list(range(first, first + len(cell)))
                factor = _UNDER_ITS_HEADING if self._is_beside(label, first, places[-1]) else 1
                if factor > 1 or self._words.count(cell[0]) == 1 or first == held[-1] or len(cell) > 1:
                    least = 0.5 * (factor > 1 and first not in self.compared)
                    return {at: max(self._weights[at], least) * factor for at in places}, places
        for at in self._misspelt:
            if any(OSA.distance(self._words[at], word, score_cutoff=1) <= 1 for word in cell):
                held.append(at)
        share = _IN_PART * (1 + min(1, len(held) / len(cell))) / 2
        return {at: self._weights[at] * share for at in held if self.said[at] not in GRAMMAR}, []

    def _bounds_met(self, record: Record) -> Iterable[tuple[int, str]]:
        for at, (sign, bound) in self.compared.items():
            near = sorted(
                (min(at - place - 2 if place < at else 2 * (place - at - 1) for place in places), label)
                for label, places in self.headings.items()
            )
            for _, label in near:
                if (cell := _cell_words(record.value(label))) and (value := number_of(cell[0])) is not None:
                    if SIGNS[sign](value, bound):
                        yield at, label
                    break

    def scored(self, record: Record) -> Scored:
        self.examined += 1
        gains: dict[int, float] = {}
        whole, labels, headed = set[int](), [], False
        for label, value in (
            ("name", record.name),
            ("id", record.id.partition(":")[2]),
            *record.fields.items(),
        ):
            numbered = value == (str(record.row) if label == "id" else record.id.replace(":", " ", 1))
            if numbered or not (cell := _cell_words(value)):
                continue
            found, places = self._in_cell(record.kind if label == "id" else label, cell)
            gains |= {at: gain for at, gain in found.items() if gain > gains.get(at, 0)}
            beside = bool(places) and label in record.fields and self._is_beside(label, places[0], places[-1])
            if beside or not (value.isdecimal() and len(value) < 4):  # a small number may be anything
                whole.update(at for at in places if found[at] >= 0.5)
            headed |= beside
            labels += [label] * any(gain >= 0.3 for gain in found.values())
        for at, label in self._bounds_met(record):
            gains[at] = _COMPARED
            labels.append(label)
        if record.kind in self.headings and len(self.kinds) > 1:
            gains |= dict.fromkeys(self.headings[record.kind], _COMPARED)
        return Scored(record, gains, frozenset(whole), tuple(labels), headed)


def best_rows(ranked: list[Scored]) -> list[Scored]:
    """The rows that are about as good as the first, then the best for each value that those leave out."""
    best = [each for each in ranked if each.score >= _AS_GOOD * ranked[0].score > 0]
    explained = {at for each in best for at, gain in each.gains.items() if gain >= 0.5}
    others = []
    for each in ranked[len(best) :]:
        if each.whole - explained:
            others.append(each)
            explained |= each.whole
    return best[:1] + others + best[1:] if len(best) > 3 else best + others
