"""The text of a web page, as a reader sees it."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

from bs4.dammit import EncodingDetector

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.document import Block, flat
from benchmark_tasks.data.readers.documents.hidden import Attributes, Hidden
from benchmark_tasks.data.readers.documents.struck import Struck
from benchmark_tasks.data.readers.documents.table import MOST_COLUMNS, repeated, table_blocks
from benchmark_tasks.data.text import codec

MAX_DEPTH = 5000
_WIDEST_SPAN = 100
# What the HTML standard has these declarations mean. One that could be read as ASCII is not in UTF-16.
_MEANT = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "utf-16": "utf-8"}
_UNSEEN = {"script", "style", "template", "noscript", "svg", "xml", "title"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "hr", "body", "main", "nav"}
_BREAKS |= {"section", "article", "aside", "header", "footer", "figure", "figcaption", "caption", "address"}
_BREAKS |= {"details", "summary", "form", "fieldset", "legend", "option", "center", *_HEADINGS}
# Side by side these are separate words, though only a style sheet puts space between them.
_CONTROLS = {"a", "button", "label"}


def _count(attributes: Attributes, name: str) -> int:
    given = dict(attributes).get(name) or ""
    return int(given) if given.isdecimal() and len(given) < 7 else 1


@dataclass
class _Table:
    """A cell that spans rows or columns is repeated in each, so that every row stands alone."""

    place: int = 0
    marked: int = 0  # the rows at the top that are a header
    in_head: bool = False
    rows: list[list[str]] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    span: tuple[int, int] | None = None
    above: dict[int, tuple[str, int]] = field(default_factory=dict)

    def _fill(self) -> None:
        while (held := self.above.get(len(self.cells))) and held[1] > len(self.rows):
            self.cells.append(held[0])

    def end_cell(self, text: str) -> None:
        rows, columns = self.span or (1, 1)
        for at in range(max(1, min(columns, _WIDEST_SPAN, MOST_COLUMNS - len(self.cells)))):
            self._fill()
            if len(self.cells) < MOST_COLUMNS:
                self.above[len(self.cells)] = (repeated(text), len(self.rows) + rows)
            self.cells.append(repeated(text) if at else text)
        self.span = None

    def end_row(self) -> None:
        if self.cells:
            self._fill()
            if self.marked == len(self.rows) and (self.in_head or set(self.tags[1:] or self.tags) == {"th"}):
                self.marked += 1
            whole = len(self.tags) == 1 and set(self.cells[1:]) <= {repeated(self.cells[0])}
            self.rows.append(self.cells[:1] if whole else self.cells)
        self.cells, self.tags = [], []


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.blocks: list[Block] = []
        self.unseen: list[tuple[str, int]] = []
        self.hidden = Hidden()
        self._struck = Struck()
        self._after_control = self._striking = False
        self._text: list[str] = []
        self._place = self._level = self._verbatim = 0
        self._bullet = ""
        self._lists: list[int | None] = []
        self._table: _Table | None = None

    def _mark_struck(self, struck: bool) -> None:
        if struck != self._striking:
            self._text.append("~~")
            self._striking = struck

    def _taken(self) -> str:
        self._mark_struck(False)
        text, self._text = "".join(self._text), []
        return text

    def _end_block(self) -> None:
        text = self._taken()
        if self._verbatim:
            self.blocks.append(Block(text.strip("\n").rstrip(), self._place, "lines"))
        elif self._level:
            self.blocks.append(Block(flat(text).rstrip("¶# "), self._place, "heading", self._level))
        elif text.strip():
            self.blocks.append(Block(self._bullet + flat(text), self._place))
            self._bullet = ""
        self._place = 0

    def _end_cell(self) -> None:
        if self._table and self._table.span:
            self._table.place = self._table.place or self._place
            self._table.end_cell(flat(self._taken()))
            self._place = 0
        else:
            self._end_block()

    def end_table(self) -> None:
        self._end_cell()
        if table := self._table:
            table.end_row()
            self.blocks += table_blocks(table.rows, table.marked, table.place)
        self._table = None

    def _boundary(self, tag: str) -> None:
        # A table with a heading, code or another table in it only lays the page out.
        if tag in ("table", "pre") or tag in _HEADINGS:
            self.end_table()
        elif tag in ("tr", "td", "th", "thead", "tbody"):
            self._end_cell()
            if tag not in ("td", "th") and self._table:
                self._table.end_row()
        elif tag == "br" or (tag in _BREAKS and self._table and self._table.span):
            self._text.append("\n")
        elif tag in _BREAKS:
            self._end_block()

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag in _UNSEEN:
            self.unseen.append((tag, self.getpos()[0]))
        if self.hidden.depth + len(self.unseen) > MAX_DEPTH:
            raise RecursionError
        is_block = tag in _BREAKS or tag == "table"
        if self.unseen or self.hidden.start(tag, attrs, is_block, self.getpos()[0]):
            return
        self._boundary(tag)
        if self._struck.applies(tag, dict(attrs)):
            self.hidden.strike(tag)
        if tag in _CONTROLS and self._after_control and not self._verbatim:
            self._text.append(" ")
        self._level = _HEADINGS.get(tag, self._level)
        if tag == "pre":
            self._verbatim += 1
        elif tag == "table":
            self._table = _Table()
        elif tag in ("td", "th") and self._table:
            self._table.span = (_count(attrs, "rowspan"), _count(attrs, "colspan"))
            self._table.tags.append(tag)
        elif tag in ("thead", "tbody") and self._table:
            self._table.in_head = tag == "thead"
        elif tag in ("ul", "ol"):
            self._lists.append(_count(attrs, "start") if tag == "ol" else None)
        elif tag == "li":
            number = self._lists[-1] if self._lists else None
            self._bullet = "- " if number is None else f"{number}. "
            if number is not None:
                self._lists[-1] = number + 1
        elif tag == "sup" and self._text and self._text[-1][-1:].isdigit():
            self._text.append("^")  # or a power of ten would read as a number in the hundreds

    def handle_endtag(self, tag: str) -> None:
        if self.unseen:
            if self.unseen[-1][0] == tag:
                self.unseen.pop()
            return
        if self.hidden.end(tag):
            return
        self._boundary(tag)
        self._after_control |= tag in _CONTROLS
        if tag == "thead" and self._table:
            self._table.in_head = False
        self._mark_struck(self._striking and self.hidden.struck)
        if tag in _HEADINGS:
            self._level = 0
        elif tag == "pre":
            self._verbatim = max(self._verbatim - 1, 0)
        elif tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        if tag in ("li", "ul", "ol"):
            self._bullet = ""

    def handle_data(self, data: str) -> None:
        if not self.unseen and not self.hidden:
            self._after_control = False
            if data.strip() and not self._place:
                self._place = self.getpos()[0] + data[: -len(data.lstrip())].count("\n")
            self._mark_struck(self.hidden.struck and (self._striking or bool(data.strip())))
            self._text.append(data)
        elif self.unseen and self.unseen[-1][0] == "style":
            self._struck.read_sheet(data)
        elif len(self.unseen) == 1 and self.unseen[0][0] == "title":
            self.title += data


def declared_charset(head: bytes, path: Path) -> str | None:
    """The encoding that a page's first bytes name, by a byte-order mark or else a declaration."""
    if marked := EncodingDetector.strip_byte_order_mark(head)[1]:
        return marked.removesuffix("le").removesuffix("be")
    name = EncodingDetector.find_declared_encoding(head, is_html=True, search_entire_document=True)
    try:
        return _MEANT.get(codec(name), name) if name else None
    except CtxbenchError:
        raise CtxbenchError(f"{path} declares the unknown charset {name!r}. Correct that name.") from None


def read_html(text: str, path: Path) -> tuple[str, list[Block]]:
    page = _Page()
    try:
        page.feed(text)
        page.close()
    except RecursionError:
        raise CtxbenchError(
            f"{path}, line {page.getpos()[0]}: elements are nested deeper than the limit of {MAX_DEPTH:,}. "
            "Close those that are left open, or save the page again from a browser."
        ) from None
    except (AssertionError, ValueError):  # how the parser refuses a malformed `<![` or `&#`
        raise CtxbenchError(
            f"{path}, line {page.getpos()[0]}: not valid HTML. Mend it or save it again."
        ) from None
    if page.unseen or page.hidden.runaway:
        tag, line = page.unseen[0] if page.unseen else ("nav", page.hidden.runaway)
        raise CtxbenchError(
            f"{path}, line {line}: <{tag}> is never closed, which hides the text after it. "
            f"Close it, or write &lt;{tag}&gt; if it is meant as text."
        )
    page.end_table()
    return flat(page.title), page.blocks
