"""The text within a Word paragraph, with tracked changes taken as accepted."""

import re
from dataclasses import dataclass, field

from benchmark_tasks.data.readers.documents.word.styles import (
    Element,
    Styles,
    child,
    children,
    is_on,
    name_of,
    number,
    spelled,
    value,
)

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, a field's code, the older copy of a drawing, and a reading aid above its word.
_NOT_TEXT = {"pPr", "rPr", "sdtPr", "instrText", "Fallback", "rt"}
_NOT_READ = {"chart": "charts", "relIds": "SmartArt", "OLEObject": "embedded objects"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
# How the parts of an equation are written on one line.
_MATHS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})"}
_SYMBOLS = {
    "Symbol": dict(
        zip("abdmpDW\xa3\xb3\xb0\xb1\xb4\xb9\xbb\xae\xb7-", "\u03b1βδμπΔΩ≤≥°±\xd7≠≈→•−", strict=True)
    ),
    "Wingdings": dict(zip("\xfc\xfb\xfe\xfd\xa8o\xe0\xe8", "✓✗☑☒☐☐→→", strict=True)),
}


@dataclass
class Runs:
    """Gathers what a paragraph points to in `attached`, each with its label, and names what is `unread`."""

    styles: Styles
    notes: dict[tuple[str, str], Element]
    attached: list[tuple[str, Element]] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    _labels: dict[tuple[str, str], str] = field(default_factory=dict)
    _counts: dict[str, int] = field(default_factory=dict)

    def text(self, element: Element) -> str:
        return "".join([self._of(each) for each in element])

    def _of(self, element: Element) -> str:
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name == "r":
            return self._run(element)
        if name in _NOT_TEXT or name in _CHARACTERS:
            return _CHARACTERS.get(name, "")
        if name in _NOTES:
            return self._note(_NOTES[name], value(element, "id"))
        if name in ("del", "moveFrom"):
            self.unread |= {"tracked deletions"} if name == "del" and len(element) else set()
        elif name in _NOT_READ:
            self.unread.add(_NOT_READ[name])
        elif name == "txbxContent":
            self.attached.append(("", element))
        elif name in ("blip", "imagedata"):
            self.unread.add("pictures")
        elif name == "docPr":
            return f" [Picture: {described}] " if (described := value(element, "descr").strip()) else ""
        elif name == "sym":
            known = _SYMBOLS.get(value(element, "font"), {}).get(chr(int(value(element, "char"), 16) & 0xFF))
            self.unread |= set() if known else {"symbols of picture fonts"}
            return known or "\ufffd"
        elif name == "checkBox":
            ticked = child(element, "checked")
            return "[x] " if is_on(child(element, "default") if ticked is None else ticked) else "[ ] "
        elif name == "ddList":
            return "".join(map(value, children(element, "listEntry")[number(child(element, "result")) :][:1]))
        elif name == "d":
            ends = [child(element, "dPr", end) for end in ("begChr", "endChr")]
            opening, closing = (
                usual if end is None else value(end) for end, usual in zip(ends, "()", strict=True)
            )
            return opening + ", ".join(map(self.text, children(element, "e"))) + closing
        elif name == "naryPr":
            return value(child(element, "chr")) or "∫"
        elif text := self.text(element):
            return _MATHS.get(name, "{}").format(text)
        return ""

    def _run(self, run: Element) -> str:
        settings = child(run, "rPr")
        if settings is None:
            return self.text(run)
        if is_on(self.styles.setting(settings, "vanish")):
            self.unread |= {"hidden text"} if child(run, "t") is not None else set()
            return ""
        text = self.text(run)
        if text.strip() and any(is_on(self.styles.setting(settings, name)) for name in ("strike", "dstrike")):
            return f"~~{text}~~"
        raised = value(self.styles.setting(settings, "vertAlign")) == "superscript"
        return f"\0{text}\1" if raised and re.match(r"[-−+]?\d", text) else text

    def _note(self, kind: str, key: str) -> str:
        if (note := self.notes.get((kind, key))) is None:
            return ""
        if (kind, key) not in self._labels:
            count = self._counts[kind] = self._counts.get(kind, 0) + 1
            mark = f"[{spelled(count, 'lowerRoman' if kind == 'endnote' else '')}]"
            self._labels[kind, key] = "" if kind == "comment" else f" {mark}"
            author = f"Comment by {value(note, 'author') or 'a reader'}:"
            self.attached.append((author if kind == "comment" else mark, note))
        return self._labels[kind, key]

    def paragraph(self, element: Element) -> str:
        """Word cuts text into runs anywhere, so marks that meet are joined."""
        text = self.text(element).replace("\1\0", "").replace("~~~~", "")
        return text.replace("\0", "^").replace("\1", "")
