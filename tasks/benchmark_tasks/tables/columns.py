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
from benchmark_tasks.tables.table import Table, Unsettled, label, one_line

# The share of a column's values that must be numbers, or dates. The others, such as `TBD`, stay as typed.
MOST = 0.75
ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?([-+]\d\d:\d\d)?)?")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")

_CODE_OR_LIST = re.compile(r"0\d+|\d+(,\d+)+,\d\d?")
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
        counted = {value: at for value in values if (at := counted_moment(value, serial))}
        if len(counted) == len(values):
            return _Read({value: {"day-first": at, "month-first": at} for value, at in counted.items()})
    return _read(values, moment_readings)


def _numbers(column: str, values: Counter[str]) -> _Read[str] | None:
    if any(_CODE_OR_LIST.fullmatch(value) for value in values):
        return None
    if not headings.CODE.search(column) and not headings.is_id(column):
        return _read(values, number_readings)
    whole = {value: {"point": code(value), "comma": code(value)} for value in values}
    return _Read(whole) if all(code(value).isdecimal() for value in values) else None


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


def _usual_case(values: Counter[str]) -> dict[str, str]:
    """`plumbing` among many `Plumbing` is the same word. In short ones, such as mW and MW, case matters."""
    usual: dict[str, str] = {}
    for value, count in values.most_common():
        if count > 1 and len(value) > 3 and not any(map(str.isdigit, value)):
            usual.setdefault(value.casefold(), value)
    found = {value: usual.get(value.casefold(), value) for value in values}
    return {value: spelt for value, spelt in found.items() if values[spelt] > values[value]}


def _habits(table: Table, read: _Read[Value], setting: str, given: str | None, others: set[str]) -> set[str]:
    """How a doubtful column is written: as its other cells are, else as set, else as other columns are."""
    if len(own := read.habits()) == 1:
        return own
    points = setting == "decimal" and not own and not any("," in cell for cell in read.readings)
    # Formats that hold numbers spell them with a point, and so do those who separate cells with commas.
    if points and not table.separator:
        return {"point"}
    if given:
        return {given}
    return others | {"point"} if points and table.separator != ";" else own or others


def _settled(
    table: Table, columns: Mapping[str, _Read[Value]], setting: str, given: str | None, notes: dict[str, str]
) -> dict[str, dict[str, Value]]:
    everywhere = {habit for read in columns.values() for habit in read.habits()}
    settled = {}
    for column, read in columns.items():
        habit = ""
        if (cell := read.doubtful()) is not None:
            ways = {way: str(value).removesuffix(" 00:00:00") for way, value in read.readings[cell].items()}
            habits = _habits(table, read, setting, given, everywhere)
            if len(habits) != 1:
                cures = " or ".join(f"`table: {{{setting}: {way}}}`" for way in ways)
                raise Unsettled(
                    f"{table.place(column, cell)}: {cell!r} could be {' or '.join(ways.values())}. "
                    f"In the study, set {cures}.",
                    setting,
                    list(ways),
                )
            habit = min(habits)
            if (
                not given
                and not read.habits()
                and (ways[habit] != cell or (table.separator and not everywhere))
            ):
                other = min(ways.keys() - habits)
                notes[setting] = (
                    f"Read {cell} in {column} as {ways[habit]}. Otherwise set `{setting}: {other}`."
                )
        settled[column] = read.under(habit)
    return settled


def labelled(table: Table, settings: TableSettings) -> Table:
    """Headings as labels and cells on one line, without the columns that are ignored, or empty and unused."""
    ignored = {table.column(given, "ignore") for given in settings.ignore if table.rows}
    given = (*(settings.id or ()), *(settings.name or ()), *(settings.references or ()), *settings.text)
    named = {label(name) for name in (*given, settings.time or "")}
    labels: dict[str, str] = {}
    for number, column in enumerate(table.columns, 1):
        name = label(column) or f"column_{number}"
        if column not in ignored and (name in named or any(map(str.strip, table.cells(column)))):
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
        if column in kept or not values or headings.VERSION.search(column):
            continue
        if moments := _moments(column, values):
            dates[column] = moments
        elif amounts := _numbers(column, values):
            numbers[column] = amounts
        elif words := _words(column, values):
            spelt[column] = words
        elif strays := _usual_case(values):
            # In a column of text, `NA` may be Namibia.
            spelt[column] = {cell: cell for cell in table.cells(column)} | strays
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


def date_columns(table: Table, share: float) -> list[str]:
    """The likeliest to say when a row was read, or from when it holds, come first."""
    found = [each for each in table.columns if holds(table, each, ISO, share)]
    found = [each for each in found if not headings.NOT_A_START.search(each)]
    return sorted(found, key=lambda each: (not headings.UPDATED.search(each), not headings.is_time(each)))


def time_column(table: Table, settings: TableSettings) -> str | None:
    """Takes a tidy table. Every cell of the column is a date, a time or empty."""
    if not table.rows or (settings.time or "").casefold() == NONE:
        return None
    found = [table.column(settings.time, "time")] if settings.time else date_columns(table, MOST)
    for cell in table.cells(found[0]) if found else ():
        if cell and not ISO.fullmatch(cell):
            raise Unsettled(
                f"{table.place(found[0], cell)}: {cell!r} is not a date. Write it as YYYY-MM-DD, "
                "or set `table.time` to another column or to `none`.",
                "time",
                [NONE],
            )
    return found[0] if found else None
