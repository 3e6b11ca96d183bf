"""Makes a record of each row."""

import re
from collections.abc import Collection, Mapping

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.readers.tables import headings, roles
from benchmark_tasks.data.readers.tables.columns import NUMBER, holds, spelt_fields
from benchmark_tasks.data.readers.tables.description import describe
from benchmark_tasks.data.readers.tables.layout import Layout, lay_out
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.record import FOOTER, UNDATED, Record
from benchmark_tasks.data.sql.schema import SCHEMA, Schema


def _said_by_the_record(layout: Layout) -> set[str]:
    """The columns that `id`, `name`, `updated` and the references stand for, heading and all.

    Any other stays a field: `name: Assen` does not say that Assen is the circuit.
    """
    table, kind = layout.table, layout.kind
    said = set(layout.references)
    for column in layout.name:
        rest = column.removeprefix(kind).lstrip("_")
        forms = (headings.NAME, headings.FIRST_NAME, headings.LAST_NAME)
        if not rest or any(form.fullmatch(rest) for form in forms):
            said.add(column)
    for column in layout.id if len(layout.id) == 1 else ():
        plain = column.endswith("id") or headings.ID_WORD.fullmatch(column)
        if plain or headings.ID_SUFFIX.sub("", column) == kind:
            said.add(column)
    # `updated` holds only the day, in one spelling, and does not say that it was the day of hiring.
    if (time := layout.time) and headings.UPDATED.search(time):
        cells = (table.as_shown(at)[time] for at in range(len(table.rows)))
        if all(cell == day[:10] for cell, day in zip(cells, table.cells(time), strict=True)):
            said.add(time)
    return said


def _labels(layout: Layout) -> tuple[dict[str, str], dict[str, str]]:
    """The label of each field and of each reference. Sorted, since the order of columns says nothing."""
    table, used = layout.table, _said_by_the_record(layout)
    reserved = {"id", "name", "updated"}
    reserved |= {axis for axis in ("lat", "lon") if not holds(table, axis, NUMBER)}

    def apart(label: str) -> str:
        while label in reserved or label in table.columns:
            label = f"{label}_at" if label == "updated" else f"{layout.kind}_{label}"
        reserved.add(label)
        return label

    fields = {each: apart(each) if each in reserved else each for each in sorted(set(table.columns) - used)}
    references = {}
    for column in sorted(layout.references):
        short = re.sub(r"_ids?$", "", column)
        references[column] = column if short in (*reserved, *table.columns) else short
        reserved.add(short)
    return fields, references


def _flags(table: Table, columns: Collection[str]) -> Mapping[str, Mapping[str, str]]:
    """SQLite has no truth values, and holds them as 1 and 0."""
    return {
        column: {"1": "yes", "0": "no"}
        for column in columns
        if headings.FLAG.search(column) and set(table.cells(column)) <= {"1", "0", ""}
    }


def _footers(layout: Layout, labels: Mapping[str, str]) -> list[Record]:
    table, records = layout.table, []
    day = max(table.cells(layout.time))[:10] if layout.time else ""
    for number, row in enumerate((row for row in table.totals if any(row.values())), 1):
        (_, name), *rest = ((column, cell) for column, cell in row.items() if cell)
        fields = {labels.get(column, column): cell for column, cell in sorted(rest)}
        records.append(
            Record(
                f"{FOOTER}:{number}",
                FOOTER,
                name,
                day or UNDATED,
                fields,
                typed=dict.fromkeys(fields, ""),
                row=(len(table.rows) + number) * table.ordered,
            )
        )
    return records


def capture_of(layout: Layout) -> Capture:
    table, kind, known = layout.table, layout.kind, set(layout.keys)
    labels, references = _labels(layout)
    flags = _flags(table, labels)
    parts = [column for column in layout.name if len(layout.name) > 1 and column not in labels]
    records = []
    for at, (row, key, name) in enumerate(zip(table.rows, layout.keys, layout.names, strict=True)):
        fields, typed, ambiguous = spelt_fields(table, at, labels)
        typed |= {labels[column]: flags[column][row[column]] for column in flags if row[column]}
        typed |= {column: row[column] for column in parts if row[column]}
        refs = {
            label: tuple(f"{kind}:{other}" for other in roles.listed(row[column], known))
            for column, label in references.items()
        }
        updated = (row[layout.time][:10] if layout.time else "") or UNDATED
        place = (at + 1) * table.ordered
        records.append(
            Record(f"{kind}:{key}", kind, name, updated, fields, refs, "", typed, ambiguous, place)
        )
    schema = Schema(tables=(describe(layout, labels, references, records),))
    records += _footers(layout, labels)
    provenance = {
        **table.provenance,
        "kind": kind,
        "id": ", ".join(layout.id) or NONE,
        "name": ", ".join(layout.name) or NONE,
        "time": layout.time or NONE,
        "references": ", ".join(layout.references) or NONE,
        SCHEMA: schema.to_json(),
    }
    if warning := " ".join(filter(None, [provenance.get("warning"), *layout.warnings])):
        provenance["warning"] = warning
    return Capture(records, provenance)


def to_records(table: Table, settings: TableSettings) -> Capture:
    # With no rows there is nothing to propose, and the snapshot's checks say what is wrong.
    return capture_of(lay_out(table, settings)) if table.rows else Capture([], table.provenance)
