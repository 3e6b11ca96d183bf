"""Records as the tables that they came from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from benchmark_tasks.data.readers.tables.settings import NONE
from benchmark_tasks.data.record import UNDATED, Record

Affinity = Literal["INTEGER", "REAL", "NUMERIC", "TEXT"]

# Longer runs of digits, and those with a leading zero, are codes.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True)
class Relation:
    """The records of one kind. Each column has a cell for each record, and an empty cell is NULL.

    `id` and `name` are the columns that hold those, and `synonyms` gives other names for columns.
    """

    kind: str
    records: Sequence[Record]
    columns: Mapping[str, Sequence[str]]
    id: str
    name: str
    synonyms: Mapping[str, str] = field(default_factory=dict)

    def affinity(self, column: str) -> Affinity:
        """A column of numbers with a few words in it is NUMERIC, which keeps the words."""
        cells = set(self.columns[column]) - {""}
        numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
        if 2 * len(numbers) <= len(cells) or any(map(str.isdecimal, cells.difference(numbers))):
            return "TEXT"
        if any("." in number for number in numbers):
            return "REAL"
        return "INTEGER" if len(numbers) == len(cells) else "NUMERIC"


def cell(record: Record, label: str) -> str:
    """A number as a plain decimal and a date in ISO form. A truth value, or a time in ISO form, as typed."""
    value, seen = record.value(label), record.fields.get(label, "")
    return seen if seen and (value in ("yes", "no") or ISO_DAY.match(seen)) and value else value


def _key(record_id: str) -> str:
    return record_id.partition(":")[2] or record_id


def _given(provenance: Mapping[str, str], role: str) -> list[str]:
    return [column for column in provenance.get(role, NONE).split(", ") if column != NONE]


def _relation(kind: str, records: Sequence[Record], provenance: Mapping[str, str]) -> Relation:
    labels = dict.fromkeys(label for record in records for label in (*record.fields, *record.typed))
    columns = {label: [cell(record, label) for record in records] for label in labels}
    # A column that has the name of a part of a record, but not its role, was given another label.
    moved = {each: f"{kind}_{each}" for each in ("id", "name", "lat", "lon")} | {"updated": "updated_at"}
    synonyms = {heading: label for heading, label in moved.items() if label in columns}

    def add(role: str, headings: Sequence[str], cells: list[str]) -> str:
        heading = headings[0] if len(headings) == 1 else role
        if heading != role or role not in synonyms:
            synonyms.setdefault(role, heading)
        elif len(headings) != 1 or role == "updated":
            return synonyms[role]
        if heading != role or role not in columns:
            columns.setdefault(heading, cells)
        return heading

    id_column = add("id", _given(provenance, "id"), [_key(record.id) for record in records])
    names = ["" if each.name == f"{kind} {_key(each.id)}" else each.name for each in records]
    name_column = add("name", _given(provenance, "name"), names) if any(names) else ""
    if any(record.updated != UNDATED for record in records):
        days = ["" if record.updated == UNDATED else record.updated for record in records]
        add("updated", _given(provenance, "time"), days)
    links = {re.sub(r"_ids?$", "", column): column for column in _given(provenance, "references")}
    for label in dict.fromkeys(label for record in records for label in record.refs):
        heading = synonyms[label] = links.get(label, label)
        columns.setdefault(heading, [", ".join(map(_key, each.refs.get(label, ()))) for each in records])
    return Relation(kind, records, columns, id_column, name_column, synonyms)


def relations_of(records: Iterable[Record], provenance: Mapping[str, str]) -> list[Relation]:
    """One for each kind, with its rows in the order given. The provenance has a table's own headings."""
    kinds = defaultdict(list)
    for record in records:
        kinds[record.kind].append(record)
    headings = provenance if "kind" in provenance else {}
    return [_relation(kind, own, headings) for kind, own in kinds.items()]
