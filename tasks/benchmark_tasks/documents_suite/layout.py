"""What the setting of a PDF's lines says of them: margins, headings, paragraphs and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmark_tasks.documents_suite.grid import Piece, cells_of, grids, is_row
from benchmark_tasks.documents_suite.lines import NUMBERED, Line

UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd]")
_PAGE_NUMBER = re.compile(
    r"\bpage (\d{1,4})(?: ?(?:of|/) ?\d+)?\b|^\W{0,2}(\d{1,4})(?: ?/ ?\d+)?\W{0,2}$", re.I
)
_WARNING = re.compile(
    r"^\W*(?:(?:warning|caution|danger|notice|note|important|attention)(?: ?[:!]| [-–—])"
    r"|(?:do not|don['’]t|never) )",
    re.I,
)

Type = tuple[float, bool]


@dataclass(frozen=True, slots=True)
class Printed:
    """A line of a page. Where it has no `pieces`, nothing is known of how it is set and `size` is zero."""

    text: str
    pieces: Sequence[Piece] = ()
    size: float = 0
    bold: bool = False
    height: float = 0


@dataclass
class Page:
    """`pictured` is the share of the page that pictures cover."""

    width: float
    lines: list[Printed]
    pictured: float = 0
    marks: int = 0


def _margins(page: Page, number: int) -> Iterator[tuple[int, tuple[str, int | None]]]:
    """The first and last lines, if they stand apart: each one's words, and its page number's offset."""
    for at, inner in ((0, 1), (len(page.lines) - 1, -2)) if len(page.lines) > 1 else ():
        line, beside = page.lines[at], page.lines[inner]
        if line.size and beside.size and abs(line.height - beside.height) > line.size * 2:
            found = _PAGE_NUMBER.search(line.text)
            offset = int(found[1] or found[2]) - number if found else None
            yield at, (_PAGE_NUMBER.sub("", line.text), offset)


def _without_margins(pages: Sequence[Page]) -> Iterator[list[Printed]]:
    """Page numbers go. A line that heads or ends most pages is kept once, unless it is a table's header."""
    margins = [dict(_margins(page, number)) for number, page in enumerate(pages, 1)]
    uses = Counter(key for margin in margins for key in set(margin.values()))
    seen = set()
    for page, margin in zip(pages, margins, strict=True):
        dropped = set()
        for at, key in margin.items():
            words, offset = key
            if uses[key] >= (max(3, len(pages) * 0.4) if offset is None else 2):
                top = [line.pieces for line in page.lines[:2]]
                header = at == 0 and offset is None and any(each.headed for each in grids(top, page.width))
                dropped |= {at} if (key in seen or not words) and not header else set()
                seen.add(key)
        yield [line for at, line in enumerate(page.lines) if at not in dropped]


class _Style:
    """How the document sets its body text, and which types stand above that."""

    def __init__(self, pages: Sequence[Page]) -> None:
        usage, steps = Counter[Type](), Counter[int]()
        for page in pages:
            known = [line for line in page.lines if line.size]
            steps.update(round(abs(one.height - other.height)) for one, other in pairwise(known))
            for line in known:
                usage[line.size, line.bold] += len(line.text)
        size, bold = max(usage, key=usage.__getitem__, default=(0, False))
        self.step = max(steps, key=steps.__getitem__, default=0)
        self.large = size * 1.12
        raised = [key for key in usage if key[0] > self.large or (key[0] >= size and key[1] > bold)]
        self.levels = {key: level for level, key in enumerate(sorted(raised, reverse=True), 1)}
        self.has_large_headings = sum(line.size > self.large for page in pages for line in page.lines) > 1

    def apart(self, above: Printed, line: Printed) -> bool:
        usual = max(self.step, line.size * 1.2)
        return bool(above.size and line.size and above.height - line.height > usual * 1.35)

    def level(self, lines: Sequence[Printed], at: int) -> int:
        line = lines[at]
        level = self.levels.get((line.size, line.bold), 0)
        if not level or re.search(r"[.,]$|\t", line.text) or _WARNING.match(line.text):
            return 0
        if line.size > self.large:
            return level
        # Bold alone also marks warnings and tables' headers, so the lines set with this one have a say.
        first = last = at
        while first > max(at - 3, 0) and self._together(lines[first - 1], lines[first]):
            first -= 1
        while last < min(at + 3, len(lines) - 1) and self._together(lines[last], lines[last + 1]):
            last += 1
        if NUMBERED.match(line.text) and not is_row(cells_of(line.pieces)):
            return level
        if lines[last].text.endswith((".", "!")) or any(
            _WARNING.match(each.text) or is_row(cells_of(each.pieces)) for each in lines[first : last + 1]
        ):
            return 0
        if not self.has_large_headings or first == 0 or last == len(lines) - 1:
            return level
        above, below = lines[first - 1], lines[last + 1]
        leads = abs(above.height - lines[first].height) > (lines[last].height - below.height) * 1.15
        return level if leads or above.size > self.large or NUMBERED.match(lines[first].text) else 0

    def _together(self, above: Printed, line: Printed) -> bool:
        return (above.size, above.bold) == (line.size, line.bold) and not self.apart(above, line)


def _legible(text: str) -> str:
    return UNREADABLE.sub(" ", text).strip()


def lines_of(pages: Sequence[Page]) -> Iterator[Line]:
    """A line set larger or bolder than most is a heading, and more space than usual starts a paragraph."""
    style = _Style(pages)
    for number, (page, lines) in enumerate(zip(pages, _without_margins(pages), strict=True), 1):
        body = [line.pieces if line.size <= style.large and "\t" not in line.text else () for line in lines]
        tables = {grid.start: grid for grid in grids(body, page.width)}
        at = 0
        while at < len(lines):
            line = lines[at]
            if grid := tables.get(at):
                rows = tuple(tuple(map(_legible, row)) for row in grid.rows)
                yield Line(line.text, number, True, rows=rows, headed=grid.headed)
            elif text := _legible(line.text):
                apart, level = at > 0 and style.apart(lines[at - 1], line), style.level(lines, at)
                stressed = (line.size, line.bold) in style.levels or bool(_WARNING.match(text))
                yield Line(text, number, apart, level, no_heading=stressed and not level)
            at = grid.end if grid else at + 1
