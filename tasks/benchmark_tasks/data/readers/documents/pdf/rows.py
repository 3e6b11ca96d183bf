"""Gathers the lines of a table with no grid into rows, as its cells may wrap."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from benchmark_tasks.data.readers.documents.pdf.phrases import overlaps
from benchmark_tasks.data.readers.documents.pdf.words import Drawn, Span, Word, text_of
from benchmark_tasks.data.readers.documents.table import is_figure

Cells = dict[int, list[Word]]  # one line's words, by their column
_Row = list[Cells]


def _base(cells: Cells) -> float:
    return next(iter(cells.values()))[0].base


def _carries_on(row: _Row, cells: Cells, columns: Sequence[Span], row_step: float) -> bool:
    """Whether the line holds the rest of cells that wrap."""
    above = {at: words for line in row for at, words in line.items()}
    shared = [(above[at], cells[at], columns[at]) for at in cells if at in above]
    step, size = _base(cells) - _base(row[-1]), next(iter(cells.values()))[0].size
    if any(is_figure(text_of(one)) and is_figure(text_of(other)) for one, other, _ in shared):
        return False
    if step < size * 0.9:  # cells of different heights, centred
        return True
    if any(one[-1].bold != other[0].bold for one, other, _ in shared) or step > row_step * 1.1:
        return False
    if step < row_step * 0.8:
        return True
    capital = next(iter(row[0].values()))[0].text[0].isupper()
    wrapped = (len(shared) == len(cells) or len(above) == 1) and all(
        one[-1].right - one[0].left + other[0].right - other[0].left + size > column[1] - column[0]
        and not is_figure(text_of(other))
        and (len(one) > 1 or one[0].text.endswith("-") or capital)
        for one, other, column in shared
    )
    lower = all(other[0].text[0].islower() or other[0].text[0] == "(" for _, other, _ in shared)
    if not shared:
        return False
    if 0 in cells:
        return wrapped and lower and (capital or len(cells) < len(above))
    return wrapped and (lower or len(cells) * 2 <= len(above))


def _one_figure_a_cell(row: _Row) -> bool:
    figures = [at for line in row for at, words in line.items() if is_figure(text_of(words))]
    return len(figures) == len(set(figures))


def _known_rows(lines: Sequence[Cells], ruled: Sequence[bool]) -> list[_Row]:
    """The lines that are surely one row: those between two rules, or those that are drawn cell by cell."""
    orders = [[word.order for words in line.values() for word in words] for line in lines]
    latest = list(accumulate(map(max, orders), max))
    earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
    drawn = [before < after for before, after in zip(latest, earliest[1:], strict=False)]
    for cuts in (ruled, drawn):
        starts = [0, *(at for at, cut in enumerate(cuts, 1) if cut), len(lines)]
        rows = [list(lines[start:end]) for start, end in pairwise(starts)]
        named = (sum(0 in line and not line[0][0].text[0].islower() for line in row) for row in rows)
        if len(rows) > 2 and all(map(_one_figure_a_cell, rows)) and (cuts is drawn or set(named) == {1}):
            return rows
    return [[line] for line in lines]


def rows_of(
    dealt: Sequence[Cells], columns: Sequence[Span], rules: Sequence[Drawn]
) -> tuple[list[_Row], int]:
    """The rows, and how many of them stand above the first rule."""
    most = max(map(len, dealt))
    steps = [(_base(b) - _base(a), len(b) == most) for a, b in pairwise(dealt)]
    row_step = median([step for step, full in steps if full] or [step for step, _ in steps])
    width = columns[0][0], columns[-1][1]
    ys = [rule["top"] for rule in rules if rule["width"] and overlaps((rule["x0"], rule["x1"]), width)]
    ruled = [any(_base(a) < y < _base(b) for y in ys) for a, b in pairwise(dealt)]
    first, *known = _known_rows(dealt, ruled)
    rows, above_rule, done = [first], 0, len(first)
    for row in known:
        above_rule = above_rule or (len(rows) if ruled[done - 1] else 0)
        # Two lots of lines that each have a first cell, and others beside it, are two rows.
        whole = len(row) > 1 and all({0} < set().union(*each) for each in (rows[-1], row))
        if not (ruled[done - 1] or whole) and _carries_on(rows[-1], row[0], columns, row_step):
            rows[-1] += row
        else:
            rows.append(row)
        done += len(row)
    return rows, above_rule
