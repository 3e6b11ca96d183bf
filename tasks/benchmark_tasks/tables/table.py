import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from benchmark_tasks.errors import CtxbenchError, nearest, some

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
    """

    where: str
    title: str
    columns: tuple[str, ...]
    rows: Sequence[Mapping[str, str]]
    places: Sequence[str]
    provenance: Mapping[str, str] = field(default_factory=dict)
    separator: str = ""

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


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text)).split())


def label(heading: str) -> str:
    """`Unit Price (EUR)` is `unit_price_eur`."""
    return re.sub(r"[\s_.,:;|()\[\]\ufeff-]+", "_", one_line(heading).casefold()).strip("_")


def refuse_oversize(rows: int, columns: int, where: str) -> None:
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise CtxbenchError(f"{where} has more than the limit of {limit:,} {unit}. Use a part of it.")
