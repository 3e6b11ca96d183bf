"""Describes a table that has become records, so that it can be made again from them."""

from collections.abc import Mapping, Sequence

from benchmark_tasks.data.readers.tables.columns import code
from benchmark_tasks.data.readers.tables.layout import Layout
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.names import sql_names
from benchmark_tasks.data.sql.schema import Column, ColumnType, ForeignKey, Part, TableSchema, type_of


def table_name(name: str) -> str:
    """SQLite keeps the names that start with `sqlite_` for itself."""
    return f"_{name}" if name.lower().startswith("sqlite_") else name


def describe(
    layout: Layout, fields: Mapping[str, str], references: Mapping[str, str], records: Sequence[Record]
) -> TableSchema:
    """`fields` and `references` have the label of each column that records hold as one."""
    table = layout.table
    headings = dict(zip(table.headings, sql_names(list(table.headings.values())), strict=True))
    respelt = set[str]().union(*table.shown)

    def part(column: str) -> Part:
        if column in references:
            return "refs"
        if column in fields or column not in table.columns:
            return "field"
        if column in layout.name:
            return "name" if len(layout.name) == 1 else "field"
        return "id" if column in layout.id else "updated"

    def described(column: str) -> Column:
        label, cells = fields.get(column) or references.get(column, column), table.cells(column)
        doubtful = (each for each in records if label in each.ambiguous) if column in table.ambiguous else ()
        doubt = next((each.doubt(label) for each in doubtful), "")
        own = {"id": layout.keys, "refs": map(code, cells)}.get(part(column), cells)
        type: ColumnType = "BOOLEAN" if column in table.booleans else "TEXT" if doubt else type_of(own)
        return Column(
            heading=headings[column],
            label=label,
            part=part(column),
            type=type,
            respelt=column in respelt and column in fields,
            doubt=doubt,
        )

    name, key = table_name(table.name or layout.kind), tuple(headings[column] for column in layout.id)
    single = (each for each in layout.references if {"", *layout.keys} >= set(map(code, table.cells(each))))
    return TableSchema(
        name=name,
        kind=layout.kind,
        columns=tuple(map(described, headings)),
        primary_key=key,
        named_by=tuple(headings[column] for column in layout.name),
        foreign_keys=tuple(
            ForeignKey(columns=(headings[each],), table=name, references=key)
            for each in single
            if len(key) == 1
        ),
    )
