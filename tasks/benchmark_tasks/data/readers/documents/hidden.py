"""Which elements of a web page are not its text: hidden ones, deleted ones and menus."""

import re
from collections import Counter

Attributes = list[tuple[str, str | None]]

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "small", "code"}
_CELLS = {"td", "th", "p", "caption"}
# The open elements that a start tag ends, as HTML lets their end tags be left out.
_ENDS = {
    "li": {"li", "p"},
    "option": {"option"},
    "tr": {"tr", *_CELLS},
    **{tag: {"dt", "dd", "p"} for tag in ("dt", "dd")},
    **dict.fromkeys(("td", "th"), _CELLS),
    **{tag: {"thead", "tbody", "colgroup", "tr", *_CELLS} for tag in ("tbody", "tfoot")},
}
_DEEPEST_UNCLOSED = 8
_NOT_DISPLAYED = re.compile(r"(?:^|;)\s*display\s*:\s*none", re.I)


def _hides(tag: str, attributes: Attributes) -> bool:
    given = {name: (value or "").casefold() for name, value in attributes}
    if tag in ("del", "nav") or given.get("role") == "navigation":
        return True
    # A script shows the whole page once it has loaded, and a reader opens tabs and folded sections.
    if tag in ("html", "body") or given.get("role") == "tabpanel" or given.get("hidden") == "until-found":
        return False
    return "hidden" in given or bool(_NOT_DISPLAYED.search(given.get("style", "")))


class Hidden:
    """Follows the open elements. `runaway` is the line of a menu that is not closed, and so takes in text."""

    def __init__(self) -> None:
        self.runaway = 0
        self._open: list[str] = []
        self._counts = Counter[str]()
        self._from: int | None = None
        self._struck_from: int | None = None

    def __bool__(self) -> bool:
        return self._from is not None

    @property
    def depth(self) -> int:
        return len(self._open)

    @property
    def struck(self) -> bool:
        return self._struck_from is not None

    def strike(self, tag: str) -> None:
        """Marks the element that has just started as struck through, until it ends."""
        if not self.struck and tag not in _VOID:
            self._struck_from = len(self._open) - 1

    def _close(self, depth: int) -> None:
        self._counts.subtract(self._open[depth:])
        del self._open[depth:]
        if self._from is not None and self._from >= depth:
            self._from = None
        if self._struck_from is not None and self._struck_from >= depth:
            self._struck_from = None

    def start(self, tag: str, attributes: Attributes, is_block: bool, line: int) -> bool:
        """Whether the tag is hidden."""
        ended = _ENDS.get(tag, {"p"} if is_block else set())
        for depth in range(len(self._open) - 1, max(len(self._open) - _DEEPEST_UNCLOSED, 0) - 1, -1):
            if self._open[depth] in ended:
                self._close(depth)
            elif self._open[depth] not in _INLINE:
                break
        if tag not in _VOID:
            if not self and _hides(tag, attributes):
                self._from = len(self._open)
                self.runaway = self.runaway or (line if tag == "nav" else 0)
            self._open.append(tag)
            self._counts[tag] += 1
        return bool(self)

    def end(self, tag: str) -> bool:
        """Whether the tag is hidden."""
        if not self._counts[tag]:
            return bool(self)
        depth = next(at for at in reversed(range(len(self._open))) if self._open[at] == tag)
        hidden = self._from is not None and depth >= self._from
        if self._from is not None and self._open[self._from] == "nav" and tag not in ("body", "html"):
            self.runaway = 0 if depth <= self._from else self.runaway
        self._close(depth)
        return hidden
