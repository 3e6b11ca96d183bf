"""Names and field values in the manner of a table's own.

A new row copies its categories from one real row. A number or a date lies between two real ones, a code keeps
its shape, an e-mail address follows the new name, and other short text joins two real values. An empty cell
stays empty.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import count
from random import Random

from benchmark_tasks.data.history import GONE, History
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.answers import FLAGS
from benchmark_tasks.suites.records.columns import Column, Columns
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.invent import Inventor
from benchmark_tasks.suites.records.prose import Prose
from benchmark_tasks.suites.records.words import words


def meaning(value: str, column: Column) -> object:
    """A key to compare values by. Equal for two values that would be graded alike."""
    if column.sort == "number":
        return Decimal(value)
    return FLAGS[value.casefold()] if column.sort == "flag" else words(value)


class TableInventor(Inventor):
    def __init__(
        self, history: History, guard: Guard, rng: Random, reserved_ids: Iterable[str], prose: Prose
    ) -> None:
        super().__init__(history.current, guard, rng, reserved_ids)
        listed = (record for record in history.records if record.fields != GONE)
        self.columns, self._prose, self._real = Columns(listed), prose, history.current
        self._taken = {
            key: set(map(str.casefold, column.distinct))
            for key, column in self.columns.items()
            if column.sort in ("email", "code", "text")
        }

    def _crossed(self, one: str, other: str) -> str:
        """The start of one and the end of the other, so that a size or a surname stays in its place."""
        head, tail = one.split(), other.split()
        cut = self._rng.randint(1, max(1, min(len(head), len(tail)) - 1))
        return " ".join(head[:cut] + tail[cut:])

    def recombined(self, like: Record) -> str:
        for other in self._rng.choices(self._real, k=4 if " " in like.name else 0):
            if other.kind == like.kind and self._claim(name := self._crossed(like.name, other.name)):
                return name
        return super().recombined(like)

    def _between(self, value: str, column: Column) -> str:
        other, share = self._rng.choice(column.values), self._rng.random()
        if not column.look:
            return other
        if column.sort == "number":
            moved = Decimal(value) + (Decimal(other) - Decimal(value)) * Decimal(share / 2)
            text = f"{moved:.{len(value.partition('.')[2])}f}"
            return text if Decimal(text) else text.removeprefix("-")
        start, end = date.fromisoformat(value[:10]), date.fromisoformat(other[:10])
        return (start + (end - start) * share).isoformat() + value[10:]

    def _unused(self, like: Record, label: str, name: str) -> str:
        """A value that singles a real record out is not given to another."""
        value, column = like.value(label), self.columns[like.kind, label]
        if column.sort == "email" and "@" in value:
            box = ".".join(word for word in words(name) if word.isascii())[:30].strip(".") or "mail"
            made = (f"{box}{tries or ''}@{value.rpartition('@')[2]}" for tries in count())
        elif column.sort == "text":
            made = (self._crossed(value, other) for other in self._rng.choices(column.values, k=4))
        else:
            made = (self._code_like(value, tries) for tries in count())
        return next((each for each in made if each.casefold() not in self._taken[like.kind, label]), value)

    @staticmethod
    def echo(value: str, old: str, new: str) -> str:
        """The words of the new name that stand where the value stands in the old one."""
        if value == old:
            return new
        before, found, after = f" {old.replace(',', '')} ".partition(f" {value} ")
        pieces = new.replace(",", "").split()
        kept = pieces[len(before.split()) : len(pieces) - len(after.split())]
        return " ".join(kept or pieces[-1:]) if found else value

    def values_like(self, like: Record, name: str) -> dict[str, str]:
        """The values in which a new row differs. Categories stay together, so a job keeps its department."""
        values = {}
        for label in self.columns.of_sort(like, "echo", "prose", "number", "date", "email", "code", "text"):
            column = self.columns[like.kind, label]
            if column.sort == "echo":
                values[label] = self.echo(like.fields[label], like.name, name)
            elif column.sort == "prose":
                values[label] = self._prose.text_like(like, label) or name
            elif column.sort not in ("number", "date"):
                values[label] = self._unused(like, label, name)
            elif not column.repeats:
                values[label] = self._between(like.value(label), column)
        return values

    def changed(self, record: Record, values: Mapping[str, str]) -> Record:
        """The record with these values, each spelt as its column spells them."""
        cells = {label: self.columns[record.kind, label].spelt(value) for label, value in values.items()}
        typed = {label: value for label, value in record.typed.items() if label not in values}
        typed |= {label: value for label, value in values.items() if value != cells[label]}
        return replace(record, fields={**record.fields, **cells}, typed=typed)

    def other_value(self, record: Record, label: str, unlike: Collection[str]) -> str:
        """Unlike the record's own value, and unlike the given ones too if the column has enough values."""
        column, own = self.columns[record.kind, label], record.value(label)
        drawn = self._rng.sample(column.distinct, min(len(column.distinct), 8))
        if column.sort in ("number", "date") and not column.repeats:
            drawn = [self._between(own, column) for _ in range(3)] + drawn
        elif column.sort in ("email", "code"):
            drawn = [self._unused(record, label, f"{record.name} {self._rng.randint(2, 99)}")]
        avoided = {meaning(value, column) for value in unlike}
        others = [value for value in drawn if meaning(value, column) != meaning(own, column)]
        return min(others, key=lambda value: meaning(value, column) in avoided, default=own)
