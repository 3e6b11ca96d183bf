"""What was filled in on a page: form fields, and text that was typed on top of it."""

from collections.abc import Iterator
from typing import Any

from pdfminer.pdftypes import resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.page import Page

from benchmark_tasks.data.readers.documents.document import flat
from benchmark_tasks.data.readers.documents.pdf.words import Word, Words

_HIDDEN = 1 << 1 | 1 << 5
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_MOST_PARENTS = 32


def _inherited(field: Any, key: str) -> Any:
    for _ in range(_MOST_PARENTS):
        if not isinstance(field, dict):
            break
        if key in field:
            return resolve1(field[key])
        field = resolve1(field.get("Parent"))
    return None


def _text(value: Any) -> str:
    value = resolve1(value)
    value = value.name if isinstance(value, PSLiteral) else value
    value = value.get_data() if hasattr(value, "get_data") else value
    if isinstance(value, bytes):
        return value[3:].decode(errors="replace") if value.startswith(b"\xef\xbb\xbf") else decode_text(value)
    return "" if value is None else str(value)


def _shown(note: dict[str, Any]) -> str:
    kind = _text(note.get("Subtype"))
    if kind not in ("Widget", "FreeText") or (resolve1(note.get("F")) or 0) & _HIDDEN:
        return ""
    if kind == "FreeText":
        return _text(note.get("Contents"))
    kind, value = _text(_inherited(note, "FT")), _inherited(note, "V")
    if kind == "Sig" or (_inherited(note, "Ff") or 0) & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if kind == "Btn":
        return "[ ]" if _text(note.get("AS", value)) in ("", "Off") else "[x]"
    options = map(resolve1, _inherited(note, "Opt") or ())
    labels = {_text(pair[0]): _text(pair[-1]) for pair in options if isinstance(pair, list) and pair}
    values = map(_text, value if isinstance(value, list) else [value])
    return ", ".join(labels.get(each, each) for each in values)


def _box(page: Page, note: dict[str, Any]) -> tuple[float, float, float, float]:
    """Its left, top, right and bottom, turned with the page as the page's text is."""
    x0, y0, x1, y1 = (float(resolve1(each)) for each in resolve1(note["Rect"]))
    left, low, right, high = page.page_obj.mediabox
    turned = [
        {90: (y - low, x - left), 180: (right - x, y - low), 270: (high - y, right - x)}.get(
            page.rotation, (x - left, high - y)
        )
        for x, y in ((x0, y0), (x1, y1))
    ]
    xs, ys = (sorted(point[axis] + page.mediabox[axis] for point in turned) for axis in (0, 1))
    return xs[0], ys[0], xs[1], ys[1]


def filled_in(page: Page, printed: Words) -> Iterator[Word]:
    """Reads a form's fields. Each value as one word, on the line of the nearest label beside it."""
    for note in map(resolve1, resolve1(page.page_obj.annots) or ()):
        if not (isinstance(note, dict) and "Rect" in note and (text := flat(_shown(note)))):
            continue
        left, top, right, bottom = _box(page, note)
        beside = [word for word in printed if top < word.base - word.size * 0.3 < bottom]
        label = min(
            beside or printed,
            key=lambda word: max(left - word.right, word.left - right, 0) + abs(word.base - top),
            default=Word("", 0, 0, 0, 10),
        )
        base = label.base if beside else min(top + label.size, bottom)
        end = min(right, left + len(text) * label.size / 2)
        if label.base == base and label.left < left:
            label.spaced = True
        yield Word(text, left, end, base, label.size, order=label.order, spaced=True)
