"""Finds tables among a PDF's lines, by where their text stands. A line that fits no columns is left alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

# In ems: further down than this, a line is not the next row.
_ROW_STEP = 4.5
_ROWS_TO_FIND_COLUMNS = 60
_MARKER = re.compile(r"\W|\(?\w{1,3}[.)]|\[\w+\]")
_NUMBERING = re.compile(r"\d+(?:\.\d+)*|o")

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Piece:
    """Text that was drawn in one go, from `left` on the baseline `height`."""

    text: str
    left: float
    height: float
    size: float
    bold: bool
    fixed_pitch: bool

    @property
    def right(self) -> float:
        return self.left + self.width(self.text.strip())

    def width(self, text: str) -> float:
        """An estimate, as pypdf tells only where text starts."""
        return self.size * (0.6 * len(text) if self.fixed_pitch else sum(map(_ems, text)))


@dataclass(frozen=True)
class Grid:
    """The table that lines `start` up to `end` make."""

    start: int
    end: int
    rows: list[list[str]]
    headed: bool


def _ems(character: str) -> float:
    if character in " .,:;'!|()[]/-fijlrtI":
        return 0.28
    if character >= "\u2e80":
        return 1
    return 0.85 if character in "mwMW%@" else 0.68 if character.isupper() else 0.53


def cells_of(pieces: Sequence[Piece], starts: Sequence[float] = ()) -> list[Piece]:
    """A line, cut at each gap that is too wide for a space, and where a known column starts."""
    groups: list[list[Piece]] = []
    last = None
    for piece in pieces:
        if piece.text.strip():
            if (
                not last
                or piece.left - last.right > piece.size * 0.8 + (last.right - last.left) * 0.1
                or (piece.left > last.left and any(abs(piece.left - start) < 0.1 for start in starts))
            ):
                groups.append([])
            last = piece
        if groups:
            groups[-1].append(piece)
    return [replace(group[0], text=" ".join("".join(p.text for p in group).split())) for group in groups]


def is_row(cells: Sequence[Piece]) -> bool:
    """As against a list's item or a numbered heading, whose mark stands apart too."""
    marked = len(cells) == 2 and (_MARKER.fullmatch(cells[0].text) or _NUMBERING.fullmatch(cells[0].text))
    return len(cells) > 1 and not marked


def _near(above: Piece, below: Piece) -> bool:
    alike = abs(above.size - below.size) <= above.size * 0.2
    return alike and abs(above.height - below.height) <= above.size * _ROW_STEP


def _columns(lines: Sequence[Sequence[Piece]]) -> list[Span]:
    """What the fullest rows cover, which holds however the cells are aligned."""
    run = [lines[0]]
    for above, line in pairwise(lines):
        if len(line) < 2 or not _near(above[0], line[0]):
            break
        run.append(line)
    spans = [(cell.left, cell.right) for cell in max(run, key=len)]
    for line in (line for line in run if len(line) == len(spans)):
        wider = [(min(a, cell.left), max(b, cell.right)) for (a, b), cell in zip(spans, line, strict=True)]
        if all(one[1] < other[0] for one, other in pairwise(wider)):
            spans = wider
    return spans


def _column(cell: Piece, spans: Sequence[Span]) -> int | None:
    right = cell.right - (cell.right - cell.left) * 0.15  # a narrow font ends sooner than estimated
    under = [at for at, (start, end) in enumerate(spans) if cell.left < end and right > start]
    return under[0] if len(under) == 1 else None


def _same_row(row: dict[int, list[Piece]], cell: Piece, column: int, edge: float) -> bool:
    """Cells are drawn from left to right, each with all its lines."""
    if column > max(row):
        return cell.height > min(lines[-1].height for lines in row.values()) - cell.size * 0.8
    if column < max(row):
        return False
    above = row[column][-1]
    reach = above.right - above.left + above.width(f" {cell.text.split()[0]}")
    return above.bold == cell.bold and reach * 1.1 + above.size > edge - above.left


def _grid(
    lines: Sequence[Sequence[Piece]], cells: Sequence[Sequence[Piece]], start: int, page_width: float
) -> Grid | None:
    spans = _columns(cells[start : start + _ROWS_TO_FIND_COLUMNS])
    starts = [left for left, _ in spans]
    edges = [*starts[1:], page_width - starts[0]]
    rows: list[dict[int, list[Piece]]] = []
    last, end, whole = cells[start][0], start, 0
    for at in range(start, len(lines)):
        line = cells_of(lines[at], starts[1:])
        columns = [column for cell in line if (column := _column(cell, spans)) is not None]
        if not line or len(set(columns)) < len(line) or not _near(last, line[0]):
            break
        if not rows or not _same_row(rows[-1], line[0], columns[0], edges[columns[0]]):
            # A row with only a first cell may be the text below the table, unless more rows follow.
            if len(rows) > whole:
                first, final = rows[-1][0][0], rows[-1][0][-1]
                if len(rows) > whole + 1 or first.bold or line[0].bold or final.text.endswith((".", ":")):
                    break
            rows.append({})
        for cell, column in zip(line, columns, strict=True):
            rows[-1].setdefault(column, []).append(cell)
        last = line[-1]
        if max(rows[-1]):
            end, whole = at + 1, len(rows)
    if sum(len(row) > 1 for row in rows[:whole]) < 2:
        return None
    texts = [
        ["\n".join(part.text for part in row.get(column, ())) for column in range(len(spans))]
        for row in rows[:whole]
    ]
    return Grid(start, end, texts, all(cell.bold for cell in cells[start]))


def grids(lines: Sequence[Sequence[Piece]], page_width: float) -> Iterator[Grid]:
    cells = [cells_of(line) for line in lines]
    at = 0
    while at < len(lines):
        if is_row(cells[at]) and (grid := _grid(lines, cells, at, page_width)):
            yield grid
            at = grid.end
        else:
            at += 1
