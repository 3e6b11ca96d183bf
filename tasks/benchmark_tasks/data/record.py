"""A record, and a store of them."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

# The date of records whose source gives none. The day of capture would make identical data look new.
UNDATED = "2000-01-01"
# The kind of a table's total row, which is shown like any other and is part of no sum or count.
FOOTER = "footer"

_OPTIONAL = ("shown", "typed", "ambiguous", "row")


@dataclass(frozen=True, slots=True)
class Record:
    """One named thing, as it stood from `updated` (an ISO date) on.

    Records of one kind and name but different dates are versions of each other: on any day, those with the
    latest `updated` up to that day hold. `refs` lists other records by ID, under a label such as
    `routes`.
    A reading of a series, or a passage of a document, has no versions and brings its own `shown` text.

    `fields` has each cell as its author saw it. `typed` has the value for sums and filters, where that is
    spelt another way: a plain decimal, an ISO date, `yes` or `no`. It is empty for a cell such as `n/a`, and
    for one with two readings, which `ambiguous` gives as `1.25 or 1250`. `row` is the place in a table, from
    1, and 0 where order says nothing.
    """

    id: str
    kind: str
    name: str
    updated: str
    fields: Mapping[str, str] = field(default_factory=dict)
    refs: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    shown: str = ""
    typed: Mapping[str, str] = field(default_factory=dict)
    ambiguous: Mapping[str, str] = field(default_factory=dict)
    row: int = 0

    @property
    def dated(self) -> bool:
        """Whether `updated` is a real date. False if the source does not say from when the record holds."""
        return self.updated != UNDATED

    def value(self, label: str) -> str:
        """A field's value for sums and filters. Empty if the record has none."""
        return self.typed.get(label, self.fields.get(label, ""))

    def doubt(self, label: str) -> str:
        """Names the two readings of an ambiguous field, and the setting that picks one."""
        readings = self.ambiguous[label]
        dates = readings[4:5] == "-" and readings[:4].isdecimal()
        setting = (
            "`table.dates` to day-first or month-first" if dates else "`table.decimal` to point or comma"
        )
        return f"{self.fields[label]} in {label} could be {readings}. Set {setting}."

    @property
    def text(self) -> str:
        """The line that a model is shown."""
        if self.shown:
            return self.shown
        parts = [f"id: {self.id}", f"name: {self.name}"]
        parts += [f"{label}: {', '.join(ids) or 'none'}" for label, ids in self.refs.items()]
        parts += [f"{key}: {value}" for key, value in self.fields.items()]
        return " | ".join([*parts, f"updated: {self.updated}"] if self.dated else parts)

    def to_json(self) -> str:
        slots = [slot for slot in Record.__slots__ if slot not in _OPTIONAL or getattr(self, slot)]
        return json.dumps({slot: getattr(self, slot) for slot in slots}, ensure_ascii=False)

    @classmethod
    def from_json(cls, line: str | bytes) -> "Record":
        values = json.loads(line)
        values.pop("schema", None)  # on a store's first line
        values["refs"] = {label: tuple(ids) for label, ids in values["refs"].items()}
        return cls(**values)


@dataclass(frozen=True)
class Store:
    """The data that a strategy works on: a file with one record a line, and no labels."""

    path: Path
    sha256: str
    size: int

    def records(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            yield from map(Record.from_json, file)
