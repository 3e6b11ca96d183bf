"""A table of text cells, whatever format it came in."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.labels import label
from benchmark_tasks.data.sql.schema import ForeignKey

MAX_MEGABYTES = 200
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000


class Unsettled(CtxbenchError):
    """A table that a setting would make readable. `choices` has the values that the setting could take."""

    def __init__(self, message: str, setting: str = "", choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.setting, self.choices = setting, choices


@dataclass(frozen=True)
class Table:
    """Cells as text, as the source spelt them. An empty cell is `""`.

    `where` names the source in messages, and `title` says what a row is, as a file's or a sheet's name
    does. `places` has one entry for each row, such as `line 7`. Only delimited text has a `separator`.

    `shown` is empty, or has for each row the cells that their author saw in another spelling than `rows` has.
    `ambiguous` has, by column and cell as shown, the two readings of each cell that has two, by habit.
    `totals` are rows that sum up the others. The rows of a file are `ordered`, and a service's are not.
    In a format that has numbers, `texts` has the cells like `1.250` that were saved as text all the same.

    `name` is its author's for it, and `headings` has theirs for each column, in their order. `booleans` and
    the keys are as a database declares them.
    """

    where: str
    title: str
    columns: tuple[str, ...]
    rows: Sequence[Mapping[str, str]]
    places: Sequence[str]
    provenance: Mapping[str, str] = field(default_factory=dict)
    separator: str = ""
    shown: Sequence[Mapping[str, str]] = ()
    ambiguous: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict)
    totals: Sequence[Mapping[str, str]] = ()
    ordered: bool = False
    texts: Collection[str] = ()
    name: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)
    booleans: Collection[str] = ()
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    from_database: bool = False

    def as_shown(self, at: int) -> Mapping[str, str]:
        """A row as its author saw it."""
        return {**self.rows[at], **self.shown[at]} if self.shown else self.rows[at]

    def warned(self, *warnings: str) -> "Table":
        warning = " ".join(filter(None, [self.provenance.get("warning"), *warnings]))
        return replace(self, provenance={**self.provenance, "warning": warning}) if warning else self

    def require_settled(self, column: str, setting: str) -> None:
        """Refuses a column that has a cell with two readings, for a use that needs its values."""
        for cell, ways in self.ambiguous.get(column, {}).items():
            at = next(at for at in range(len(self.rows)) if self.as_shown(at)[column] == cell)
            cures = " or ".join(f"`table: {{{setting}: {way}}}`" for way in ways)
            raise Unsettled(
                f"{self.where}, {self.places[at]}, column {column}: {cell!r} could be "
                f"{' or '.join(ways.values())}. In the study, set {cures}.",
                setting,
                list(ways),
            )

    def cells(self, column: str) -> list[str]:
        return [row.get(column, "") for row in self.rows]

    def column(self, given: str, setting: str) -> str:
        """The column that a setting names, in whatever letter case and spacing."""
        known = {label(column): column for column in self.columns}
        if label(given) not in known:
            raise CtxbenchError(
                f"{self.where} has no column `{given}`, which `table.{setting}` names. Did you mean "
                f"`{nearest(label(given), known)}`? The columns are {some(known, 30)}."
            )
        return known[label(given)]

    def place(self, column: str, cell: str) -> str:
        return f"{self.where}, {self.places[self.cells(column).index(cell)]}, column {column}"


def looks_grouped(value: object) -> bool:
    """Whether a value is a text whose point could part thousands."""
    return type(value) is str and value[-4:-3] == "." and len(value) < 12


def distinct_labels(headings: Sequence[str]) -> list[str]:
    """A label for each heading. A repeated one is numbered, as `score_2`, and an empty one is `column_3`."""
    wanted = [label(heading) for heading in headings]
    taken, labels = set(wanted), dict[str, None]()
    for number, own in enumerate(wanted, 1):
        name = stem = own or f"column_{number}"
        copy = 1
        while name in labels or (name != own and name in taken):
            name = f"{stem}_{(copy := copy + 1)}"
        labels[name] = None
    return list(labels)


def refuse_oversize(rows: int, columns: int, where: str) -> None:
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise CtxbenchError(f"{where} has more than the limit of {limit:,} {unit}. Use a part of it.")
