"""Describes the tables that records came from, and where in a record each cell is."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from benchmark_tasks.data.record import UNDATED, Record

ColumnType = Literal["INTEGER", "REAL", "NUMERIC", "TEXT", "BOOLEAN"]
Part = Literal["field", "id", "name", "updated", "refs", "text"]

# The key under which a capture's provenance, and a store's first line, hold the schema.
SCHEMA = "schema"
# Longer runs of digits, and those with a leading zero, are codes.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")
ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")

_BITS = {"yes": "1", "no": "0"}


def key_of(record_id: str) -> str:
    """An ID without its kind."""
    return record_id.partition(":")[2] or record_id


def type_of(cells: Iterable[str]) -> ColumnType:
    """A column of numbers with a few words in it is NUMERIC, which keeps the words."""
    distinct = set(cells) - {""}
    numbers = [cell for cell in distinct if NUMBER.fullmatch(cell)]
    if 2 * len(numbers) <= len(distinct) or any(map(str.isdecimal, distinct.difference(numbers))):
        return "TEXT"
    if any("." in number for number in numbers):
        return "REAL"
    return "INTEGER" if len(numbers) == len(distinct) else "NUMERIC"


class Column(BaseModel, frozen=True):
    """`heading` is its author's. `part` is the part of a record that holds its cells, there under `label`.

    It is `respelt` if some values are spelt otherwise than their cells. `doubt` names a cell that has two
    readings, and such a column is text, as typed.
    """

    heading: str
    label: str
    part: Part = "field"
    type: ColumnType = "TEXT"
    respelt: bool = False
    doubt: str = ""

    def shown(self, record: Record) -> str:
        """The cell as typed."""
        match self.part:
            case "field":
                return record.fields.get(self.label) or record.typed.get(self.label, "")
            case "id":
                return record.id if record.shown else key_of(record.id)
            case "name":
                return "" if record.name == f"{record.kind} {key_of(record.id)}" else record.name
            case "updated":
                return "" if record.updated == UNDATED else record.updated
            case "refs":
                return ", ".join(map(key_of, record.refs.get(self.label, ())))
        return record.shown

    def value(self, record: Record) -> str:
        """A number as a plain decimal and a date in ISO form. A truth value, or a time in ISO form, as typed.

        Only a column that its database declared BOOLEAN has 1 and 0 for words.
        """
        if self.part != "field" or self.doubt:
            return self.shown(record)
        seen = record.fields.get(self.label, "")
        if (value := record.typed.get(self.label)) is None:
            return seen
        if value in _BITS:
            return _BITS[value] if self.type == "BOOLEAN" else seen or value
        return seen if value and ISO_DAY.match(seen) else value


class ForeignKey(BaseModel, frozen=True):
    """`columns` hold values of the columns `references` of `table`. All are named as their author did."""

    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]
    declared: bool = False


class TableSchema(BaseModel, frozen=True):
    """Its rows are the records of one `kind`. `primary_key` and `named_by` are headings."""

    name: str
    kind: str
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    named_by: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


class Schema(BaseModel, frozen=True):
    """If it is `versioned`, records of one kind and name are versions, and only the latest are rows.

    It has no `tables` for a source that is not made of any, such as a feed.
    """

    tables: tuple[TableSchema, ...] = ()
    versioned: bool = False

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


def schema_in(provenance: Mapping[str, str]) -> Schema:
    return Schema.model_validate_json(provenance.get(SCHEMA, "{}"))


@dataclass(frozen=True, slots=True)
class _FirstRecord(Record):
    schema: str = ""

    def to_json(self) -> str:
        return f'{Record.to_json(self)[:-1]}, "{SCHEMA}": {self.schema}}}'


def with_schema(records: Sequence[Record], schema: Schema) -> Sequence[Record]:
    """The records of a store, to be written. The first one's line also holds the schema.

    So the store's hash covers the schema, and each line of it is still one record.
    """
    if schema == Schema() or not records:
        return records
    first, *rest = records
    parts = {slot: getattr(first, slot) for slot in Record.__slots__}
    return [_FirstRecord(**parts, schema=schema.to_json()), *rest]
