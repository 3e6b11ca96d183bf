"""How alike rows are, column by column, by the look of their cells."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain

from benchmark_tasks.data.readers.tables.header import Row
from benchmark_tasks.data.values import MISSING

_DIGITS = re.compile(r"\d+")
_WORDS = re.compile(r"[^\W\d]+(?:[ .'’-]+[^\W\d]+)*\.?")
_FORM_LENGTH = 5


class Make(IntEnum):
    """What a cell is made of. A heading is seldom later in this order than the cells under it."""

    NOTHING = 0
    WORDS = 1
    BOTH = 2
    FIGURES = 3


@lru_cache(maxsize=4096)
def make_of(cell: str) -> Make:
    if not _DIGITS.search(cell):
        return Make.NOTHING if cell.casefold() in MISSING else Make.WORDS
    return Make.BOTH if _WORDS.search(cell) else Make.FIGURES


@lru_cache(maxsize=4096)
def _traits(cell: str) -> tuple[object, ...]:
    """From coarse to fine: whether it has digits, its form (`9 a` for `12 kg`), its length, and itself."""
    form = _DIGITS.sub("9", _WORDS.sub("a", cell))[:_FORM_LENGTH]
    return (bool(cell), min(make_of(cell), Make.BOTH)), form, (form, len(cell).bit_length()), (cell,)


def _counted(rows: Sequence[Row], at: int) -> Counter[object]:
    return Counter(chain.from_iterable(_traits(row.cell(at)) for row in rows))


def likeness(some: Sequence[Row], others: Sequence[Row], columns: Sequence[int]) -> float:
    """The share of traits that a cell of `some` has in common with one of `others` in its column."""
    shared = total = 0
    for at in columns:
        own = _counted(some, at)
        theirs = own if others is some else _counted(others, at)
        shared += sum(own[trait] * theirs[trait] for trait in own.keys() & theirs.keys())
        total += len(some) * theirs.total()
    return shared / total


def uniformity(rows: Sequence[Row], columns: Sequence[int]) -> float:
    """The likeness of two or more rows to one another."""
    return (likeness(rows, rows, columns) * len(rows) - 1) / (len(rows) - 1)
