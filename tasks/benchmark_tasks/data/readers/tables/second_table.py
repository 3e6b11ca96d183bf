"""Notices a second table under the first, whose rows would else be read under the wrong headings."""

from collections.abc import Sequence
from itertools import pairwise

from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables.header import Header, Row, sort_of
from benchmark_tasks.data.values import MISSING

_LOOKED_AT = 20  # rows on each side


def _figures(rows: Sequence[Row], at: int) -> set[bool]:
    """For each of a column's cells, whether it is a number or a date."""
    return {sort_of(cell) != "text" for row in rows if (cell := row.cell(at)).casefold() not in MISSING}


def _heads(row: Row, above: Sequence[Row], below: Sequence[Row], known: set[str]) -> bool:
    """Whether a row is the header of the rows below it. `known` has the labels of the first header."""
    named = [at for at, cell in enumerate(row.cells) if cell.casefold() not in MISSING]
    if len(named) < 2 or len(set(row.filled)) < len(named) or row.values():
        return False
    if row.filled[0][0].isdigit():  # a rank or a season, such as `4.` or `2005/06`
        return False
    if any(cell and at and at not in named for each in below for at, cell in enumerate(each.cells)):
        return False
    worded = [at for at in named if sort_of(row.cells[at]) == "text"]
    sorts = [(_figures(above, at), _figures(below, at)) for at in worded]
    over_figures = sum(under == {True} for _, under in sorts)
    changed = any(len(over) == len(under) == 1 and over != under for over, under in sorts)
    if over_figures:  # a word among figures may be a remark, unless the column has no other
        return changed or (len(below) > 1 and all(over == under for over, under in sorts if True in under))
    familiar = any(label(row.cells[at]) in {"id", "name", *known} for at in worded)
    return familiar or (changed and len(below) > 1 and len(named) != len(known))


def second_header(header: Header, rows: Sequence[Row]) -> Row | None:
    """The first row that heads another table. It follows an empty row, or a title that does."""
    known = set(filter(None, map(label, header.headings)))
    starts = [at for at, row in enumerate(rows) if at and row.after_gap]
    for start, end in pairwise([*starts, len(rows)]):
        part = rows[start : min(end, start + _LOOKED_AT)]
        first = next((at for at, row in enumerate(part) if len(row.filled) > 1), len(part))
        above, below = rows[max(start - _LOOKED_AT, 0) : start], part[first + 1 :]
        if below and _heads(part[first], [row for row in above if len(row.filled) > 1], below, known):
            return part[first]
    return None
