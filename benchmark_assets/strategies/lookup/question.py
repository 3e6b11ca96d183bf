"""A question as words, each marked with how likely it is to be part of a name."""

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache

from benchmark_assets.strategies.lookup import spelling
from benchmark_assets.strategies.lookup.dates import Period, periods
from benchmark_assets.strategies.lookup.english import ALIKE, CAPITALISED, FRAME, GRAMMAR, MINOR
from benchmark_assets.strategies.lookup.index import ACRONYM, INITIAL, Index
from benchmark_assets.strategies.lookup.text import UNSPACED, WORD, fold, plain, singular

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
    kind: str | None = None
    period: Period | None = None


@dataclass(frozen=True)
class Question:
    text: str
    words: list[Word]
    periods: list[Period]


def _cut(text: str) -> list[Word]:
    words: list[Word] = []
    end = 0
    for match in WORD.finditer(text):
        typed, gap = match[0], text[end : match.start()]
        pause = gap != " " and _PAUSE.search(gap) is not None
        opens = not words or (pause and _SENTENCE.search(gap) is not None)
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


class Reader:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._certain = lru_cache(4096)(lambda word: spelling.certain(word, index))
        self._readings = lru_cache(4096)(lambda word: spelling.readings(word, index))

    def read(self, typed: str, asked_at: str | None) -> Question:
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
        return Question(text, words, found)

    def _is_strange(self, word: Word) -> bool:
        return not (word.text in FRAME or word.period or self._index.count(word.text))

    def _respaced(self, words: list[Word]) -> list[Word]:
        """Joins "clock tower" and parts "lot16" where the data spaces them the other way."""
        done: list[Word] = []
        for word in words:
            last = done[-1] if done and not word.pause else None
            strange = self._is_strange(word)
            if last and (strange or self._is_strange(last)) and self._index.count(last.text + word.text):
                last.text, last.end = last.text + word.text, word.end
            elif strange and (pieces := self._pieces(word.text)):
                for at, piece in enumerate(pieces):
                    pause = word.pause and at == 0
                    done.append(Word(piece, word.start, word.end, pause, word.capital, word.quoted))
            else:
                done.append(word)
        return done

    def _pieces(self, text: str) -> list[str]:
        if text in ALIKE or singular(text) in self._index.schema.stems or len(text) > 30:
            return []
        if not text.isalpha():
            pieces = _PIECES.findall(text)
            return pieces if len(pieces) == 2 and all(map(self._certain, pieces)) else []
        if min(self._readings(text).values(), default=1) > spelling.TYPO:
            for at in range(3, len(text) - 2):
                if self._index.count(text[:at]) and self._index.count(text[at:]):
                    return [text[:at], text[at:]]
        return []

    def _mark(self, word: Word, text: str) -> None:
        schema, stem = self._index.schema, singular(word.text)
        word.kind = schema.kind_called.get(stem)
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
        if _CLOCK.match(text, word.start) or UNSPACED.match(word.text):
            word.role = Role.LOOSE
        else:
            word.role = Role.BOUND if likely or word.capital or word.quoted else Role.LOOSE
