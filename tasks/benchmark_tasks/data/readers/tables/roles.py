"""Proposes the columns that identify, name, date and link the rows."""

import re
from collections.abc import Collection, Sequence

from benchmark_tasks.data.dates import moment_readings
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.columns import ISO, MOST, NUMBER, code, holds
from benchmark_tasks.data.readers.tables.kinds import of_title
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.readers.tables.times import date_columns, time_column
from benchmark_tasks.data.values import MISSING

MAX_NAME = 120

_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w./-]{2,40}|0\d+")
_WORDS = re.compile(rf"(?=.*[^\W\d_]{{2}})(?!\S+@|https?:).{{1,{MAX_NAME}}}")


def _variety(table: Table, column: str) -> float:
    return len(set(table.cells(column)) - {""}) / len(table.rows)


def id_columns(table: Table) -> tuple[str, ...]:
    """The column that is meant as the ID, if every row has one of its own."""
    kind = of_title(table.title)
    named = [
        column for column in table.columns if headings.is_id(column) and not headings.CONTACT.search(column)
    ]
    own = [column for column in named if kind and headings.ID_SUFFIX.sub("", column) == kind]
    plain = [column for column in ("id", f"{kind}_id") if column in named]
    first = table.columns[0]
    coded = holds(table, first, _CODE, MOST) and not any(map(moment_readings, table.cells(first)[:20]))
    candidates = plain[:1] or [
        *own,
        *(column for column in named if column == first),
        *(column for column in named if headings.ID_WORD.fullmatch(column) and first not in named),
        *(column for column in named if not headings.LINK.search(column)),
        *([first] if coded else []),
    ]
    return next(((column,) for column in candidates if _tells_apart(table.cells(column))), ())


def _tells_apart(cells: Sequence[str]) -> bool:
    return len(set(map(code, cells)) - {""}) == len(cells)


def name_columns(table: Table, kind: str, free: Sequence[str]) -> tuple[str, ...]:
    def matching(pattern: re.Pattern[str]) -> list[str]:
        return [column for column in free if pattern.fullmatch(column.removeprefix(kind).lstrip("_"))]

    plain = sorted(matching(headings.NAME), key=lambda column: (not column.endswith("name"), len(column)))
    first, last = matching(headings.FIRST_NAME), matching(headings.LAST_NAME)
    whole = [column for column in plain if column.endswith("name")]
    if first and last:
        return (whole[0],) if whole else (first[0], last[0])
    if whole == ["name"] and (first or last):
        return (first[0], "name") if first else ("name", last[0])
    if whole or kind in free:
        return (whole[0] if whole else kind,)
    worded = [
        column for column in free if holds(table, column, _WORDS, MOST) and not holds(table, column, ISO)
    ]
    varied = [column for column in worded if _variety(table, column) > 0.5 and all(table.cells(column)[:5])]
    # A person's `title` is a job's, and repeats.
    named = [column for column in plain if _variety(table, column) > 0.2]
    named += [column for column in varied if column.endswith(("name", "title"))]
    varied.sort(key=lambda column: -round(_variety(table, column), 1))
    return tuple([*named, *varied][:1])


def start_column(table: Table, settings: TableSettings, names: Sequence[str]) -> str | None:
    """The column that dates the rows.

    A date makes versions of rows that share a name, which only the user can say that they are.
    """
    if settings.time:
        return time_column(table, settings)
    if len({name.casefold() for name in names}) < len(names):
        return None
    settled = (each for each in date_columns(table, 1) if each not in table.ambiguous)
    return next(filter(headings.is_time, settled), None)


def listed(cell: str, ids: Collection[str]) -> list[str]:
    """The IDs that a cell names, whether or not they exist."""
    for whole in (cell, code(cell)):
        if whole in ids:
            return [whole]
    parts = [part.strip(" '\"") for part in re.split(r"[,;|]", cell.strip("[]{}"))]
    if len(parts) == 1 and all(word in ids for word in cell.split()):
        parts = cell.split()
    parts = [part if part in ids else code(part) for part in parts]
    return list(dict.fromkeys(part for part in parts if part in ids or part.casefold() not in MISSING))


def reference_columns(table: Table, kind: str, ids: Sequence[str], free: Sequence[str]) -> list[str]:
    """Any quantity is also the ID of a numbered row, so there the heading must speak of a link too."""
    known = set(ids)
    counted = sum(1 for key in ids if NUMBER.fullmatch(key)) > len(ids) / 2
    found = []
    for column in free:
        linking = headings.LINK.search(column) or (kind in column.split("_") and headings.is_id(column))
        far = re.search(r"_(ids?|by|to|of)$", column) and counted and min(map(len, ids)) > 3
        if counted and (not (linking or far) or headings.AMOUNT.search(column)):
            continue
        pairs = [
            (own, key)
            for own, cell in zip(ids, table.cells(column), strict=True)
            if cell
            for key in listed(cell, known)
        ]
        others = [key for own, key in pairs if key in known and key != own]
        # One common value may be an ID by chance, as the continent `NA` is Namibia's code.
        varied = linking or len(set(others)) > len({key for own, key in pairs if key != own}) / 2
        if varied and len(others) > len(pairs) / 2:
            found.append(column)
    return found
