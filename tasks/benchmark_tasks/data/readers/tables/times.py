"""The columns that say when a row was read, or from when it holds."""

import re
from dataclasses import replace
from itertools import takewhile

from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.columns import ISO, MOST, holds
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled

_PERIOD = re.compile(r"[12]\d{3}([-/](0?[1-9]|1[0-2]))?")
_PERIODS = ("month", "period")


def _either_day(table: Table, column: str) -> bool:
    return any("day-first" in ways for ways in table.ambiguous.get(column, {}).values())


def date_columns(table: Table, share: float) -> list[str]:
    """The likeliest to say when a row was read, or from when it holds, come first."""
    found = [each for each in table.columns if holds(table, each, ISO, share) or _either_day(table, each)]
    found = [each for each in found if not headings.NOT_A_START.search(each)]
    return sorted(found, key=lambda each: (not headings.UPDATED.search(each), not headings.is_time(each)))


def with_periods(table: Table, settings: TableSettings) -> Table:
    """Takes a tidy table of readings. Years or months become dates, each the first day of its period.

    So do columns of year, month and day, which become one.
    """
    if not settings.time and date_columns(table, MOST):
        return table
    given = [table.column(settings.time, "time")] if settings.time and table.rows else None
    for column in given or table.columns:
        timed = given or headings.YEAR.fullmatch(column) or headings.is_time(column) or column in _PERIODS
        if not timed or not all(_PERIOD.fullmatch(cell) for cell in table.cells(column)):
            continue
        rest = [each for each in ("month", "day") if each in table.columns and each != column]
        rest = list(takewhile(lambda each: all(map(str.isdecimal, table.cells(each))), rest))
        rest = rest if rest[:1] == ["month"] else []
        rows = []
        for row in table.rows:
            year, month, day = [*re.split("[-/]", row[column]), *(row[each] for each in rest), "1", "1"][:3]
            rows.append({**row, column: f"{year}-{month:0>2}-{day:0>2}"})
        return replace(table, rows=rows, columns=tuple(each for each in table.columns if each not in rest))
    return table


def time_column(table: Table, settings: TableSettings) -> str | None:
    """Takes a tidy table. Every cell of the column is a date, a time or empty."""
    if not table.rows or (settings.time or "").casefold() == NONE:
        return None
    found = [table.column(settings.time, "time")] if settings.time else date_columns(table, MOST)
    if not found:
        return None
    table.require_settled(column := found[0], "dates")
    for cell in table.cells(column):
        if cell and not ISO.fullmatch(cell):
            raise Unsettled(
                f"{table.place(column, cell)}: {cell!r} is not a date. Write it as YYYY-MM-DD, "
                "or set `table.time` to another column or to `none`.",
                "time",
                [NONE],
            )
    return column
