"""What sort of values each field holds, which decides what can be asked of it and how it is padded."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.answers import FLAGS
from benchmark_tasks.suites.records.looks import Look, amount_looks, date_looks, look_of
from benchmark_tasks.suites.records.words import words

Sort = Literal["key", "prose", "echo", "flag", "date", "number", "email", "category", "code", "text"]

LONGEST_VALUE = 60
MOST_WORDS = 6
PROSE_WORDS = 8

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,11})(?:\.[0-9]{1,15})?")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
# Digits under such a heading are a label, not an amount.
_LABELS = re.compile(r"(?:\b|_)(?:id|no|number|code|zip|postcode|phone|sku|isbn|ref)$", re.I)


@dataclass(frozen=True)
class Column:
    """One field's values.

    `values` has every cell's value, `distinct` each once, and `shown` the cell that spells each.
    """

    sort: Sort
    values: Sequence[str]
    distinct: Sequence[str]
    shown: Mapping[str, str]

    @cached_property
    def look(self) -> Look | None:
        """Spells a new number or date. None if the column has no one way."""
        return look_of(self.shown, amount_looks if self.sort == "number" else date_looks)

    def spelt(self, value: str) -> str:
        if value in self.shown or self.sort not in ("number", "date") or not self.look:
            return self.shown.get(value, value)
        return self.look(value)

    @property
    def repeats(self) -> bool:
        return 2 * len(self.distinct) <= len(self.values)


def _is_date(value: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(value[:10]).isoformat() == value[:10] and value[10:11] in ("", " ", "T")
    return False


def _most(flags: Iterable[bool], of: int) -> bool:
    return sum(flags) >= 0.8 * of


def _sort(label: str, cells: Sequence[Record], distinct: Sequence[str]) -> Sort:
    if all(each.fields[label] == each.id.partition(":")[2] for each in cells):
        return "key"
    if all(each.fields[label] == each.name for each in cells):
        return "echo"
    repeats = 2 * len(distinct) <= len(cells)
    wordy = sum(value.count(" ") + 1 >= PROSE_WORDS or len(value) > 2 * LONGEST_VALUE for value in distinct)
    if not repeats and 2 * wordy > len(distinct):
        return "prose"
    if _most((f" {each.fields[label]} " in f" {each.name.replace(',', '')} " for each in cells), len(cells)):
        return "echo"
    if all(value.casefold() in FLAGS for value in distinct):
        return "flag"
    if all(map(_is_date, distinct)):
        return "date"
    if all(map(_NUMBER.fullmatch, distinct)) and not _LABELS.search(label):
        return "number"
    if repeats:
        return "category"
    if _most((bool(_EMAIL.fullmatch(value)) for value in distinct), len(distinct)):
        return "email"
    coded = (bool(re.search(r"\d|://", value)) and not re.search(r" [^\W\d]{3}", value) for value in distinct)
    return "code" if _most(coded, len(distinct)) else "text"


class Columns(dict[tuple[str, str], Column]):
    """By kind and field. A `key` repeats the ID, and an `echo` the name or, as a surname does, a part."""

    def __init__(self, records: Iterable[Record]) -> None:
        cells = defaultdict(list)
        for record in records:
            for label in filter(record.value, record.fields):
                cells[record.kind, label].append(record)
        for (kind, label), filled in cells.items():
            values = [record.value(label) for record in filled]
            shown = {record.value(label): record.fields[label] for record in filled}
            self[kind, label] = Column(_sort(label, filled, list(shown)), values, list(shown), shown)

    def of_sort(self, record: Record, *sorts: Sort) -> list[str]:
        filled = (label for label in record.fields if record.value(label) and (record.kind, label) in self)
        return [label for label in filled if self[record.kind, label].sort in sorts]

    def askable(self, record: Record) -> list[str]:
        """Fields with a short value that neither the name nor a guess gives away."""
        return [
            label
            for label in self.of_sort(record, "flag", "date", "number", "email", "category", "code", "text")
            if len(self[record.kind, label].distinct) > 1 and _is_answer(record.fields[label], record.name)
        ]


def _is_answer(value: str, name: str) -> bool:
    short = len(value) <= LONGEST_VALUE and value.count(" ") < MOST_WORDS and "://" not in value
    return short and not set(words(value)) <= set(words(name))
