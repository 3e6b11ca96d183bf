"""The `table:` block: what the columns were taken for, and what could not be told."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from benchmark_assets.cli.init.draft import comment, indented, listed, quoted, setting
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.columns import MOST, NUMBER, holds, tidy
from benchmark_tasks.data.readers.tables.layout import Layout
from benchmark_tasks.data.readers.tables.roles import id_columns, name_columns
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled
from benchmark_tasks.data.readers.tables.times import date_columns, time_column, with_periods


def notes_in(provenance: Mapping[str, str]) -> list[str]:
    """What the reader assumed of the rows, dates and decimal marks."""
    return [provenance[note] for note in ("rows", "dates", "decimal") if note in provenance]


@dataclass
class Doubts:
    """Each is given its first choice for the time being, so that the rest of the table can be proposed."""

    raised: dict[str, Unsettled] = field(default_factory=dict)

    def add(self, doubt: Unsettled) -> None:
        if doubt.setting in self.raised:
            raise next(iter(self.raised.values()))
        self.raised[doubt.setting] = doubt

    def settings(self) -> TableSettings:
        first = {name: yaml.safe_load(doubt.choices[0]) for name, doubt in self.raised.items()}
        return TableSettings.model_validate(first)

    def lines(self) -> list[str]:
        return [
            line
            for name, doubt in self.raised.items()
            for line in (
                *comment(f"TO SETTLE: {doubt}"),
                *(f"# {name}: {choice}" for choice in doubt.choices if choice.isprintable()),
            )
        ]


def time_of_readings(source: Table, settings: TableSettings) -> str | None:
    """The time column of a table that is plainly readings: one row for each time, numbers, and no names."""
    try:
        table = with_periods(tidy(source, settings), settings)
        time = time_column(table, settings)
    except Unsettled as doubt:
        if doubt.setting != "dates" or settings.dates:
            return None
        # Readings need their times, where records would do without.
        if time_of_readings(source, settings.model_copy(update={"dates": doubt.choices[0]})):
            raise
        return None
    except CtxbenchError:
        return None  # Read as records, the table raises whatever still matters.
    if time is None or len(set(table.cells(time)) - {""}) < len(table.rows):
        return None
    rest = [column for column in table.columns if column != time]
    varying = [column for column in rest if len(set(table.cells(column))) > 1]
    numbers = [each for each in varying if holds(table, each, NUMBER, MOST) and not headings.is_id(each)]
    things = set(id_columns(table)) - {"id", time}
    named = name_columns(table, "reading", varying)
    return time if numbers and len(numbers) * 2 >= len(varying) and not things and not named else None


def _columns(columns: tuple[str, ...]) -> str:
    return listed(columns) if len(columns) > 1 else quoted(columns[0]) if columns else NONE


def block(layout: Layout, doubts: Doubts) -> list[str]:
    proposed = {
        "kind": (quoted(layout.kind), "what one row is, and the start of its ID"),
        "id": (_columns(layout.id), "the columns that tell rows apart; `none` numbers them"),
        "name": (_columns(layout.name), "what questions call a row"),
        "time": (quoted(layout.time or NONE), "the date from which a row holds"),
        "references": (_columns(layout.references), "columns that hold the IDs of other rows"),
    }
    lines = [setting(f"{key}: {value}", why) for key, (value, why) in proposed.items()]
    if doubts.raised:
        # Each proposal rests on a guess at what is unsettled, and would outlive the cure.
        lines = comment(f"Unless set here, these are worked out on each run: {', '.join(proposed)}.")
    return [
        "table:",
        *indented([*doubts.lines(), *lines, setting("# ignore: [column]", "columns to leave out")]),
    ]


def block_of_several(doubts: Doubts) -> list[str]:
    """Each table's roles are worked out on each run, so only what is unsettled needs a line."""
    offered = [
        setting("# rows: name", "read this table alone"),
        setting("# ignore: [column]", "columns to leave out"),
    ]
    return ["table:" if doubts.raised else "# table:", *indented([*doubts.lines(), *offered])]


def assumed(layout: Layout) -> list[str]:
    said = [
        f"Each row is one {layout.kind}, such as {layout.kind}:{layout.keys[0]}, {layout.names[0]!r}.",
        f"Its ID is in {' and '.join(layout.id)}."
        if layout.id
        else "No column is an ID, so rows are numbered.",
        f"Its name is in {' and '.join(layout.name)}."
        if layout.name
        else "No column is a name, so the ID is.",
    ]
    if layout.time:
        said.append(
            f"It holds from the date in {layout.time}. Rows of one name would be versions of each other."
        )
    elif dates := some(date_columns(layout.table, MOST)):
        said.append(
            f"Rows are undated, and {dates} is read like any column. "
            "As `time`, it would make rows of one name versions of each other."
        )
    else:
        said.append("No column says from when a row holds, so rows are undated.")
    for column, cells in layout.table.ambiguous.items():
        cell, ways = next(iter(cells.items()))
        said.append(
            f"{cell} in {column} could be {' or '.join(ways.values())}, so no figure is worked out from it "
            f"until `table.{'dates' if 'day-first' in ways else 'decimal'}` is {' or '.join(ways)}."
        )
    linked = some(layout.references)
    return [
        *said,
        f"Other rows are referred to in {linked}." if linked else "No column refers to other rows.",
    ]
