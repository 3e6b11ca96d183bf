"""Notices a second table's header among the rows of the first, where no empty row stands above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from benchmark_tasks.data.readers.tables.header import Header, Row, sort_of, used_columns
from benchmark_tasks.data.readers.tables.likeness import Make, likeness, make_of, uniformity

_NEAR = 20  # rows on each side
# A cell with digits and no letters, unless it is a year or a season.
_FIGURE = re.compile(r"(?!(1[5-9]|20)\d\d([-–/] ?\d\d(\d\d)?)?$)\W*\d[\W\d]*")
# Shares of the likeness that rows have on their own side. Both were chosen on tuning tables alone.
_ACROSS = 0.55  # above this, the rows on the two sides are of one table
_APART = 0.9  # above this, the row is one of that side's


@dataclass(frozen=True)
class _Seam:
    """A row that could be a header, with the first header and the nearest rows that are no titles."""

    header: Header
    row: Row
    above: Sequence[Row]
    below: Sequence[Row]

    @cached_property
    def named(self) -> dict[int, Make]:
        return {at: make_of(cell) for at, cell in enumerate(self.row.cells) if cell}

    def recurs(self, rows: Sequence[Row]) -> set[int]:
        return {at for at in self.named if any(row.cell(at) == self.row.cells[at] for row in rows)}

    @cached_property
    def kept(self) -> set[int]:
        """The columns in which it has the first header's word, and no row near it does."""
        return _repeated(self.row, self.header) - self.recurs([*self.above, *self.below])

    @cached_property
    def over_figures(self) -> set[int]:
        """The columns of numbers or dates to which it gives a new heading, in words or as a year."""
        found = set()
        for at in self.named.keys() - _repeated(self.row, self.header):
            cell, under = self.row.cells[at], _sorts(self.below, at)
            if not under or (sort := sort_of(cell)) in under:
                continue
            if cell[0].isalpha() if sort == "text" else sort == "year" and cell not in self.header.headings:
                found.add(at)
        return found

    @cached_property
    def renamed(self) -> int:
        """How many different headings it has over figures, if no column of them goes on through it."""
        rest = self.named.keys() - self.over_figures - _repeated(self.row, self.header)
        if any(self.named[at] > Make.WORDS for at in rest):
            return 0
        # Beside other cells, a word in a first column of figures may stand for a rank, as `Ret` does.
        columns = self.over_figures if self.over_figures == self.named.keys() else self.over_figures - {0}
        return len({self.row.cells[at] for at in columns - self.recurs(self.above)})

    def counts_years(self) -> bool:
        """Whether it has three or more years in a run, over figures that are no years."""
        years = [int(cell) for at in sorted(self.over_figures) if (cell := self.row.cells[at]).isdecimal()]
        return len(years) > 2 and {later - earlier for earlier, later in pairwise(years)} in ({1}, {-1})

    def turns_to_figures(self) -> bool:
        """Whether it has only words, some over figures, and a column starts or changes its sort there."""
        if set(self.named.values()) != {Make.WORDS} or len(set(self.row.filled)) < len(self.named):
            return False
        if not self.over_figures or self.recurs([*self.above, *self.below]):
            return False
        first = used_columns(self.above) | {at for at, name in enumerate(self.header.headings) if name}
        return _figures(self.below) - {0} <= self.over_figures and (
            any(at not in first or _makes(self.above, at) == {Make.WORDS} for at in self.over_figures)
            or any(_makes(self.below, at) == {Make.WORDS} for at in _figures(self.above) & self.named.keys())
        )

    def reads_like_headings(self) -> bool:
        """Whether it is mostly words, or new years, or words over digits, as `1st leg` is over `2-1`."""
        makes = list(self.named.values())
        years = {self.row.cells[at] for at, make in self.named.items() if make == Make.FIGURES}
        wordier = [at for at, make in self.named.items() if make < min(_makes(self.below, at), default=0)]
        return len(makes) > 2 and (
            makes.count(Make.WORDS) * 3 > len(makes) * 2
            or (len(years.difference(self.header.headings)) > 2 and not _repeated(self.row, self.header))
            or len(wordier) > 1
        )

    def is_unlike(self, rows: Sequence[Row]) -> bool:
        named = list(self.named)
        return likeness([self.row], rows, named) < _APART * uniformity(rows, named)

    @cached_property
    def starts_unlike_rows(self) -> bool:
        """Whether it reads like headings, and both it and the rows below look unlike those above."""
        named, sides = list(self.named), (self.above, self.below)
        has_holes = len(named) <= named[-1] - named[0] or used_columns(self.below) - {0, *named}
        if len(self.below) < 2 or has_holes:
            return False
        if self.recurs(self.above) or len(self.recurs(self.below)) * 5 > len(named):
            return False
        if not self.reads_like_headings():
            return False
        used = sorted(used_columns([*self.above, self.row, *self.below]))
        within = sum(uniformity(side, used) for side in sides) / 2
        return likeness(*sides, used) < _ACROSS * within and self.is_unlike(self.above)

    def is_header(self) -> bool:
        return len(self.below) > 1 and (
            bool(self.kept and self.renamed)
            or self.counts_years()
            or self.turns_to_figures()
            or (self.starts_unlike_rows and self.is_unlike(self.below))
        )

    def may_be_header(self) -> bool:
        """Whether only its meaning tells: `Hours, Pay` among figures looks like `Unpaid, Late`."""
        among_figures = self.renamed > 1 and self.over_figures - {0} <= _figures(self.above)
        return among_figures or 0 in self.kept or len(self.kept) > 1 or self.starts_unlike_rows


def _makes(rows: Sequence[Row], at: int) -> set[Make]:
    return {make for row in rows if (make := make_of(row.cell(at)))}


def _sorts(rows: Sequence[Row], at: int) -> set[str]:
    """The sorts of a column's numbers and dates. None count if it also has text, or a stray one alone."""
    sorts = []
    for cell in (row.cell(at) for row in rows):
        if make := make_of(cell):
            if make == Make.WORDS or (sort := sort_of(cell)) == "text":
                return set()
            sorts.append(sort)
    return set(sorts) if len(sorts) >= min(len(rows), 2) else set()


def _figures(rows: Sequence[Row]) -> set[int]:
    """The columns that have only numbers or dates."""
    return {at for at in used_columns(rows) if _sorts(rows, at)}


def _repeated(row: Row, header: Header) -> set[int]:
    pairs = enumerate(zip(row.cells, header.headings, strict=False))
    return {at for at, (cell, name) in pairs if cell.lower() == name.lower() and make_of(cell) == Make.WORDS}


def _could_head(row: Row, before: Row, after: Row, header: Header) -> bool:
    """A quick test that few rows of data pass, since a table may have a million."""
    if any(map(_FIGURE.fullmatch, row.cells)) or len(set(filled := row.filled)) * 2 <= max(len(filled), 2):
        return False
    if any(cell and at and not row.cell(at) for at, cell in enumerate(after.cells)):
        return False
    if not all(map(make_of, filled)):
        return False
    own, *others = (list(map(make_of, each.cells)) for each in (row, before, after))
    years_over_figures = own.count(Make.FIGURES) > 2 and any(map(_FIGURE.fullmatch, after.cells))
    return own not in others or years_over_figures or bool(_repeated(row, header))


def _seams(header: Header, rows: Sequence[Row]) -> Iterator[_Seam]:
    for at in range(2, len(rows) - 1):
        if _could_head(rows[at], rows[at - 1], rows[at + 1], header):
            sides = rows[max(at - _NEAR, 0) : at], rows[at + 1 : at + 1 + _NEAR]
            above, below = ([row for row in side if len(set(row.filled)) > 1] for side in sides)
            if _repeated(rows[at], header):  # a third table may follow, headed in the same way
                below = list(takewhile(lambda row: not _repeated(row, header), below))
            if len(above) > 1 and below:
                yield _Seam(header, rows[at], above, below)


def unparted_header(header: Header, rows: Sequence[Row]) -> tuple[Row, bool] | None:
    """The first row that heads another table, else the first that may, and whether it is certain."""
    doubtful = None
    for seam in _seams(header, rows):
        if seam.is_header():
            return seam.row, True
        if not doubtful and seam.may_be_header():
            doubtful = seam.row, False
    return doubtful
