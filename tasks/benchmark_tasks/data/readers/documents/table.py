"""Writes a table of any format as one row a line, under one line of headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from benchmark_tasks.data.readers.documents.document import Block, flat

CELL_MARK = " | "
MOST_COLUMNS = 1000
# A merged cell is repeated in each place that it covers, up to this many characters.
LONGEST_REPEAT = 200
_MOST_HEADER_ROWS = 4
_FIGURE = re.compile(r"[^\w\s]{0,3} ?\d[\d.,:/ '-]*[^\w\s]{0,3}(?:\^\S+)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d{2,4})?")

Row = Sequence[str]


def is_figure(cell: str) -> bool:
    """A number, an amount or a date in digits."""
    return bool(_FIGURE.fullmatch(cell))


def repeated(cell: str) -> str:
    """What a merged cell shows in the further places that it covers."""
    return cell if len(cell) <= LONGEST_REPEAT else f"{cell[:LONGEST_REPEAT].rsplit(' ', 1)[0]} …"


def row_text(row: Row) -> str:
    return CELL_MARK.join(flat(cell).replace(CELL_MARK, r" \| ") for cell in row).rstrip()


def _is_labels(row: Row) -> bool:
    return not any(is_figure(cell) and not _YEAR.fullmatch(cell) for cell in row)


def _divides(above: Row, below: Row) -> bool:
    """Whether a heading that covers several columns has a different one under it for each."""
    under = [pair for (a, b), pair in zip(pairwise(above), pairwise(below), strict=False) if a and a == b]
    return bool(under) and all(a and b and a != b for a, b in under) and _is_labels(below)


def _header_rows(rows: Sequence[Row], marked: int) -> int:
    """Where the source marks none, the first row is the header unless it has figures or a form's labels."""
    labelled = all(any(cell.endswith(":") or ": " in cell for cell in row) for row in rows[:2])
    if len(rows) < 2 or len(rows[0]) < 2 or not (marked or (_is_labels(rows[0]) and not labelled)):
        return 0
    most = min(_MOST_HEADER_ROWS, len(rows) - 1)
    several = 1 < marked <= most and all(len(row) > 1 and _is_labels(row) for row in rows[1:marked])
    count = marked if several else 1
    while count < most and _divides(rows[count - 1], rows[count]):
        count += 1
    return count


def with_one_header(rows: Sequence[Row], marked: int) -> tuple[Row, Sequence[Row]]:
    """The headings, if any, and the other rows. `marked` is how many rows the source sets as a header."""
    count = _header_rows(rows, marked)
    columns = zip_longest(*rows[:count], fillvalue="")
    return [" ".join(dict.fromkeys(filter(None, column))) for column in columns], rows[count:]


def table_block(header: Row, rows: Sequence[Row], place: int) -> Block:
    lines = map(row_text, [header, *rows] if header else rows)
    return Block("\n".join(lines), place, "table" if header else "lines")


def table_blocks(rows: Sequence[Row], marked: int, place: int) -> Iterator[Block]:
    """Turns a table into blocks. A row of one cell covers the table's width, and at the top it is a title."""
    start = next((at for at, row in enumerate(rows) if len(row) > 1 and any(row)), len(rows))
    yield from (Block(flat(row[0]), place) for row in rows[:start] if row)
    if rest := [row for row in rows[start:] if any(row)]:
        yield table_block(*with_one_header(rest, max(marked - start, 0)), place)
