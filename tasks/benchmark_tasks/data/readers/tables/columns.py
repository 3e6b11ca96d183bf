"""Gives each cell a typed value. A column is read as a whole, since one cell can settle the others.

A column is numbers or dates when three quarters of its values are. Among those, `NA` or `-` is empty, and a
word such as `TBD` stays text. A currency or percent sign is dropped if the column has only one. `3.10` beside
`3.9` is a version. A two-digit year is in 1950-2049, or in 1930-2029 under a heading like `born` or in a run
of years. Under a heading like `date`, 20250304, Unix time and Excel's day count are dates. A rare spelling in
another letter case takes the common one, except in SQLite.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import chain
from typing import Generic, TypeVar

from benchmark_tasks.data.dates import ORDERS, clock_reading, counted_moment, moment_readings
from benchmark_tasks.data.labels import label, one_line
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table, distinct_labels
from benchmark_tasks.data.values import MISSING, number_readings, without_unit

# The share of a column's values that must be numbers, or dates. The others, such as `TBD`, stay as typed.
MOST = 0.75
ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?([-+]\d\d:\d\d)?)?")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")

_CODE_OR_LIST = re.compile(r"0\d+|\d+(,\d+)+,\d\d?")
_RELEASE = re.compile(r"\d\d?\.(0|[1-9]\d?)")
_TRUTH = {"true": "yes", "yes": "yes", "y": "yes", "false": "no", "no": "no", "n": "no"}

Value = TypeVar("Value")


@dataclass(frozen=True)
class _Read(Generic[Value]):
    """The readings of each of a column's values that has any."""

    readings: Mapping[str, Mapping[str, Value]]

    def habits(self) -> set[str]:
        return {habit for ways in self.readings.values() if len(ways) == 1 for habit in ways}

    def doubtful(self) -> dict[str, Mapping[str, Value]]:
        return {cell: ways for cell, ways in self.readings.items() if len(set(ways.values())) > 1}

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
            return _Read({value: dict.fromkeys(ORDERS, at) for value, at in counted.items()})
    if not (read := _read(values, moment_readings)):
        return None
    # Two-digit years such as 45, 48 and 62 are one run of years, and nobody was born in 2045.
    years = {at.year for ways in read.readings.values() for at in ways.values()}
    run = min(years) < 1970 and not any(2000 <= year < 2030 for year in years)
    if max(years) >= 2030 and (run or headings.PAST.search(column)):
        return _read(values, lambda value: moment_readings(value, 1930))
    return read


def _are_releases(values: Collection[str]) -> bool:
    """Among 3.9 and 3.12, 3.10 is not 3.1."""
    if not all(map(_RELEASE.fullmatch, values)):
        return False
    major, minor = map(set, zip(*(value.split(".") for value in values), strict=True))
    return len(major) <= 2 and "10" in minor and not minor.isdisjoint("123456789")


def _amounts(values: Counter[str]) -> _Read[str] | None:
    """Amounts in two currencies cannot be added, and a column that is all in brackets is not negative."""
    read = _read(values, lambda value: number_readings(without_unit(value)[0]))
    if not read or len({without_unit(value)[1] for value in read.readings} - {""}) > 1:
        return None
    return None if all(re.fullmatch(r"\(\d+\)", value) for value in read.readings) else read


def _numbers(column: str, values: Counter[str]) -> _Read[str] | None:
    if any(_CODE_OR_LIST.fullmatch(value) for value in values) or _are_releases(values):
        return None
    if not headings.CODE.search(column) and not headings.is_id(column):
        return _amounts(values)
    whole = {value: {"point": code(value), "comma": code(value)} for value in values}
    return _Read(whole) if all(code(value).isdecimal() for value in values) else None


def code(cell: str) -> str:
    """Drops a code's `.0`. A column of whole numbers with a gap in it is often saved as 3.0, 4.0."""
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
    if points and not table.separator and not any(cell in table.texts for cell in read.doubtful()):
        return {"point"}
    if given:
        return {given}
    return others | {"point"} if points and table.separator in (",", "") else own or others


def _plain(value: object) -> str:
    return str(value).removesuffix(" 00:00:00")


def _settled(
    table: Table, columns: Mapping[str, _Read[Value]], setting: str, given: str | None, notes: dict[str, str]
) -> tuple[dict[str, dict[str, Value]], dict[str, dict[str, dict[str, str]]]]:
    """By column: each cell's value, and the readings of the cells that nothing settles."""
    everywhere = {habit for read in columns.values() for habit in read.habits()}
    settled, ambiguous = {}, {}
    for column, read in columns.items():
        doubtful = {
            cell: {way: _plain(value) for way, value in ways.items()}
            for cell, ways in read.doubtful().items()
        }
        habits = _habits(table, read, setting, given, everywhere) if doubtful else {""}
        settled[column] = read.under(habit := min(habits, default=""))
        if len(habits) != 1:
            ambiguous[column] = doubtful
        elif doubtful and not given and not read.habits():
            cell, ways = next(iter(doubtful.items()))
            if ways[habit] != cell or (table.separator and not everywhere):
                other = min(ways.keys() - habits)
                notes[setting] = (
                    f"Read {cell} in {column} as {ways[habit]}. Otherwise set `{setting}: {other}`."
                )
    return settled, ambiguous


def _without_lists(table: Table, numbers: dict[str, _Read[str]], given: str | None) -> dict[str, _Read[str]]:
    """Where decimals have a point, `6,8` is a list. Between semicolons, both marks are often found."""
    pointed = given == "point" or (not given and any(read.habits() == {"point"} for read in numbers.values()))
    if table.separator == ";" or not pointed:
        return numbers
    return {column: read for column, read in numbers.items() if read.habits() != {"comma"}}


def labelled(table: Table, settings: TableSettings) -> Table:
    """Headings as labels and cells on one line, without the columns that are ignored, or empty and unused."""
    ignored = {table.column(given, "ignore") for given in settings.ignore if table.rows}
    given = (*(settings.id or ()), *(settings.name or ()), *(settings.references or ()), *settings.text)
    named = {label(name) for name in (*given, settings.time or "")}
    every = dict(zip(table.columns, distinct_labels(table.columns), strict=True))
    every = {column: name for column, name in every.items() if column not in ignored}
    labels = {
        column: name
        for column, name in every.items()
        if name in named or any(row.get(column, "").strip() for row in chain(table.rows, table.totals))
    }

    def whole(row: Mapping[str, str]) -> dict[str, str]:
        return {name: one_line(row.get(column, "")) for column, name in labels.items()}

    return replace(
        table,
        columns=tuple(labels.values()),
        headings={name: one_line(table.headings.get(key, key)) or name for key, name in every.items()},
        rows=list(map(whole, table.rows)),
        totals=list(map(whole, table.totals)),
        shown=[{labels[key]: cell for key, cell in row.items() if key in labels} for row in table.shown],
    )


def respelt(table: Table, settings: TableSettings, as_typed: Collection[str] = ()) -> Table:
    """Takes a `labelled` table. Its rows become typed values, and what they were moves to `shown`."""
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
        elif not table.from_database and (strays := _usual_case(values)):
            # In a column of text, `NA` may be Namibia.
            spelt[column] = {cell: cell for cell in table.cells(column)} | strays
    notes = dict(table.provenance)
    numbers = _without_lists(table, numbers, settings.decimal)
    decimals, ambiguous = _settled(table, numbers, "decimal", settings.decimal, notes)
    days, either_day = _settled(table, dates, "dates", settings.dates, notes)
    spelt |= decimals | {column: _in_iso(read) for column, read in days.items()}
    ambiguous |= either_day
    rows = [dict(row) for row in table.rows]
    shown = [dict(row) for row in table.shown] or [{} for _ in rows]
    for column, spellings in spelt.items():
        spellings |= dict.fromkeys(ambiguous.get(column, ()), "")
        for row, seen in zip(rows, shown, strict=True):
            cell = row[column]
            row[column] = spellings.get(cell, "" if cell.casefold() in MISSING else cell)
            if row[column] != cell:
                seen.setdefault(column, cell)
    return replace(table, rows=rows, shown=shown, ambiguous=ambiguous, provenance=notes, separator="")


def tidy(table: Table, settings: TableSettings) -> Table:
    """Numbers become plain decimals. Dates become ISO, with a time of day if the column has any."""
    return respelt(labelled(table, settings), settings)


def spelt_fields(table: Table, at: int, labels: Mapping[str, str]) -> tuple[dict[str, str], ...]:
    """A tidy row as a record's `fields`, `typed` and `ambiguous`. `labels` has each column's label."""
    values, shown = table.rows[at], table.as_shown(at)
    filled = {column: name for column, name in labels.items() if shown[column]}
    return (
        {name: shown[column] for column, name in filled.items()},
        {name: values[column] for column, name in filled.items() if values[column] != shown[column]},
        {
            filled[column]: " or ".join(cells[shown[column]].values())
            for column, cells in table.ambiguous.items()
            if column in filled and shown[column] in cells
        },
    )


def holds(table: Table, column: str, form: re.Pattern[str], share: float = 1) -> bool:
    cells = list(filter(None, table.cells(column)))
    return bool(cells) and sum(1 for cell in cells if form.fullmatch(cell)) >= share * len(cells)
