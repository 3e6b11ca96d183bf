"""Finds the table in a grid of cells: under any title, among empty rows, above any total or notes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables.header import Header, Row, find_header
from benchmark_tasks.data.readers.tables.second_table import holds_table, second_header
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled, distinct_labels, refuse_oversize
from benchmark_tasks.data.readers.tables.totals import looks_like_total, subtotals
from benchmark_tasks.data.readers.tables.unparted_table import unparted_header
from benchmark_tasks.data.rows import HEADER_WITHIN

MAX_NOTES = 10


def _filled(grid: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    gap = False
    for number, cells in grid:
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(number, stripped, gap)
        gap = not any(stripped)


def _repeats(row: Row, header: Row) -> bool:
    """As a long report repeats its header on each page."""
    if row.cells[-1].casefold() != header.cells[-1].casefold():
        return False
    return [cell.casefold() for cell in row.cells] == [cell.casefold() for cell in header.cells]


def _before_notes(rows: list[Row], width: int) -> int:
    """Notes under a table stand apart from it or start with `#`."""
    end = len(rows)
    for at in range(len(rows) - 1, max(len(rows) - 1 - MAX_NOTES, 0), -1):
        first = rows[at].filled[0]
        if len(rows[at].filled) > 1 or width < 2:
            break
        if (rows[at].after_gap and " " in first) or re.match(r"# |\(\d+ rows", first):
            end = at
    return end


def _apart_from_totals(rows: list[Row], width: int, unit: str) -> tuple[list[Row], list[Row], list[str]]:
    """The rows, the totals among and below them, and warnings."""
    end, warnings = len(rows), []
    while end > 1 and looks_like_total(rows[end - 1]) and not any(rows[end - 1].cells[width:]):
        end -= 1
    within = {row.number: row for row in subtotals(rows[:end]) if not any(row.cells[width:])}
    kept = [row for row in rows[:end] if row.number not in within]
    if within:
        warnings.append(f"Took {unit} {some(map(str, within))} as totals, which no sum or count includes.")
    if len(kept) > 1 and (unclear := some(str(row.number) for row in kept if looks_like_total(row))):
        warnings.append(
            "Some rows are labelled as totals, but do not all add up, so sums and counts include them. "
            f"If they are totals, delete {unit} {unclear}."
        )
    return kept, [*within.values(), *rows[end:]], warnings


def _columns(header: Header, rows: Sequence[Row]) -> dict[int, str]:
    """The label of each column that has a heading or a cell, by its place."""
    names = header.headings
    used = [at for at, name in enumerate(names) if name or any(row.cell(at) for row in rows)]
    unnamed = header.rows and len(used) > 1 and label(names[0]) in ("", "unnamed_0")
    if unnamed and all(row.cells[0] == str(at) for at, row in enumerate(rows)):
        used = [at for at in used if at]  # as pandas numbers its rows
    return dict(zip(used, distinct_labels([names[at] for at in used]), strict=True))


def _matching(
    rows: list[Row], header: Header, width: int, settings: TableSettings, where: str, separator: str
) -> list[Row]:
    """The rows that have a cell for each column. Any other is refused, unless `ragged` says what to do."""
    unit = "line" if separator else "row"
    sizes = Counter(len(row.cells) for row in rows)
    usual = max(width, len(header.headings), *(size for size, _ in sizes.most_common(1)))
    kept = []
    for row in rows:
        # An unquoted separator can push an empty cell off the end.
        long = any(row.cells[width:]) or len(row.cells) > usual
        if not long and (len(row.cells) >= width or settings.ragged == "fill"):
            kept.append(row)
        elif settings.ragged != "skip":
            quote = f"Put quotes around any value that holds {separator!r}"
            problem, cure = ("more", quote) if long else ("fewer", "Complete it")
            fill = "" if long else ", or `ragged: fill` to take their last cells as empty"
            first = (header.rows or rows)[0].number
            title_hint = f" If {unit} {first} is a title, set `table.header`." * (row is rows[0])
            raise Unsettled(
                f"{where}, {unit} {row.number}: the row has {problem} cells than the header's {width}. "
                f"{cure}, or set `table: {{ragged: skip}}` to leave such rows out{fill}.{title_hint}",
                "ragged",
                ["skip"] if long else ["skip", "fill"],
            )
    return kept


def _check_one_table(
    header: Header, rows: Sequence[Row], settings: TableSettings, where: str, unit: str
) -> list[str]:
    """Refuses a second table under the first, and warns of a row that may start one."""
    if parted := second_header(header, rows):
        second, certain, cure = parted, True, "delete the empty row above"
    elif not settings.header and (found := unparted_header(header, rows)):
        second, certain = found
        cure = f"set `table: {{header: {header.rows[0].number if header.rows else 'none'}}}`"
    else:
        return []
    cells = some(cell[:40] for cell in second.filled)
    advice = f"Give each table a file or a sheet of its own. If it is all one table, {cure}."
    if certain:
        raise CtxbenchError(
            f"{where}, {unit} {second.number}: a second table seems to start here, with the headings "
            f"{cells}. {advice}"
        )
    return [f"Read {unit} {second.number} ({cells}) as a row, though it may head a second table. {advice}"]


def table_of_grid(
    grid: Iterable[tuple[int, Sequence[str]]],
    settings: TableSettings,
    where: str,
    title: str,
    separator: str = "",
    shown: Mapping[int, Mapping[int, str]] | None = None,
) -> Table:
    """Makes a table of rows of cells. `grid` has each row's number in the file, and its cells.

    `shown` has, by row number and place, the cells that a workbook shows in a format.
    """
    unit = "line" if separator else "row"
    start = settings.header if isinstance(settings.header, int) else 0
    rest = (row for row in _filled(grid) if row.number >= start)
    head = list(islice(rest, HEADER_WITHIN * 2))
    if not head:
        below = f" from {unit} {start} on" if start else ""
        raise CtxbenchError(f"{where} is empty{below}. It needs a header and a row for each thing.")
    refuse_oversize(0, max(len(row.filled) for row in head), where)
    header = find_header(head, settings.header, unit)
    if header.rows and holds_table(head[: header.start - len(header.rows)]):
        number = header.rows[0].number
        raise CtxbenchError(
            f"{where}, {unit} {number}: a second table seems to start here. Give each table a file or a "
            f"sheet of its own, or set `table: {{header: {number}}}` to leave out the first."
        )
    body: list[Row] = []
    for row in chain(head[header.start :], rest):
        if not any(_repeats(row, each) for each in header.rows):
            body.append(row)
            refuse_oversize(len(body), len(header.headings), where)
    warnings = list(header.warnings)
    rows = body[: _before_notes(body, sum(map(bool, header.headings)) or len(header.headings))]
    if len(rows) < len(body):
        warnings.append(f"Left out the notes from {unit} {body[len(rows)].number} on.")
    warnings += _check_one_table(header, rows, settings, where, unit)
    rows, totals, of_totals = _apart_from_totals(rows, len(header.headings), unit)
    warnings += of_totals
    columns = _columns(header, [*rows, *totals])
    kept = _matching(rows, header, max(columns, default=0) + 1, settings, where, separator)
    if skipped := sorted({row.number for row in rows} - {row.number for row in kept}):
        warnings.append(
            f"Left out the rows that do not match the header, in {unit} {some(map(str, skipped))}."
        )

    def cells(row: Row) -> dict[str, str]:
        return {name: row.cell(at) for at, name in columns.items()}

    def formatted(row: Row) -> dict[str, str]:
        return {columns[at]: cell for at, cell in (shown or {}).get(row.number, {}).items() if at in columns}

    table = Table(
        where,
        title,
        tuple(columns.values()),
        list(map(cells, kept)),
        [f"{unit} {row.number}" for row in kept],
        separator=separator,
        headings={name: header.headings[at] for at, name in columns.items()},
        shown=list(map(formatted, kept)) if shown else (),
        totals=[cells(row) | formatted(row) for row in totals],
    )
    return table.warned(f"{where}: {' '.join(warnings)}") if warnings else table
