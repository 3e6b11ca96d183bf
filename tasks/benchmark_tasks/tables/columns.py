"""Gives each column one spelling. A column is read as a whole, since one cell can settle the others."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time
from typing import Generic, TypeVar

from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.tables import headings
from benchmark_tasks.tables.settings import NONE, TableSettings
from benchmark_tasks.tables.spellings import (
    MISSING,
    clock_reading,
    counted_moment,
    moment_readings,
    number_readings,
)
from benchmark_tasks.tables.table import Table, label, one_line

# The share of a column's values that must be numbers, or dates. The others, such as `TBD`, stay as typed.
MOST = 0.75
ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?([-+]\d\d:\d\d)?)?")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")

_TRUTH = {"true": "yes", "yes": "yes", "y": "yes", "false": "no", "no": "no", "n": "no"}

Value = TypeVar("Value")


@dataclass(frozen=True)
class _Read(Generic[Value]):
    """The readings of each of a column's values that has any."""

    readings: Mapping[str, Mapping[str, Value]]

    def habits(self) -> set[str]:
        return {habit for ways in self.readings.values() if len(ways) == 1 for habit in ways}

    def doubtful(self) -> str | None:
        return next((cell for cell, ways in self.readings.items() if len(set(ways.values())) > 1), None)

    def under(self, habit: str) -> dict[str, Value]:
        return {cell: ways.get(habit, next(iter(ways.values()))) for cell, ways in self.readings.items()}


def _read(values: Counter[str], reader: Callable[[str], Mapping[str, Value]]) -> _Read[Value] | None:
    spare = values.total() * (1 - MOST)
    readings = {}
    for value, count in values.items():
        if ways := reader(value):
            readings[value] = ways
        elif (spare := spare - count) < 0:
            return None
    return _Read(readings) if readings else None


def _moments(column: str, values: Counter[str]) -> _Read[datetime] | None:
    if headings.is_time(column):
        serial = bool(headings.SERIAL_DAY.search(column))
        if all(counted_moment(value, serial) for value in values):
            counted = {value: counted_moment(value, serial) for value in values}
            return _Read({value: {"day-first": at, "month-first": at} for value, at in counted.items() if at})
    return _read(values, moment_readings)


def _numbers(column: str, values: Counter[str]) -> _Read[str] | None:
    if any(re.fullmatch(r"0\d+", value) for value in values):
        return None
    if headings.CODE.search(column) or headings.is_id(column):
        return (
            _Read({value: {"point": code(value), "comma": code(value)} for value in values})
            if all(code(value).isdecimal() for value in values)
            else None
        )
    return _read(values, number_readings)


def code(cell: str) -> str:
    """A column of whole numbers with a gap in it is often saved as 3.0, 4.0."""
    return cell[:-2] if cell.endswith((".0", ",0")) and cell[:-2].isdecimal() else cell


def _in_iso(moments: Mapping[str, datetime]) -> dict[str, str]:
    timed = any(at.time() != time() for at in moments.values())
    return {cell: (at if timed else at.date()).isoformat() for cell, at in moments.items()}


def _words(column: str, values: Collection[str]) -> dict[str, str]:
    """Truth values and times of day. A column of `N` or `NO` alone may be a direction or a country."""
    folded = {value.casefold() for value in values}
    if folded <= _TRUTH.keys() and folded not in ({"n"}, {"y"}) and set(values) != {"NO"}:
        return {value: _TRUTH[value.casefold()] for value in values}
    if not all(map(clock_reading, values)):
        return {}
    if not headings.is_time(column) and all(re.fullmatch(r"\d+:\d+", value) for value in values):
        return {}
    clocks = {value: at for value in values if (at := clock_reading(value))}
    exact = any(at.second or at.microsecond for at in clocks.values())
    return {value: at.isoformat("auto" if exact else "minutes") for value, at in clocks.items()}


def _settled(
    table: Table, columns: Mapping[str, _Read[Value]], setting: str, given: str | None, notes: dict[str, str]
) -> dict[str, dict[str, Value]]:
    """What could mean two things follows the setting, else its own column, else the other columns."""
    everywhere = {habit for read in columns.values() for habit in read.habits()}
    settled = {}
    for column, read in columns.items():
        habits = {given} if given else read.habits() or everywhere
        if (cell := read.doubtful()) is not None:
            if setting == "decimal" and not read.habits() - {"point"} and "," not in "".join(read.readings):
                # Formats that hold numbers spell them with a point, and so do lands that separate with commas.
                if not table.separator:
                    habits = {"point"}
                elif table.separator != ";" and not habits:
                    habits = {"point"}
                    notes[setting] = (
                        f"Read {cell} in {column} with a decimal point. If not, set `decimal: comma`."
                    )
            if len(habits) != 1:
                ways = read.readings[cell]
                shown = " or ".join(str(value).removesuffix(" 00:00:00") for value in ways.values())
                cures = " or ".join(f"`table: {{{setting}: {habit}}}`" for habit in ways)
                raise table.refusal(column, cell, f"{cell!r} could be {shown}. In the study, set {cures}")
            if not given and not read.habits() and everywhere and table.separator:
                notes[setting] = (
                    f"Read {cell} in {column} as `{setting}: {min(habits)}`, like the other columns."
                )
        settled[column] = read.under(min(habits, default=""))
    return settled


def labelled(table: Table, settings: TableSettings) -> Table:
    """Headings as labels and cells on one line, without the columns that are empty or ignored."""
    ignored = {table.column(given, "ignore") for given in settings.ignore if table.rows}
    labels: dict[str, str] = {}
    for number, column in enumerate(table.columns, 1):
        name = label(column) or f"column_{number}"
        if column not in ignored and any(row.get(column, "").strip() for row in table.rows):
            if name in labels:
                raise CtxbenchError(f"{table.where} has both `{labels[name]}` and `{column}`. Rename one.")
            labels[name] = column
    rows = [{name: one_line(row.get(column, "")) for name, column in labels.items()} for row in table.rows]
    return replace(table, columns=tuple(labels), rows=rows)


def respelt(table: Table, settings: TableSettings, as_typed: Collection[str] = ()) -> Table:
    """Takes a `labelled` table."""
    kept = {*as_typed, *(table.column(given, "text") for given in settings.text if table.rows)}
    dates: dict[str, _Read[datetime]] = {}
    numbers: dict[str, _Read[str]] = {}
    spelt: dict[str, dict[str, str]] = {}
    for column in table.columns:
        values = Counter(cell for cell in table.cells(column) if cell.casefold() not in MISSING)
        if column in kept or not values or headings.VERSION.fullmatch("_" + column.rpartition("_")[2]):
            continue
        if moments := _moments(column, values):
            dates[column] = moments
        elif amounts := _numbers(column, values):
            numbers[column] = amounts
        elif words := _words(column, values):
            spelt[column] = words
    notes = dict(table.provenance)
    spelt |= _settled(table, numbers, "decimal", settings.decimal, notes)
    for column, read in _settled(table, dates, "dates", settings.dates, notes).items():
        spelt[column] = _in_iso(read)
    rows = [dict(row) for row in table.rows]
    for column, spellings in spelt.items():
        for row in rows:
            cell = row[column]
            row[column] = spellings.get(cell) or ("" if cell.casefold() in MISSING else cell)
    return replace(table, rows=rows, provenance=notes, separator="")


def tidy(table: Table, settings: TableSettings) -> Table:
    """Numbers become plain decimals. Dates become ISO, with a time of day if the column has any."""
    return respelt(labelled(table, settings), settings)


def holds(table: Table, column: str, form: re.Pattern[str], share: float = 1) -> bool:
    cells = list(filter(None, table.cells(column)))
    return bool(cells) and sum(1 for cell in cells if form.fullmatch(cell)) >= share * len(cells)


def dated(table: Table, column: str) -> str:
    """Returns the column, all of whose values must be dates."""
    for cell in table.cells(column):
        if cell and not ISO.fullmatch(cell):
            cure = "Write it as YYYY-MM-DD, or name another column, or none, in `table: {time: ...}`"
            raise table.refusal(column, cell, f"{cell!r} is not a date. {cure}")
    return column


def time_column(table: Table, settings: TableSettings) -> str | None:
    """The column of a tidy table that says when each row was read, or from when it holds."""
    if settings.time is not None:
        none = settings.time.casefold() == NONE or not table.rows
        return None if none else dated(table, table.column(settings.time, "time"))
    found = [
        column
        for column in table.columns
        if not headings.NOT_A_START.search(column) and holds(table, column, ISO, MOST)
    ]
    found.sort(key=lambda column: (not headings.UPDATED.search(column), not headings.is_time(column)))
    return dated(table, found[0]) if found else None
