"""Struck-through text, which is marked `~~40~~` as in a Word file. Heights are from the page's foot."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pdfminer.pdftypes import resolve1
from pdfplumber.page import Page

from benchmark_tasks.data.readers.documents.pdf.words import Drawn

# In ems. An underline lies at or below the baseline, and the rule above a row clears its capitals.
_LOWEST, _HIGHEST = 0.15, 0.5
_THICKEST = 0.15
_OVERHANG = 0.7
_WIDEST_GAP = 1.5
# A page with more is a drawing.
_MOST_STROKES = 5000

_Stroke = tuple[float, float, float, float]  # left, right, height and thickness


def _strokes(page: Page) -> Iterator[_Stroke]:
    """Level lines and thin bars, and the strike-outs that a reviewer added."""
    for shape in (*page.lines, *page.rects, *page.curves):
        if shape["height"] < min(shape["width"] / 2, 6):
            yield shape["x0"], shape["x1"], (shape["y0"] + shape["y1"]) / 2, shape["height"]
    for note in map(resolve1, resolve1(page.page_obj.annots) or ()):
        if isinstance(note, dict) and getattr(resolve1(note.get("Subtype")), "name", "") == "StrikeOut":
            points = list(map(resolve1, resolve1(note.get("QuadPoints") or note.get("Rect")) or ()))
            for at in range(0, len(points) - 3, 8):
                xs, ys = points[at : at + 8 : 2], points[at + 1 : at + 8 : 2]
                yield min(xs), max(xs), (min(ys) + max(ys)) / 2, 0


def _crosses(stroke: _Stroke, char: Drawn) -> bool:
    left, right, height, thickness = stroke
    size, rise = char["height"], height - char["matrix"][5]
    within = left <= (char["x0"] + char["x1"]) / 2 <= right
    return bool(within and _LOWEST * size < rise < _HIGHEST * size and thickness <= _THICKEST * size)


def _fits(stroke: _Stroke, crossed: Sequence[Drawn]) -> bool:
    """Whether it ends where the text does. A table's rule or a chart's line runs on."""
    size = crossed[0]["height"]
    overhang = max(crossed[0]["x0"] - stroke[0], stroke[1] - crossed[-1]["x1"])
    gaps = (after["x0"] - before["x1"] for before, after in pairwise(crossed))
    return bool(overhang < _OVERHANG * size and max(gaps, default=0) < _WIDEST_GAP * size)


def _struck(chars: Sequence[Drawn], strokes: Sequence[_Stroke]) -> Iterator[int]:
    level = (at for at, char in enumerate(chars) if char["matrix"][0] > abs(char["matrix"][1]) * 20)
    order = sorted(level, key=lambda at: chars[at]["matrix"][5])
    bases = [chars[at]["matrix"][5] for at in order]
    reach = max((char["height"] for char in chars), default=0) * _HIGHEST
    for stroke in strokes:
        near = order[bisect_left(bases, stroke[2] - reach) : bisect_left(bases, stroke[2])]
        crossed = sorted((at for at in near if _crosses(stroke, chars[at])), key=lambda at: chars[at]["x0"])
        if crossed and _fits(stroke, [chars[at] for at in crossed]):
            yield from crossed


def with_strikes_marked(page: Page) -> Sequence[Drawn]:
    """The page's characters, with `~~` at both ends of each line's struck runs."""
    chars: list[Drawn] = list(page.chars)
    if not 0 < len(strokes := list(_strokes(page))) <= _MOST_STROKES:
        return chars
    struck = set(_struck(chars, strokes))
    inked = [at for at, char in enumerate(chars) if char["text"].strip()]
    for (is_struck, _), group in groupby(inked, lambda at: (at in struck, round(chars[at]["matrix"][5]))):
        run = list(group)
        if is_struck and any(chars[at]["text"].isalnum() for at in run):
            chars[run[0]] = {**chars[run[0]], "text": "~~" + chars[run[0]]["text"]}
            chars[run[-1]] = {**chars[run[-1]], "text": chars[run[-1]]["text"] + "~~"}
    return chars
