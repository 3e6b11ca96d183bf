"""The text of a web page, as a reader sees it."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

from benchmark_tasks.documents_suite.document import Block, flat
from benchmark_tasks.documents_suite.hidden import Attributes, Hidden
from benchmark_tasks.errors import CtxbenchError

MOST_COLUMNS = 100
_UNSEEN = {"script", "style", "template", "noscript", "svg", "xml", "title"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKS = {"p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "hr", "body", "main", "nav"}
_BREAKS |= {"section", "article", "aside", "header", "footer", "figure", "figcaption", "caption", "address"}
_BREAKS |= {"details", "summary", "form", "fieldset", "legend", "option", "center", *_HEADINGS}
# Side by side these are separate words, though only a style sheet puts space between them.
_CONTROLS = {"a", "button", "label"}
_STRUCK = {"s", "strike"}


def _count(attributes: Attributes, name: str) -> int:
    given = dict(attributes).get(name) or ""
    return int(given) if given.isdecimal() and len(given) < 7 else 1


@dataclass
class _Table:
    """A cell that spans rows or columns is repeated in each, so that every row stands alone."""

    place: int = 0
    headed: bool = True
    rows: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    span: tuple[int, int] | None = None
    above: dict[int, tuple[str, int]] = field(default_factory=dict)

    def _fill(self) -> None:
        while (held := self.above.get(len(self.cells))) and held[1] > len(self.rows):
            self.cells.append(held[0])

    def end_cell(self, text: str) -> None:
        rows, columns = self.span or (1, 1)
        for at in range(max(1, min(columns, MOST_COLUMNS))):
            self._fill()
            self.above[len(self.cells)] = (text[:200], len(self.rows) + rows)
            self.cells.append(text if at == 0 or len(text) < 40 else "")
        self.span = None

    def end_row(self) -> None:
        if self.cells:
            self._fill()
            self.rows.append(" | ".join(self.cells) if len(set(self.cells)) > 1 else self.cells[0])
        self.cells = []


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.blocks: list[Block] = []
        self.unseen: list[tuple[str, int]] = []
        self.hidden = Hidden()
        self._after_control = False
        self._text: list[str] = []
        self._place = self._level = self._verbatim = 0
        self._bullet = ""
        self._lists: list[int | None] = []
        self._table: _Table | None = None

    def _taken(self) -> str:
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
            text = "\n".join(filter(None, table.rows))
            self.blocks.append(Block(text, table.place, "table" if table.headed else "lines"))
        self._table = None

    def _boundary(self, tag: str) -> None:
        # A table with a heading, code or another table in it only lays the page out.
        if tag in ("table", "pre") or tag in _HEADINGS:
            self.end_table()
        elif tag in ("tr", "td", "th"):
            self._end_cell()
            if tag == "tr" and self._table:
                self._table.end_row()
        elif tag == "br" or (tag in _BREAKS and self._table and self._table.span):
            self._text.append("\n")
        elif tag in _BREAKS:
            self._end_block()

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag in _UNSEEN:
            self.unseen.append((tag, self.getpos()[0]))
        is_block = tag in _BREAKS or tag == "table"
        if self.unseen or self.hidden.start(tag, attrs, is_block, self.getpos()[0]):
            return
        self._boundary(tag)
        if tag in _STRUCK:
            self._text.append("~~")
        elif tag in _CONTROLS and self._after_control and not self._verbatim:
            self._text.append(" ")
        self._level = _HEADINGS.get(tag, self._level)
        if tag == "pre":
            self._verbatim += 1
        elif tag == "table":
            self._table = _Table()
        elif tag in ("td", "th") and self._table:
            self._table.span = (_count(attrs, "rowspan"), _count(attrs, "colspan"))
            self._table.headed &= tag == "th" or bool(self._table.rows) or not self._table.cells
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
        if tag in _STRUCK:
            self._text.append("~~")
        elif tag in _HEADINGS:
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
            self._text.append(data)
        elif len(self.unseen) == 1 and self.unseen[0][0] == "title":
            self.title += data


def read_html(text: str, path: Path) -> tuple[str, list[Block]]:
    page = _Page()
    try:
        page.feed(text)
        page.close()
    except AssertionError:  # how the parser refuses a malformed `<![`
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
