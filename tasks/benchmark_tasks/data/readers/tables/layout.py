"""Works out what a table's rows are called, and which columns identify, name, date and link them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables import headings, roles
from benchmark_tasks.data.readers.tables.columns import code, labelled, respelt
from benchmark_tasks.data.readers.tables.kinds import kind_of
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled
from benchmark_tasks.data.readers.tables.times import date_columns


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
