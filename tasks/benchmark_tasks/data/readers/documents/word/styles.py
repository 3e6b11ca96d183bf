"""What a Word document's styles and numbering say of a paragraph: its heading level and its list label."""

import re
from collections.abc import Iterator
from typing import Any

Element = Any  # lxml has no types

_MOST_BASES = 20
_ROMAN = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i"


def name_of(element: Element) -> str:
    """Its tag, with no namespace, since Word's strict format has others."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def child(element: Element, *names: str) -> Element:
    for name in names:
        element = None if element is None else next(element.iterchildren(f"{{*}}{name}"), None)
    return element


def children(element: Element, name: str) -> list[Element]:
    return [] if element is None else list(element.iterchildren(f"{{*}}{name}"))


def value(element: Element, name: str = "val") -> str:
    given = () if element is None else element.attrib.items()
    return next((str(text) for key, text in given if key.rpartition("}")[2] == name), "")


def number(element: Element, default: int = 0, name: str = "val") -> int:
    text = value(element, name)
    return int(text) if text.isdecimal() and len(text) < 9 else default


def is_on(element: Element) -> bool:
    return element is not None and value(element) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {value(style, "styleId"): style for style in children(root, "style")}

    def _chain(self, key: str) -> Iterator[Element]:
        for _ in range(_MOST_BASES):
            if (style := self._styles.get(key)) is None:
                return
            yield style
            key = value(child(style, "basedOn"))

    def setting(self, properties: Element, *names: str) -> Element:
        """A paragraph's or a run's own setting, or else that of its style."""
        if properties is None:
            return None
        kind = name_of(properties)
        styled = (child(style, kind) for style in self._chain(value(child(properties, f"{kind[0]}Style"))))
        return next(
            (found for each in (properties, *styled) if (found := child(each, *names)) is not None), None
        )

    def level(self, properties: Element) -> int | None:
        """Zero for the title. Built-in styles have English names in the file, whatever Word shows."""
        if (outline := self.setting(properties, "outlineLvl")) is not None:
            return number(outline) + 1 if number(outline) < 9 else None
        key = value(child(properties, "pStyle"))
        name = value(child(self._styles.get(key), "name")) or key
        found = re.fullmatch(r"title|heading ?([1-9])", name, re.I)
        return int(found[1] or 0) if found else None


def spelled(count: int, form: str) -> str:
    text = f"{count:02}" if form == "decimalZero" else str(count)
    if form.endswith("Letter") and 0 < count < 800:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form.endswith("Roman") and 0 < count < 4000:
        text = ""
        for worth, letters in zip(_ROMAN[0], _ROMAN[1].split(), strict=True):
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text


class Numbering:
    """Counts list items as Word does, since the file holds no numbers and its text may refer to them."""

    def __init__(self, root: Element) -> None:
        self._kinds = {value(each, "abstractNumId"): each for each in children(root, "abstractNum")}
        self._lists = {value(each, "numId"): each for each in children(root, "num")}
        self._linked = {value(child(each, "styleLink")): key for key, each in self._kinds.items()}
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, key: str, depth: int | None, style: str) -> str:
        """That of the list's next item, indented by its depth."""
        if (listed := self._lists.get(key)) is None:
            return ""
        kind = value(child(listed, "abstractNumId"))
        if link := value(child(self._kinds.get(kind), "numStyleLink")):
            kind = self._linked.get(link, kind)
        levels = {number(each, name="ilvl"): each for each in children(self._kinds.get(kind), "lvl")}
        overrides = {number(each, name="ilvl"): each for each in children(listed, "lvlOverride")}
        levels |= {at: own for at, each in overrides.items() if (own := child(each, "lvl")) is not None}
        if depth is None:
            depth = next(
                (at for at, each in levels.items() if style and value(child(each, "pStyle")) == style), 0
            )
        starts = {at: number(child(each, "start"), 1) for at, each in levels.items()}
        counts = {at: count for at, count in self._counts.get(kind, {}).items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else starts.get(depth, 1)
        if (key, depth) not in self._begun:
            counts[depth] = number(child(overrides.get(depth), "startOverride"), counts[depth])
            self._begun.add((key, depth))
        self._counts[kind] = counts

        def part(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            form = "" if is_on(child(levels.get(depth), "isLgl")) else value(child(levels.get(at), "numFmt"))
            return spelled(counts.get(at, starts.get(at, 1)), form)

        bullet = value(child(levels.get(depth), "numFmt")) == "bullet"
        label = "-" if bullet else re.sub(r"%(\d)", part, value(child(levels.get(depth), "lvlText"))[:100])
        return f"{'  ' * min(depth, 8)}{label} " if label else ""
