"""A name as words, and how much each of them matters."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from benchmark_assets.strategies.tables.lookup.english import MINOR
from benchmark_assets.strategies.tables.lookup.text import words

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


class Thing(NamedTuple):
    """All the versions of one kind and name. `aside` holds the words that the name puts in brackets."""

    number: int
    kind: str
    name: str
    words: Sequence[str]
    aside: Sequence[str]


def name_words(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(words(name)), tuple(word for part in _BRACKETED.findall(name) for word in words(part))


def weight(word: str, aside: Sequence[str]) -> float:
    return 0.05 if word in MINOR else 0.3 if word in aside else 1.0


def bulk(said: Sequence[str], aside: Sequence[str]) -> float:
    return round(sum([weight(word, aside) for word in said]), 2)


def acronym(said: Sequence[str], aside: Sequence[str]) -> str:
    letters = "".join([word[0] for word in said if word not in MINOR and word not in aside])
    return letters if 3 <= len(letters) <= 6 and letters.isalpha() else ""
