"""A question as words, each marked with how likely it is to be part of a name."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import pairwise, takewhile

from benchmark_assets.strategies.tables.lookup import spelling
from benchmark_assets.strategies.tables.lookup.index import ACRONYM, INITIAL, Index
from benchmark_assets.strategies.text.dates import Period, periods
from benchmark_assets.strategies.text.english import (
    ALIKE,
    CAPITALISED,
    COUNTING,
    DESIGNATORS,
    FRAME,
    GRAMMAR,
    HEADING,
    MINOR,
    NUMBERS,
    TITLES,
    is_everyday,
)
from benchmark_assets.strategies.text.words import UNSPACED, WORD, fold, plain, singular

_LONGEST = 1200
_QUOTED = re.compile(r"\"[^\"]+\"|`[^`]+`|(?<!\w)'[^']+'(?!\w)")
_PAUSE = re.compile(r"[,;?!\"`\n\u3002]|[.:]\s|\s-+\s")
_SENTENCE = re.compile(r"[.?!:\n]")
_CLOCK = re.compile(r"\d\d?(?:[ap]m|:\d\d)", re.IGNORECASE)
_PIECES = re.compile(r"[\d.]+|[^\d.]+")


class Role(Enum):
    FRAME = "frame"  # a word that questions are made of, or that names a kind, label or field
    LOOSE = "loose"  # may belong to a name
    BOUND = "bound"  # belongs to a name, so a match that leaves it out is a look-alike


@dataclass(slots=True)
class Word:
    text: str
    start: int
    end: int
    pause: bool  # punctuation parts it from the word before
    capital: bool  # has a capital that nothing but a name explains
    quoted: bool = False
    role: Role = Role.FRAME
    readings: spelling.Readings = field(default_factory=dict)
    everyday: bool = False  # an ordinary word that only resembles one in the data
    kind: str | None = None
    period: Period | None = None


@dataclass(frozen=True)
class Question:
    text: str
    words: list[Word]
    periods: list[Period]
    asked_at: str | None


def _cut(text: str) -> list[Word]:
    words: list[Word] = []
    end = 0
    for match in WORD.finditer(text):
        typed, gap = match[0], text[end : match.start()]
        if words and typed in "sS" and gap.endswith("'") and not gap[-2:-1].isspace():
            continue  # the possessive of a name that ends in a mark, such as 3/8" or (NB)
        pause = gap != " " and _PAUSE.search(gap) is not None
        opens = not words or (pause and words[-1].text not in TITLES and _SENTENCE.search(gap) is not None)
        capital = not typed.islower() and (any(map(str.isupper, typed[1:] if opens else typed)))
        end = match.end()
        words.append(Word(fold(typed), match.start(), end, pause, capital))
    grammar = [word.capital for word in words if word.text in GRAMMAR and word.text not in CAPITALISED]
    if text.isupper() or (sum(grammar) > 1 and not any(text[word.start].islower() for word in words)):
        for word in words:
            word.capital = False
    for match in _QUOTED.finditer(text):
        inside = [word for word in words if match.start() < word.start < match.end()]
        for word in inside:
            word.quoted, word.pause = True, word is inside[0]
    return words


def _loosen(words: list[Word]) -> None:
    """Frees words that only stand beside a name: "order 3 hammers", "the Mill Lane Fire Station"."""
    for at, word in enumerate(words[:-1]):
        if word.role is not Role.BOUND or word.quoted:
            continue
        if word.text.isdigit() or word.text in NUMBERS:
            run = list(takewhile(lambda other: other.role is not Role.FRAME, words[at + 1 : at + 8]))
            plural = (
                run and run[-1].text not in run[-1].readings and singular(run[-1].text) in run[-1].readings
            )
            if plural or (at and words[at - 1].text in COUNTING):
                word.role = Role.LOOSE
        elif word.everyday and words[at + 1].kind and at and words[at - 1].role is Role.BOUND:
            word.role = Role.LOOSE


def _tighten(words: list[Word]) -> None:
    """Binds an ordinary word that is clipped and leads into a name, as in "phys plant"."""
    for word, following in pairwise(words):
        leads = word.everyday and following.role is Role.BOUND and not following.pause
        if leads and any(reading.startswith(word.text) for reading in word.readings):
            word.role = Role.BOUND


class QuestionParser:
    """Cuts a question into words, and finds what each may stand for in the index."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._certain = lru_cache(4096)(lambda word: spelling.certain(word, index))
        self._readings = lru_cache(4096)(lambda word: spelling.readings(word, index))

    def parse(self, typed: str, asked_at: str | None) -> Question:
        if len(typed) > _LONGEST:
            typed = f"{typed[: _LONGEST // 2]}\n{typed[-_LONGEST // 2 :]}"
        text = plain(typed)
        found = periods(text, asked_at)
        words = _cut(text)
        for period in found:
            for word in words:
                if period.start <= word.start < period.end:
                    word.period = period
        words = self._respaced(words)
        for word in words:
            self._mark(word, text)
        _tighten(words)
        _loosen(words)
        return Question(text, words, found, asked_at)

    def _is_strange(self, word: Word) -> bool:
        return not (word.text in FRAME or word.period or self._index.count(word.text))

    def _respaced(self, words: list[Word]) -> list[Word]:
        """Joins "clock tower" and parts "lot16" where the data spaces them the other way."""
        done: list[Word] = []
        for word in words:
            if done and not word.pause and (joined := self._joined(done[-1], word)):
                done[-1].text, done[-1].end = joined, word.end
            elif self._is_strange(word) and (pieces := self._pieces(word.text)):
                for at, piece in enumerate(pieces):
                    pause = word.pause and at == 0
                    done.append(Word(piece, word.start, word.end, pause, word.capital, word.quoted))
            else:
                done.append(word)
        return done

    def _joined(self, last: Word, word: Word) -> str | None:
        count = self._index.count
        if last.text in HEADING and word.text + "bound" in ALIKE and self._certain(word.text + "bound"):
            return word.text + "bound"
        if last.period or word.period or (count(last.text) and count(word.text)):
            return None
        if last.text.isdigit() and word.text not in FRAME and not count(word.text):
            # A unit that the data writes short, as "volt" in "18V".
            units = (last.text + word.text[:size] for size in (len(word.text), 3, 2, 1))
            return next(filter(count, units), None) if word.text.isalpha() else None
        content = not (last.text in GRAMMAR or word.text in GRAMMAR)
        if (content or self._is_strange(last) or self._is_strange(word)) and count(last.text + word.text):
            return last.text + word.text
        return None

    def _pieces(self, text: str) -> list[str]:
        if text in ALIKE or singular(text) in self._index.schema.stems or len(text) > 30:
            return []
        if not text.isalpha():
            return self._regrouped(_PIECES.findall(text))
        if min(self._readings(text).values(), default=1) > spelling.TYPO:
            for at in range(3, len(text) - 2):
                if self._index.count(text[:at]) and self._index.count(text[at:]):
                    return [text[:at], text[at:]]
        return []

    def _regrouped(self, runs: list[str]) -> list[str]:
        """Runs of letters and of digits as words of the data, longest first: "m8x40" is "m8 x 40"."""
        pieces = []
        while runs:
            sizes = range(min(len(runs), 4), 0, -1)
            if not (size := next((size for size in sizes if self._certain("".join(runs[:size]))), 0)):
                return []
            pieces.append("".join(runs[:size]))
            runs = runs[size:]
        return pieces if len(pieces) > 1 else []

    def _mark(self, word: Word, text: str) -> None:
        schema, stem = self._index.schema, singular(word.text)
        word.kind = schema.kind_called.get(stem)
        if word.text in DESIGNATORS and not word.quoted and not self._readings(word.text):
            return
        if word.text in FRAME or word.period or stem in schema.stems:
            word.readings = self._certain(word.text)
            usual = word.text in MINOR or word.text in CAPITALISED or word.kind or word.period
            bracketed = text[word.start - 1 : word.start] + text[word.end : word.end + 1] == "()"
            if (word.quoted or (bracketed and word.readings)) and word.text not in MINOR and not word.period:
                word.role = Role.BOUND
            elif word.capital and not usual and (word.readings or stem not in schema.stems):
                word.role, word.readings = Role.BOUND, self._readings(word.text)
            return
        word.readings = self._readings(word.text)
        if word.text not in word.readings:
            typed = text[word.start : word.end]
            if len(word.text) == 1 and word.text.isalpha() and not UNSPACED.match(word.text):
                word.readings = word.readings | {INITIAL + word.text: spelling.SHORTENED}
            elif (typed.isupper() or not word.readings) and self._index.count(ACRONYM + word.text):
                word.readings = word.readings | {ACRONYM + word.text: spelling.SHORTENED}
        likely = min(word.readings.values(), default=1) <= spelling.SHORTENED or word.text in ALIKE
        if word.text.isalpha() and word.text not in ALIKE and not self._certain(word.text):
            word.everyday = (likely or word.capital) and is_everyday(word.text)
        if _CLOCK.match(text, word.start) or UNSPACED.match(word.text):
            word.role = Role.LOOSE
        else:
            word.role = (
                Role.BOUND if (likely and not word.everyday) or word.capital or word.quoted else Role.LOOSE
            )
