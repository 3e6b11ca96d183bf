"""Notices a second table under the first, whose rows would else be read under the wrong headings."""

import re
from collections.abc import Sequence
from itertools import pairwise

from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables.header import Header, Row, sort_of, used_columns
from benchmark_tasks.data.values import MISSING

_LOOKED_AT = 20  # rows on each side
_DIGIT = re.compile(r"\d")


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


def _has_digits(rows: Sequence[Row], at: int) -> bool | None:
    """Whether a column's cells have digits, as `3 kg` and `2-1` do. None if it is mixed or empty."""
    found = [bool(_DIGIT.search(cell)) for row in rows if (cell := row.cell(at)).casefold() not in MISSING]
    return sum(found) * 2 > len(found) if found and not 0.2 < sum(found) / len(found) < 0.8 else None


def _words(row: Row) -> list[int]:
    cells = enumerate(row.cells)
    return [at for at, cell in cells if cell.casefold() not in MISSING and not _DIGIT.search(cell)]


def _is_wider(row: Row, above: Sequence[Row], below: Sequence[Row], header: Header) -> bool:
    """Whether it and the rows below fill a column that the first table lacks."""
    named = {at for at, name in enumerate(header.headings) if name}
    return bool((used_columns([row]) & used_columns(below)) - used_columns(above) - named)


def _starts_other_columns(row: Row, above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Whether it has two of these signs: columns that change, fewer columns, and words over digits."""
    before, after = used_columns(above), used_columns(below)
    sorts = [(_has_digits(above, at), _has_digits(below, at)) for at in before & after]
    changed = sum(set(pair) == {True, False} for pair in sorts)
    over_digits = {row.cells[at] for at in _words(row) if _has_digits(below, at)}
    narrower = max(used_columns([row, *below])) < max(before, default=0)
    return len(below) > 1 and not row.values() and changed + narrower + (len(over_digits) > 1) > 1


def _only_figures(rows: Sequence[Row], at: int) -> bool:
    """Whether a column has at least two numbers or dates, and nothing else."""
    cells = [cell for row in rows if (cell := row.cell(at)).casefold() not in MISSING]
    return len(cells) > 1 and all(map(_DIGIT.search, cells)) and "text" not in map(sort_of, cells)


def holds_table(title: Sequence[Row]) -> bool:
    """Whether the rows above a header are a narrower table. Those of two cells may be labels and values."""
    rows = [row for row in title if len(row.filled) > 2]
    if len(rows) < 3 or rows[0].values():
        return False
    return any(_only_figures(rows[1:], at) for at in used_columns(rows[:1]))


def second_header(header: Header, rows: Sequence[Row]) -> Row | None:
    """The first row that heads another table. It follows an empty row, or a title that does."""
    known = set(filter(None, map(label, header.headings)))
    starts = [at for at, row in enumerate(rows) if at and row.after_gap]
    for start, end in pairwise([*starts, len(rows)]):
        part = rows[start : min(end, start + _LOOKED_AT)]
        first = next((at for at, row in enumerate(part) if len(row.filled) > 1), len(part))
        above, below = rows[max(start - _LOOKED_AT, 0) : start], part[first + 1 :]
        above = [row for row in above if len(row.filled) > 1]
        if below and (
            _heads(row := part[first], above, below, known)
            or _is_wider(row, above, below, header)
            or _starts_other_columns(row, above, below)
        ):
            return row
    return None
