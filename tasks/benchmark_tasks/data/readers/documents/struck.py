"""Which elements of a web page are struck through: by their tag, their style or their class."""

import re

_LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;:]*line-through", re.I)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_CLASS = re.compile(r"(\w*)\.([\w-]+)")


class Struck:
    """Knows the rules of the page's own style sheets that name one class, as Google Docs writes them."""

    def __init__(self) -> None:
        # Tailwind's and Bootstrap's classes, whose sheets are linked.
        self._classes = {("", "line-through"), ("", "text-decoration-line-through")}

    def read_sheet(self, sheet: str) -> None:
        depth = 0
        for rule in _COMMENT.sub("", sheet).split("}"):
            *before, declarations = rule.split("{")
            # A rule within another, such as `@media print`, may not apply.
            if not depth and len(before) == 1 and _LINE_THROUGH.search(declarations):
                selectors = (each.strip() for each in before[0].rpartition(";")[2].split(","))
                self._classes |= {
                    (each[1].lower(), each[2]) for each in map(_CLASS.fullmatch, selectors) if each
                }
            depth = max(depth + len(before) - 1, 0)

    def applies(self, tag: str, attributes: dict[str, str | None]) -> bool:
        if tag in ("s", "strike") or _LINE_THROUGH.search(attributes.get("style") or ""):
            return True
        names = (attributes.get("class") or "").split()
        return any((each, name) in self._classes for name in names for each in ("", tag))
