"""Puts a page's text in reading order, by cutting it at the gutters between its columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from benchmark_tasks.data.readers.documents.pdf.phrases import CELL_GAP, gap, phrases_of, span_of
from benchmark_tasks.data.readers.documents.pdf.words import Word, Words, lines_of

_NARROWEST_COLUMN = 8  # ems
_MOST_GUTTERS = 12
_MOST_CUTS = 12

Lines = Sequence[Words]


def _gutters(lines: Lines) -> list[tuple[float, Lines]]:
    """Where several lines start and none crosses, each with the lines that it runs past. Tallest first."""
    margin = min(line[0].left for line in lines)
    starts = Counter[tuple[int, float]]()
    for line in lines:
        for word in (line[0], *(after for before, after in pairwise(line) if gap(before, after) >= CELL_GAP)):
            if word.left - margin > word.size * _NARROWEST_COLUMN:
                starts[int(word.left), word.size] += 1
    found: list[tuple[float, Lines]] = []
    for (x, size), _ in starts.most_common(_MOST_GUTTERS):
        crossed = [
            any(word.left < x - 0.3 * size and word.right > x - 0.65 * size for word in line)
            for line in lines
        ]
        for blocked, group in groupby(zip(crossed, lines, strict=True), lambda pair: pair[0]):
            if not blocked and len(run := [line for _, line in group]) > 1:
                found.append((x - 0.4 * size, run))
    return sorted(found, key=lambda each: (-len(each[1]), each[0]))


def _beside(lines: Lines, x: float) -> tuple[list[Words], list[Words]]:
    """The phrases that border on the gutter, on its left and on its right."""
    words = [word for line in lines for word in line if not word.table]
    left, right = (lines_of(word for word in words if (word.left > x) == side) for side in (False, True))
    return [phrases_of(line)[-1] for line in left], [phrases_of(line)[0] for line in right]


def _width(phrase: Words) -> float:
    left, right = span_of(phrase)
    return (right - left) / phrase[0].size


def _wraps(side: Lines) -> list[bool]:
    """For each line, whether it carries on the sentence of a full line above it."""
    widths = sorted(map(_width, side))
    full = max(widths[len(widths) * 3 // 4] * 0.7, _NARROWEST_COLUMN * 0.8) if side else 0
    return [False] + [
        _width(above) >= full and line[0].text[0].isalpha() and not line[0].text[0].isupper()
        for above, line in pairwise(side)
    ]


def _flow(side: Lines) -> float:
    return sum(_wraps(side)) / max(len(side) - 1, 1)


def _drawn_in_turn(lines: Lines, x: float) -> Lines:
    """The lines over which the file draws a left column and then a right one, if it does."""
    words = sorted((word for line in lines for word in line), key=lambda word: word.order)
    turns = [list(group) for _, group in groupby(words, lambda word: word.left > x)]
    pairs = [(one, other) for one, other in pairwise(turns) if _side_by_side(one, other)]
    if not pairs:
        return []
    one, other = max(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))
    left, right = (one, other) if one[0].left < x else (other, one)
    # What stands above both columns, as a running header does, is part of neither.
    top = min(word.base - word.size for word in left + right)
    bottom = max(word.base + word.size / 2 for word in left + right)
    kept = [line for line in lines if top <= line[0].base <= bottom]
    count = len(one) + len(other)
    whole = count > 0.7 * sum(map(len, kept)) and max(len(lines_of(each)) for each in (one, other)) > 1
    return kept if whole and (count * 2 > len(words) or len(kept) > 9) else []


def _side_by_side(one: Words, other: Words) -> bool:
    bases = [[word.base for word in each] for each in (one, other)]
    return max(map(min, bases)) <= min(map(max, bases)) + one[0].size


def _is_prose(lines: Lines, x: float, in_turn: bool) -> bool:
    """Whether the gutter parts columns of text, and not those of a table."""
    left, right = _beside(lines, x)
    if not (left and right):
        return in_turn
    flows = _flow(left), _flow(right)
    if in_turn:
        narrow, wide = sorted(max(map(_width, side)) for side in (left, right))
        long = min(median(map(_width, side)) for side in (left, right)) > _NARROWEST_COLUMN * 1.5
        bases = {round(phrase[0].base) for phrase in left}
        level = sum(round(phrase[0].base) in bases for phrase in right) * 2 > min(len(left), len(right))
        flowing = max(flows) > 0.3 and (narrow > wide * 0.4 or not level or len(right) * 4 < len(left))
        alone = all(len(phrases_of(line)) <= 2 for line in lines)
        return (flowing and len(lines) > 2) or (long and (alone or len(lines) > 9))
    # Drawn line by line, both sides must flow. In a table they also start afresh together, row after row.
    fresh = [
        {round(phrase[0].base) for phrase, wraps in zip(side, _wraps(side), strict=True) if not wraps}
        for side in (left, right)
    ]
    rows = len(fresh[0] & fresh[1])
    tabular = rows > 1 and rows * 3 > min(map(len, fresh)) * 2
    # Spaces that happen to stand under each other are no wider than the others.
    space = median([gap(*pair) for phrase in left + right for pair in pairwise(phrase)] or [0])
    width = (min(each[0].left for each in right) - max(each[-1].right for each in left)) / left[0][0].size
    return min(flows) > 0.5 and min(len(left), len(right)) > 2 and width > space * 2 and not tabular


def _without_strays(lines: Lines) -> Lines:
    """Leaves out a first or last line that stands well apart and is no heading, such as a page number."""
    if len(lines) < 3:
        return lines
    size = median(line[0].size for line in lines)
    top, *_ = lines
    start = lines[1][0].base - top[0].base > size * 2.2 and top[0].size <= size and not top[0].table
    end = lines[-1][0].base - lines[-2][0].base > size * 2.2 and not (
        lines[-1][0].table or lines[-2][0].table
    )
    return lines[start : len(lines) - end]


def _parts(lines: Lines) -> list[list[Word]]:
    """What is above the tallest pair of columns, those two, and what is below. Nothing if there are none."""
    for x, run in _gutters(lines):
        drawn = _drawn_in_turn(run, x)
        if len(run := _without_strays(drawn or run)) > 1 and _is_prose(run, x, bool(drawn)):
            start = lines.index(run[0])
            above, within, below = (
                [word for line in part for word in line]
                for part in (lines[:start], run, lines[start + len(run) :])
            )
            left, right = ([word for word in within if (word.left > x) == side] for side in (False, True))
            if left and right:
                return [above, left, right, below]
    return []


def regions_of(words: Words, cuts: int = _MOST_CUTS) -> Iterator[Lines]:
    """The lines of each stretch that is read from top to bottom."""
    if lines := lines_of(words):
        if parts := cuts and _parts(lines):
            for part in parts:
                yield from regions_of(part, cuts - 1)
        else:
            yield lines
