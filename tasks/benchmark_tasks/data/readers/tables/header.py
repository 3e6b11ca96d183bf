"""Finds a table's headings: under any title, over one row or several, or missing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest
from statistics import multimode

from benchmark_tasks.data.dates import moment_readings
from benchmark_tasks.data.errors import some
from benchmark_tasks.data.labels import label, one_line
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.values import MISSING, number_readings, without_unit

MAX_HEADER_ROWS = 3
_ADDRESS = re.compile(r"\S+@\S+\.\w|https?://")
_YEAR = re.compile(r"(1[5-9]|20)\d\d")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: Sequence[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    def values(self) -> list[str]:
        """The cells that few headings would be. A year is often one."""
        return [cell for cell in self.filled if sort_of(cell) in ("number", "date")]


@dataclass(frozen=True)
class Header:
    """A table's header. `rows` hold the headings, and the data starts at `start` among the rows given."""

    headings: Sequence[str]
    rows: Sequence[Row]
    start: int
    warnings: Sequence[str] = ()


def used_columns(rows: Sequence[Row]) -> set[int]:
    return {at for row in rows for at, cell in enumerate(row.cells) if cell}


def sort_of(cell: str) -> str:
    if _YEAR.fullmatch(cell):
        return "year"
    return "number" if number_readings(without_unit(cell)[0]) else "date" if moment_readings(cell) else "text"


def _sort_under(rows: Sequence[Row], at: int) -> str:
    """What most of a column's first cells are."""
    sorts = [sort_of(cell) for row in rows[:20] if (cell := row.cell(at)).casefold() not in MISSING]
    typed = [each for each in sorts if each != "text"]
    return max(sorted(set(typed)), key=typed.count) if len(typed) * 2 > len(sorts) else "text"


def _spread(top: Sequence[str], below: Row) -> list[str]:
    """A heading over several columns is saved in the first of them."""
    spread: list[str] = []
    for at, (cell, under) in enumerate(zip_longest(top, below.cells, fillvalue="")):
        spread.append(cell or (spread[-1] if at and under and below.cell(at - 1) else ""))
    return spread


def _continues(top: Sequence[str], below: Row, body: Sequence[Row]) -> bool:
    """Whether a row divides the headings above it, as `Min` and `Max` do `Flow`, or gives their units."""
    if below.after_gap or below.values() or not body or len(below.cells) > len(top):
        return False
    spread = _spread(top, below)
    new = [at for at, cell in enumerate(below.cells) if cell.casefold() not in MISSING and cell != spread[at]]
    if not new:
        return False
    unlike = [at for at in new if _sort_under(body, at) not in ("text", sort_of(below.cells[at]))]
    groups = [list(places) for name, places in groupby(range(len(spread)), spread.__getitem__) if name]
    divided = {at for each in groups if len(set(map(below.cell, each))) > 1 for at in each}
    repeated = any(cell and cell == below.cell(at) for at, cell in enumerate(top))
    if divided and all(at in divided or at in unlike or not spread[at] for at in new):
        return repeated or bool(divided.intersection(unlike))
    return new == unlike and below.cells[0] in ("", top[0])


def _joined(top: Sequence[str], below: Row) -> list[str]:
    pairs = zip_longest(_spread(top, below), below.cells, fillvalue="")
    return [
        over if over.endswith(f" {under}") or over == under else f"{over} {under}".strip()
        for over, under in pairs
    ]


def _is_title(head: Sequence[Row], at: int, usual: int) -> bool:
    """Titles and remarks are narrower than the table."""
    row, below = head[at : at + 2]
    width = len(row.filled)
    if width > 1 and _continues(row.cells, below, head[at + 2 :]):
        return False
    remark = row.filled[0].endswith(":") or row.filled[0].startswith("# ")
    if remark and width <= 2 and (below.after_gap or not below.values() or width < usual):
        return True
    if width >= usual:
        return False
    if below.after_gap and width * 2 <= usual:
        return True
    # Headings may be empty. Such a header has data right under it, where a title has more of the same.
    if below.values() and len(below.filled) * 2 > usual and len(row.cells) >= len(below.cells):
        return width == 1 and usual > 2 and bool(row.cells[0])
    # A header is narrower than its rows when they are ragged.
    named = any(headings.is_id(each) or headings.NAME.fullmatch(each) for each in map(label, row.filled))
    outdone = below.after_gap or row.values() or not (below.values() or named or width > 2)
    indexed = not row.cells[0] and width == usual - 1
    gapped = "" in row.cells[: max(at for at, cell in enumerate(row.cells) if cell)][1:]
    return not indexed and (width * 2 <= usual or (bool(outdone) and not gapped))


def _recurs(row: Row, body: Sequence[Row]) -> bool:
    """Whether its cells are as long as those under them, and one comes again there as a category does."""
    columns = {cell: [other.cell(at) for other in body] for at, cell in enumerate(row.cells) if cell}
    for cell, under in columns.items():
        if len(cell.split()) not in multimode(len(each.split()) for each in under):
            return False
    if any(len(set(row.filled) & set(other.filled)) * 2 > len(row.filled) for other in body):
        return False  # a second header, further down
    # A column of `Report` under `Report` is one of links, and a word in the first column starts a section.
    return any(cell in under and len(set(under)) > 1 for cell, under in list(columns.items())[1:])


def _is_data(row: Row, body: Sequence[Row]) -> bool | None:
    """Whether a first row is like those under it. None where nothing shows it either way."""
    if not body:
        return False
    pairs = [(sort_of(cell), _sort_under(body, at)) for at, cell in enumerate(row.cells) if cell]
    typed = [(own, under) for own, under in pairs if under != "text"]
    if any(own in ("text", "date") and own != under for own, under in typed):
        return False
    counted = [int(cell) for cell in row.filled if cell.isdecimal() and len(cell) < 5]
    steps = {later - earlier for earlier, later in pairwise(counted)}
    if len(counted) > 2 and len(steps) == 1 and 0 not in steps:
        return False  # as rounds or years head columns
    if any(own != "year" or under == "year" for own, under in typed):
        return True
    if typed or any(headings.is_familiar(label(cell)) for cell in row.filled):
        return False
    if any(_ADDRESS.match(cell) for cell in row.filled) or _recurs(row, body):
        return True
    lower = all(cell.islower() for cell in row.filled)
    return False if lower and any(cell != cell.lower() for each in body for cell in each.cells) else None


def find_header(head: Sequence[Row], given: int | str | None, unit: str) -> Header:
    """Finds the header among the first rows.

    `head` has the first rows that are not empty, and `given` is the setting `header`.
    """
    unnamed = [""] * len(head[0].cells)
    if isinstance(given, str):
        return Header(unnamed, (), 0)
    usual = sorted(len(row.filled) for row in head)[len(head) * 3 // 4]
    at = 0
    while not given and at + 1 < len(head) and _is_title(head, at, usual):
        at += 1
    first, warnings = head[at], []
    if at:
        title = one_line(" ".join(head[0].filled))[:60]
        warnings.append(f"Left out what is above {unit} {first.number}, such as {title!r}, as a title.")
    names, end = list(first.cells), at + 1
    while end < min(len(head), at + MAX_HEADER_ROWS) and _continues(names, head[end], head[end + 1 :]):
        names, end = _joined(names, head[end]), end + 1
    shown = some((one_line(name)[:40] for name in names if name), 6)
    if end > at + 1:
        warnings.append(f"Joined {unit}s {first.number} to {head[end - 1].number} as the header: {shown}.")
    elif not given and (data := _is_data(first, head[end:])):
        warnings.append(
            f"Found no header: {unit} {first.number} ({shown}) is like the rest, so it is a row and the "
            f"columns are numbered. If it is the header, set `table: {{header: {first.number}}}`."
        )
        return Header([""] * len(names), (), at, warnings)
    elif not given and data is None:
        warnings.append(
            f"Took {unit} {first.number} as the headings: {shown}. Set `table.header` to {first.number} if "
            "they are, or to `none` if that is a row."
        )
    return Header(names, head[at:end], end, warnings)
