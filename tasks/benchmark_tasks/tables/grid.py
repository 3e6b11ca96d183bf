"""Finds the table in a grid of cells: under any title, among empty rows, above any total or notes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from benchmark_tasks.errors import CtxbenchError, some
from benchmark_tasks.reading.table import HEADER_WITHIN
from benchmark_tasks.tables import headings
from benchmark_tasks.tables.settings import TableSettings
from benchmark_tasks.tables.spellings import moment_readings, number_readings
from benchmark_tasks.tables.table import Table, Unsettled, label, refuse_oversize

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
MAX_NOTES = 10


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    cells: Sequence[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def values(self) -> list[str]:
        """The cells that no heading would be. A year can be one."""
        return [
            cell
            for cell in self.filled
            if (number_readings(cell) or moment_readings(cell)) and not re.fullmatch(r"(19|20)\d\d", cell)
        ]


def _filled(grid: Iterable[tuple[int, Sequence[str]]]) -> Iterator[_Row]:
    gap = False
    for number, cells in grid:
        if any(stripped := [cell.strip() for cell in cells]):
            yield _Row(number, stripped, gap)
        gap = not any(stripped)


def _header(head: Sequence[_Row], where: str, unit: str) -> _Row:
    """The first row that is about as wide as the table. Titles and notes are narrower."""
    usual = sorted(len(row.filled) for row in head)[len(head) * 3 // 4]
    for row, below in zip(head, [*head[1:], None], strict=True):
        width = len(row.filled)
        remark = row.filled[0].endswith(":") or row.filled[0].startswith("# ")
        # A header is narrower than its rows when they are ragged, and must not pass for a title then.
        named = any(headings.is_id(each) or headings.NAME.fullmatch(each) for each in map(label, row.filled))
        outdone = below and (below.after_gap or row.values() or not (below.values() or named or width > 2))
        indexed = not row.cells[0] and width == usual - 1
        gapped = "" in row.cells[: max(at for at, cell in enumerate(row.cells) if cell)][1:]
        if below and (
            width * 2 <= usual
            or (width < usual and outdone and not indexed and not gapped)
            or (remark and width <= 2 and (below.after_gap or not below.values() or width < usual))
        ):
            continue
        if values := row.values():
            raise Unsettled(
                f"{where}, {unit} {row.number}: this should be the header, but it holds {values[0]!r}. "
                f"Add a row of column names, or set `table.header` to the header's {unit} number.",
                "header",
                [str(row.number)],
            )
        return row
    raise AssertionError


def _without_footer(rows: list[_Row], width: int) -> list[_Row]:
    """Notes stand apart from the table or start with `#`. A total says that it is one."""
    end = len(rows)
    for at in range(len(rows) - 1, max(len(rows) - 1 - MAX_NOTES, 0), -1):
        first = rows[at].filled[0]
        if len(rows[at].filled) > 1 or width < 2:
            break
        if (rows[at].after_gap and " " in first) or re.match(r"# |\(\d+ rows", first):
            end = at
    last = rows[end - 1] if end > 1 else None
    if last and _TOTAL.fullmatch(last.filled[0]) and all(map(number_readings, last.filled[1:])):
        end -= width > 1
    return rows[:end]


def _columns(header: _Row, rows: Sequence[_Row], where: str) -> dict[int, str]:
    names = {at: label(cell) for at, cell in enumerate(header.cells) if label(cell)}
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise CtxbenchError(f"{where}: the column {some(twice)} is there twice. Rename or remove one.")
    if names.get(0, "unnamed_0") == "unnamed_0" and len(header.cells) > 1:
        counts = [row.cells[0] for row in rows]
        if any(counts == list(map(str, range(first, first + len(rows)))) for first in (0, 1)):
            return {at: name for at, name in names.items() if at}  # as pandas and R number their rows
    used = [
        at
        for at in range(max(names, default=0) + 1)
        if at in names or any(row.cells[at : at + 1] not in ([], [""]) for row in rows)
    ]
    return {at: names.get(at, f"column_{number}") for number, at in enumerate(used, 1)}


def table_of_grid(
    grid: Iterable[tuple[int, Sequence[str]]],
    settings: TableSettings,
    where: str,
    title: str,
    separator: str = "",
) -> Table:
    """`grid` has each row's number in the file, and its cells."""
    unit = "line" if separator else "row"
    rest = (row for row in _filled(grid) if row.number >= (settings.header or 0))
    head = list(islice(rest, HEADER_WITHIN * 2))
    if not head:
        below = f" from {unit} {settings.header} on" if settings.header else ""
        raise CtxbenchError(f"{where} is empty{below}. It needs a header and a row for each thing.")
    header = head[0] if settings.header else _header(head, where, unit)
    labels = list(map(label, header.cells))
    body: list[_Row] = []
    for row in chain(head[head.index(header) + 1 :], rest):
        if row.cells[-1].casefold() != header.cells[-1].casefold() or list(map(label, row.cells)) != labels:
            body.append(row)
            refuse_oversize(len(body), len(labels), where)
    rows = _without_footer(body, len(header.filled))
    notes = {}
    if header is not head[0]:
        notes["header"] = f"Took {unit} {header.number} as the header, and left out what is above it."
    if len(rows) < len(body):
        notes["footer"] = f"Left out the total or notes from {unit} {body[len(rows)].number} on."
    columns = _columns(header, rows, f"{where}, {unit} {header.number}")
    width = max(columns, default=0) + 1
    usual = max(
        width, len(labels), *(size for size, _ in Counter(len(row.cells) for row in rows).most_common(1))
    )
    skipped = set()
    for row in rows:
        # An unquoted separator can push an empty cell off the end.
        long = any(row.cells[width:]) or len(row.cells) > usual
        if (long or len(row.cells) < width) and settings.ragged == "skip":
            skipped.add(row.number)
        elif long or (len(row.cells) < width and not settings.ragged):
            quote = (
                f"Put quotes around any value that holds {separator!r}" if separator else "Name its column"
            )
            problem, cure = ("more", quote) if long else ("fewer", "Complete it")
            fill = "" if long else ", or `ragged: fill` to take their last cells as empty"
            title_hint = f" If {unit} {header.number} is a title, set `table.header`." * (row is rows[0])
            raise Unsettled(
                f"{where}, {unit} {row.number}: the row has {problem} cells than the header's {width}. "
                f"{cure}, or set `table: {{ragged: skip}}` to leave such rows out{fill}.{title_hint}",
                "ragged",
                ["skip"] if long else ["skip", "fill"],
            )
    if skipped:
        listed = some(map(str, sorted(skipped)))
        notes["warning"] = f"{where}: left out the rows that do not match the header, in {unit} {listed}."
    rows = [row for row in rows if row.number not in skipped]
    cells = [
        {name: row.cells[at] if at < len(row.cells) else "" for at, name in columns.items()} for row in rows
    ]
    places = [f"{unit} {row.number}" for row in rows]
    return Table(where, title, tuple(columns.values()), cells, places, notes, separator)
