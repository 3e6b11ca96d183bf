"""What the setting of a PDF's lines says of them: margins, headings, paragraphs, and tables that go on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from benchmark_tasks.data.readers.documents.lines import NUMBERED, Line
from benchmark_tasks.data.readers.documents.pdf.phrases import gap, overlaps, phrases_of, span_of
from benchmark_tasks.data.readers.documents.pdf.unruled import is_row
from benchmark_tasks.data.readers.documents.pdf.words import Span, Table, Words, text_of
from benchmark_tasks.data.readers.documents.table import Row, is_figure, with_one_header

UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_PAGE_NUMBER = re.compile(
    r"\bpage (\d{1,4})(?: ?(?:of|/) ?\d+)?\b|^\W{0,2}(\d{1,4})(?: ?/ ?\d+)?\W{0,2}$"
    r"|^(\d{1,4})\t|\t(\d{1,4})$",
    re.I,
)
_NOTE = re.compile(r"\[\w{1,3}\] ")
_WARNING = re.compile(
    r"^\W*(?:(?:warning|caution|danger|notice|note|important|attention)(?: ?[:!]| [-–—])"
    r"|(?:do not|don['’]t|never) )",
    re.I,
)

Type = tuple[float, bool]


@dataclass(frozen=True, slots=True)
class Printed:
    """A line of a page, or a whole table. A tab in its text stands for a wide gap."""

    text: str
    size: float
    bold: bool
    left: float
    height: float
    table: Table | None
    spans: Sequence[Span]  # of its phrases


@dataclass
class Page:
    """One page of a PDF.

    `pictured` is the share of the page that pictures cover, and `marks` the points of its curves.
    """

    lines: list[Printed]
    pictured: float
    marks: int
    text: str = ""


def printed(line: Words) -> Printed:
    phrases = phrases_of(line)
    text = text_of(phrases[0])
    for before, phrase in pairwise(phrases):
        figures = is_figure(before[-1].text) and is_figure(phrase[0].text)
        apart = is_row(phrases) and (gap(before[-1], phrase[0]) > 1.5 or figures) and not text.endswith(":")
        text += ("\t" if apart else " ") + text_of(phrase)
    inked = [word for word in line if any(map(str.isalnum, word.text))] or line
    size = min(word.size for word in inked)
    bold, spans = all(word.bold for word in inked), list(map(span_of, phrases))
    return Printed(text, size, bold, line[0].left, -inked[0].base, line[0].table, spans)


def _margins(page: Page, number: int) -> Iterator[tuple[int, tuple[str, int | None]]]:
    """The first and last lines, if they stand apart: each one's words, and its page number's offset."""
    for at, inner in ((0, 1), (len(page.lines) - 1, -2)) if len(page.lines) > 1 else ():
        line, beside = page.lines[at], page.lines[inner]
        if not line.table and abs(line.height - beside.height) > line.size * 2:
            found = _PAGE_NUMBER.search(line.text)
            offset = int(found[found.lastindex or 0]) - number if found else None
            yield at, (_PAGE_NUMBER.sub("", line.text), offset)


def _without_margins(pages: Sequence[Page]) -> Iterator[list[Printed]]:
    """Page numbers go. A line that heads or ends most pages is kept once."""
    margins = [dict(_margins(page, number)) for number, page in enumerate(pages, 1)]
    uses = Counter(key for margin in margins for key in set(margin.values()))
    seen = set()
    for page, margin in zip(pages, margins, strict=True):
        dropped = set()
        for at, key in margin.items():
            words, offset = key
            if uses[key] >= (max(3, len(pages) * 0.4) if offset is None else 2):
                dropped |= {at} if key in seen or not words else set()
                seen.add(key)
        yield [line for at, line in enumerate(page.lines) if at not in dropped]


class _Style:
    """How the document sets its body text, and which types stand above that."""

    def __init__(self, pages: Sequence[Page]) -> None:
        usage, steps = Counter[Type](), Counter[int]()
        for page in pages:
            known = [line for line in page.lines if not line.table]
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
        return above.height - line.height > usual * 1.35

    def opens(self, lines: Sequence[Printed], at: int) -> bool:
        """Whether a paragraph starts here: after a space, with an indent, or in another size of type."""
        above, line, below = lines[at - 1], lines[at], lines[min(at + 1, len(lines) - 1)]
        indent = min(line.left - above.left, line.left - below.left) / line.size
        indented = 0.8 < indent < 4 and above.text.endswith((".", "!", "?"))
        note = bool(_NOTE.match(line.text)) and above.text.endswith((".", "!", "?"))
        return self.apart(above, line) or indented or note or abs(line.size - above.size) > line.size * 0.15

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
        if NUMBERED.match(line.text):
            return level
        if lines[last].text.endswith((".", "!")) or any(
            _WARNING.match(each.text) or "\t" in each.text for each in lines[first : last + 1]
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


def _goes_on(before: Table, table: Table) -> bool:
    """Whether a table at the top of a page has the columns of the one that ended the page before."""
    alike = len(before.columns) == len(table.columns) and all(map(overlaps, before.columns, table.columns))
    return alike and not table.marked


def _is_only_margin(lines: Sequence[Printed], style: _Style) -> bool:
    return len(lines) < 2 and not any(each.table or (each.size, each.bold) in style.levels for each in lines)


def styled_lines(pages: Sequence[Page]) -> Iterator[Line]:
    """Marks headings and paragraphs.

    A line set larger or bolder than most is a heading, and more space than usual starts a paragraph.
    """
    style = _Style(pages)
    open_table: tuple[int, Table, Row] | None = None
    for number, lines in enumerate(_without_margins(pages), 1):
        for at, line in enumerate(lines):
            table = line.table
            if not (table or at) and open_table and open_table[0] == number - 1:
                last_row = Table([line.text.split("\t")], 0, list(line.spans))
                whole = len(last_row.rows[0]) == len(line.spans) > 1 and line.size <= style.large
                table = last_row if whole and _goes_on(open_table[1], last_row) else None
            if table:
                rows: Sequence[Row] = [row for each in table.rows if any(row := list(map(_legible, each)))]
                header, body = with_one_header(rows, table.marked)
                if open_table and open_table[0] == number - 1 and _goes_on(open_table[1], table):
                    captioned = at and re.match(r"\w+\.? \d", lines[0].text) and "cont" not in lines[0].text
                    # A header that is repeated overleaf has some of the same headings at least.
                    repeats = sum(a == b != "" for a, b in zip(header, open_table[2], strict=False))
                    if _is_only_margin(lines[:at], style) and not captioned and not repeats:
                        header, body = open_table[2], rows
                open_table = (number, table, header) if _is_only_margin(lines[at + 1 :], style) else None
                if rows:
                    yield Line("|", number, True, rows=body, header=header)
            elif text := _legible(line.text):
                apart, level = at > 0 and style.opens(lines, at), style.level(lines, at)
                stressed = (line.size, line.bold) in style.levels or bool(_WARNING.match(text))
                yield Line(text, number, apart, level, no_heading=stressed and not level)
