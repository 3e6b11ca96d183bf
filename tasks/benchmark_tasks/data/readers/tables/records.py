"""Makes a record of each row."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables import headings, roles
from benchmark_tasks.data.readers.tables.columns import NUMBER, code, holds, labelled, respelt, spelt_fields
from benchmark_tasks.data.readers.tables.kinds import kind_of
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled
from benchmark_tasks.data.readers.tables.times import date_columns
from benchmark_tasks.data.record import FOOTER, UNDATED, Record


@dataclass(frozen=True)
class Layout:
    """A tidy table, what its columns are taken for, and each row's ID and name."""

    table: Table
    kind: str
    id: tuple[str, ...]
    name: tuple[str, ...]
    time: str | None
    references: tuple[str, ...]
    keys: Sequence[str]
    names: Sequence[str]
    warnings: Sequence[str]


def _given(table: Table, names: Sequence[str] | None, setting: str) -> tuple[str, ...] | None:
    if names is None:
        return None
    return tuple(table.column(name, setting) for name in names if name.casefold() != NONE)


def _telling_apart(table: Table, columns: Sequence[str]) -> list[str]:
    """The settings of `id` that would do, with one more column. A date is the likeliest."""
    more = sorted(set(table.columns) - set(columns), key=lambda each: (not headings.is_time(each), each))
    return [
        json.dumps([*columns, each], ensure_ascii=False)
        for each in more
        if (headings.is_time(each) or headings.is_id(each) or headings.VERSION.search(each))
        and len(set(zip(*map(table.cells, [*columns, each]), strict=True))) == len(table.rows)
    ]


def _keys(table: Table, columns: Sequence[str]) -> list[str]:
    if not columns:
        return [str(number) for number in range(1, len(table.rows) + 1)]
    cells = [table.cells(column) for column in columns]
    cells = [whole if all(map(str.isdecimal, whole := list(map(code, each)))) else each for each in cells]
    keys = ["-".join(filter(None, parts)) for parts in zip(*cells, strict=True)]
    seen: dict[str, str] = {}
    for key, place in zip(keys, table.places, strict=True):
        if not key or key in seen:
            problem = f"{key!r} is also that of {seen[key]}" if key else "is empty"
            raise Unsettled(
                f"{table.where}, {place}: the ID ({', '.join(columns)}) {problem}. Correct it, or set "
                "`table.id` to the columns that tell rows apart. `id: none` numbers the rows.",
                "id",
                [*_telling_apart(table, columns)[:2], NONE],
            )
        seen[key] = place
    return keys


def _dangling(table: Table, column: str, keys: Collection[str]) -> tuple[str, str] | None:
    cells = filter(None, table.cells(column))
    return next(((cell, key) for cell in cells for key in roles.listed(cell, keys) if key not in keys), None)


def lay_out(source: Table, settings: TableSettings) -> Layout:
    typed = labelled(source, settings)
    if not typed.rows or not typed.columns:
        raise CtxbenchError(
            f"{source.where} has no rows under its header. Check that the export is complete."
        )
    ids = _given(typed, settings.id, "id")
    ids = roles.id_columns(typed) if ids is None else ids
    kind = settings.kind or kind_of(typed.title, ids)
    codes = [column for column in ids if not (settings.id and headings.is_time(column))]
    named = _given(typed, settings.name, "name")

    # Links are found before numbers are read, since `101,102` is then a list.
    references, warnings = _given(typed, settings.references, "references"), []
    keys = _keys(typed, ids)
    known = set(keys)
    free = [column for column in typed.columns if column not in (*ids, *(named or ()))]
    proposed = roles.reference_columns(typed, kind, keys, free) if references is None and ids else []
    links = []
    for column in references or proposed:
        if lost := _dangling(typed, column, known):
            problem = f"{typed.place(column, lost[0])}: no row has the ID {lost[1]!r}"
            if references:
                raise CtxbenchError(f"{problem}. Add that row, or take the column out of `table.references`.")
            warnings.append(f"{problem}, so the column is read as text and not as references.")
        else:
            links.append(column)

    table = respelt(typed, settings, as_typed=[*codes, *links])
    if len(codes) < len(ids):
        for column in ids:
            table.require_settled(column, "dates" if column in date_columns(table, 1) else "decimal")
        keys = _keys(table, ids)
    if named is None:
        named = roles.name_columns(table, kind, [each for each in free if each not in links])
    names = [
        " ".join(filter(None, map(table.as_shown(at).get, named))) or f"{kind} {key}"
        for at, key in enumerate(keys)
    ]
    time = roles.start_column(table, settings, names)
    return Layout(table, kind, ids, named, time, tuple(links), keys, names, warnings)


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
    records += _footers(layout, labels)
    provenance = {
        **table.provenance,
        "kind": kind,
        "id": ", ".join(layout.id) or NONE,
        "name": ", ".join(layout.name) or NONE,
        "time": layout.time or NONE,
        "references": ", ".join(layout.references) or NONE,
    }
    if warning := " ".join(filter(None, [provenance.get("warning"), *layout.warnings])):
        provenance["warning"] = warning
    return Capture(records, provenance)


def to_records(table: Table, settings: TableSettings) -> Capture:
    # With no rows there is nothing to propose, and the snapshot's checks say what is wrong.
    return capture_of(lay_out(table, settings)) if table.rows else Capture([], table.provenance)
