"""Tables whose cells are drawn. pdfplumber finds the cells, and the words are dealt to them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from pdfplumber import table as finder
from pdfplumber.page import Page

from benchmark_tasks.data.readers.documents.pdf.phrases import gap, phrases_of
from benchmark_tasks.data.readers.documents.pdf.words import Drawn, Table, Word, Words, lines_of, text_of
from benchmark_tasks.data.readers.documents.table import is_figure, repeated

# Points within which two rules are one, or meet.
_NEAR = 3
# A page with more is a drawing, on which the search for cells would take minutes.
_MOST_RULES = 20_000
_MOST_CROSSINGS = 8000
# A box with more lines than this frames a page or a column.
_TALLEST_CELL = 30

Box = tuple[float, float, float, float]
_Cell = tuple[int, int, int, int]  # its first column and row, and the first ones beyond it


def _rule(x0: float, top: float, x1: float, bottom: float) -> dict[str, object]:
    if x1 - x0 > bottom - top:
        top = bottom = (top + bottom) / 2
    else:
        x0 = x1 = (x0 + x1) / 2
    place = {"x0": x0, "x1": x1, "top": top, "bottom": bottom, "doctop": top}
    kind = {"object_type": "line", "orientation": "h" if x1 > x0 else "v"}
    return {**place, **kind, "width": x1 - x0, "height": bottom - top}


def _strokes(page: Page) -> Iterator[Box]:
    """Lines, outlines and thin bars. The edge of a shaded area is no rule."""
    for shape in (*page.lines, *page.rects, *page.curves):
        x0, top, x1, bottom = shape["x0"], shape["top"], shape["x1"], shape["bottom"]
        if min(x1 - x0, bottom - top) <= _NEAR:
            yield x0, top, x1, bottom
        elif shape["stroke"] and shape["object_type"] == "rect":
            yield from (
                (x0, top, x1, top),
                (x0, bottom, x1, bottom),
                (x0, top, x0, bottom),
                (x1, top, x1, bottom),
            )
        elif shape["stroke"]:
            for (a, b), (c, d) in pairwise(shape["pts"]):
                if min(abs(a - c), abs(b - d)) < 0.5:
                    yield min(a, c), min(b, d), max(a, c), max(b, d)


def rules_of(page: Page) -> list[Drawn]:
    rules = [_rule(*box) for box in _strokes(page) if max(box[2] - box[0], box[3] - box[1]) > 1]
    if len(rules) > _MOST_RULES:
        return []
    return [rule for rule in finder.merge_edges(rules, *[_NEAR] * 4) if rule["width"] + rule["height"] > 5]


def _meet(flat: Drawn, upright: Drawn) -> bool:
    across = flat["x0"] - _NEAR <= upright["x0"] <= flat["x1"] + _NEAR
    return bool(across and upright["top"] - _NEAR <= flat["top"] <= upright["bottom"] + _NEAR)


def _grids(rules: Sequence[Drawn]) -> list[list[Box]]:
    """The cells of each grid. One that is open at a side is closed where its rules end."""
    flats, uprights = ([rule for rule in rules if rule["orientation"] == way] for way in "hv")
    if not 0 < len(flats) * len(uprights) <= _MOST_CROSSINGS * 20:
        return []
    closed = [dict(rule) for rule in rules]
    for upright in uprights:
        if met := [flat for flat in flats if _meet(flat, upright)]:
            ends = max(flat["x0"] for flat in met), min(flat["x1"] for flat in met)
            closed += [_rule(x, upright["top"], x, upright["bottom"]) for x in ends]
    for flat in flats:
        if len(met := [upright for upright in uprights if _meet(flat, upright)]) > 1:
            ends = max(each["top"] for each in met), min(each["bottom"] for each in met)
            closed += [_rule(flat["x0"], y, flat["x1"], y) for y in ends]
    crossings = finder.edges_to_intersections(finder.merge_edges(closed, *[_NEAR] * 4), _NEAR, _NEAR)
    if len(crossings) > _MOST_CROSSINGS:
        return []
    return finder.cells_to_tables(finder.intersections_to_cells(crossings))


class _Grid:
    def __init__(self, boxes: Sequence[Box], words: Words) -> None:
        self.xs = sorted({x for box in boxes for x in box[::2]})
        self.ys = sorted({y for box in boxes for y in box[1::2]})
        self.owners: dict[tuple[int, int], _Cell] = {}
        for x0, top, x1, bottom in boxes:
            cell = (*self._corner(x0, top), *self._corner(x1, bottom))
            self.owners |= {(i, j): cell for i in range(cell[0], cell[2]) for j in range(cell[1], cell[3])}
        self.words: dict[_Cell, list[Word]] = defaultdict(list)
        self._deal(words)
        self.lines = {cell: lines_of(held) for cell, held in self.words.items()}

    def _corner(self, x: float, y: float) -> tuple[int, int]:
        return bisect_left(self.xs, x), bisect_left(self.ys, y)

    def _column(self, x: float) -> int:
        return bisect_right(self.xs, x) - 1

    def _deal(self, words: Words) -> None:
        """Text that is too long for its cell runs on under the next, and stays its own cell's."""
        last, held = None, None
        for word in sorted(words, key=lambda each: each.order):
            row = bisect_right(self.ys, word.base - word.size * 0.3) - 1
            start = min(word.middle, word.left + word.size / 2)
            cell = self.owners.get((self._column(start), row))
            if last and held and last.spaced and last.base == word.base and 0 <= gap(last, word) < 0.35:
                cell = held
            if cell:
                self.words[cell].append(word)
            last, held = word, cell

    def is_table(self) -> bool:
        """Whether the rules draw a table.

        As against a frame, a chart, or a table that has rules between only some of its columns.
        """
        if min(len({cell[axis] for cell in self.words}) for axis in (0, 1)) < 2:
            return False
        if len(self.words) * 8 < len(set(self.owners.values())):
            return False
        for cell, lines in self.lines.items():
            if any(line[0].table for line in lines):
                return False
            parted = sum(len(phrases_of(line)) > 1 for line in lines)
            if cell[2] - cell[0] == 1 and parted > 2 and parted * 3 > len(lines) * 2:
                return False
            if len(lines) > _TALLEST_CELL and not self._starts(cell[1]):
                return False
        return all(map(self._is_plain, range(len(self.ys) - 1)))

    def _is_plain(self, row: int) -> bool:
        """Whether the rules tell its rows. Where several rows wrap between two rules, they do not."""
        cells = self._own_cells(row)
        if starts := self._starts(row):
            return all(len(lines) <= len(starts) for lines in cells)
        fresh = sum(not line[0].text[0].islower() for line in cells[0]) if cells else 0
        return len(self.ys) > 3 or fresh < 3

    def _band(self, row: int) -> list[_Cell]:
        return list(dict.fromkeys(filter(None, (self.owners.get((i, row)) for i in range(len(self.xs) - 1)))))

    def _own_cells(self, row: int) -> list[list[list[Word]]]:
        """The lines of each filled cell that lies in this row alone."""
        return [self.lines[cell] for cell in self._band(row) if cell in self.lines and cell[3] - cell[1] == 1]

    def _starts(self, row: int) -> list[float]:
        """The baselines at which rows start, where several stand between two rules."""
        cells = self._own_cells(row)
        if len(cells) < 2 or len(cells[0]) < 2:
            return []
        first, *others = cells
        size = first[0][0].size

        def level(lines: Sequence[Words]) -> bool:
            return all(any(abs(line[0].base - each[0].base) < size / 2 for each in first) for line in lines)

        for lines in cells:  # figures do not wrap
            if len(lines) > 1 and all(is_figure(text_of(line)) for line in lines):
                matched = all(len(each) >= len(first) and level(each[:1]) for each in others)
                if matched if lines is first else level(lines):
                    return [line[0].base for line in lines]
        fresh = [line for line in first if not line[0].text[0].islower()]
        alike = all(
            sum(level([line]) and not line[0].text[0].islower() for line in each) >= len(fresh)
            for each in others
        )
        return [line[0].base for line in fresh] if len(self.ys) <= 4 and len(fresh) > 2 and alike else []

    def _texts(self, cell: _Cell, lines: Sequence[Words]) -> list[str]:
        """What a cell shows in each of its columns. A line with a gap at every column's edge is dealt out."""
        first, _, end, _ = cell
        texts: list[list[str]] = [[] for _ in range(first, end)]
        for line in lines:
            columns = [self._column(word.middle) for word in line]
            cuts = [
                gap(a, b) for (a, b), (i, j) in zip(pairwise(line), pairwise(columns), strict=True) if i != j
            ]
            dealt = cuts and min(cuts) > 0.45 and set(columns) == set(range(first, end))
            for column, text in enumerate(texts, first):
                text.append(
                    text_of([w for w, i in zip(line, columns, strict=True) if i == column or not dealt])
                )
        return ["\n".join(text) if at == 0 else repeated("\n".join(text)) for at, text in enumerate(texts)]

    def _rows(self, row: int, spread: bool) -> Iterator[tuple[list[str], bool]]:
        """The rows between two rules, and whether each is bold."""
        band = self._band(row)
        if not any(cell[1] == row and cell in self.lines for cell in band):
            return
        cuts = self._starts(row)[1:]
        for top, bottom in pairwise([float("-inf"), *cuts, float("inf")]):
            texts, bold = [""] * (len(self.xs) - 1), True
            for cell in band:
                lines = self.lines.get(cell, [])
                if cell[3] - cell[1] == 1:
                    lines = [line for line in lines if top <= line[0].base + line[0].size / 2 < bottom]
                texts[cell[0] : cell[2]] = self._texts(cell, lines)
                bold &= all(word.bold for line in lines for word in line if any(map(str.isalnum, word.text)))
            if len(band) == 1 and band[0][2] - band[0][0] == len(texts) and len(set(texts)) <= 2:
                yield texts[:1], bold
            else:
                yield [texts[i] for i in self._kept] if spread else [texts[cell[0]] for cell in band], bold

    @property
    def _kept(self) -> list[int]:
        """The columns, but for the slivers between double rules."""
        return [at for at, (left, right) in enumerate(pairwise(self.xs)) if right - left > _NEAR * 2]

    def take_titles(self) -> None:
        """Rows at the top that cover the whole width are left to be read as text."""
        for row in range(len(self.ys) - 1):
            band = self._band(row)
            if len(band) != 1 or any(len(phrases_of(line)) > 1 for line in self.lines.get(band[0], [])):
                break
            self.words.pop(band[0], None)
            self.lines.pop(band[0], None)

    def table(self) -> Table:
        # In a form most boxes cut across each other's columns, and repeating them would say nothing.
        kept = set(self._kept)
        merged = sum(len(kept.intersection(range(cell[0], cell[2]))) > 1 for cell in self.words)
        spread = merged * 2 < len(self.words)
        rows = [each for row in range(len(self.ys) - 1) for each in self._rows(row, spread)]
        marked = len(list(takewhile(lambda each: each[1], rows)))
        columns = [(self.xs[at], self.xs[at + 1]) for at in self._kept]
        return Table([texts for texts, _ in rows], marked if marked < len(rows) else 0, columns)


def with_ruled_tables(words: Words, rules: Sequence[Drawn]) -> Words:
    """The words, with one in the place of all those of each table."""
    for boxes in sorted(
        _grids(rules), key=lambda each: sum((box[2] - box[0]) * (box[3] - box[1]) for box in each)
    ):
        grid = _Grid(boxes, words)
        grid.take_titles()
        if grid.is_table():
            taken = {word for held in grid.words.values() for word in held}
            top = min(taken, key=lambda word: (word.base, word.order))
            whole = Word("", grid.xs[0], grid.xs[-1], top.base, top.size, order=top.order, table=grid.table())
            words = [*(word for word in words if word not in taken), whole]
    return words
