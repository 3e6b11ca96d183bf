"""What every format is read into: a title, and blocks of text that know their place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

LONGEST_HEADING = 150
PATH_MARK = " > "


@dataclass(frozen=True, slots=True)
class Block:
    """A piece of a document.

    `place` is where it starts. `lines` are cut only between lines, and a `table` opens with its header.
    """

    text: str
    place: int
    kind: Literal["prose", "heading", "lines", "table"] = "prose"
    level: int = 0
    section: tuple[str, ...] = ()


@dataclass(frozen=True)
class Document:
    name: str
    title: str
    unit: Literal["line", "page", "paragraph"]
    blocks: Sequence[Block]
    pictured: Sequence[str] = ()  # the pages with no text to read
    unread: Sequence[str] = ()  # the kinds of content that are not read, such as "charts"
    flowing: bool = False  # whether short paragraphs may share a passage


def flat(text: str) -> str:
    return " ".join(text.split())


def outlined(blocks: Iterable[Block]) -> tuple[str, list[Block]]:
    """The title, if one heading opens the text and stands above all others, and each block in its section."""
    given = [
        replace(block, kind="prose")
        if block.kind == "heading" and len(block.text) > LONGEST_HEADING
        else block
        for block in blocks
        if block.text.strip()
    ]
    title = ""
    if len(given) > 1 and given[0].kind == "heading":
        others = (block.level for block in given[1:] if block.kind == "heading")
        if all(level > given[0].level for level in others):
            title = given.pop(0).text
    above: list[Block] = []
    placed = []
    for block, following in zip(given, [*given[1:], None], strict=False):
        if block.kind == "heading":
            above = [each for each in above if each.level < block.level]
            if following and (following.kind != "heading" or following.level > block.level):
                above.append(block)
                continue
        # A heading with nothing under it would be lost, so it counts as text.
        kind = "prose" if block.kind == "heading" else block.kind
        placed.append(replace(block, kind=kind, section=tuple(each.text for each in above)))
    return title, placed


def _same(one: str, other: str) -> bool:
    return flat(one).casefold() == flat(other).casefold()


def titled(blocks: Iterable[Block], name: str) -> tuple[str, list[Block]]:
    """Finds a document's title.

    As `outlined`, where a banner or a running header may come first. No section repeats the title.
    """
    given = [block for block in blocks if block.text.strip()]
    headings = [at for at, block in enumerate(given) if block.kind == "heading"]
    if headings[:2] == [0, 1] and _same(given[0].text, given[1].text):
        given[:2] = [min(given[:2], key=lambda block: block.level)]
        headings = [at - 1 for at in headings[1:]]
    if headings:
        first, *others = headings
        top, before = given[first], given[:first]
        highest = others and all(given[at].level > top.level for at in others)
        repeats = [block for block in before if _same(block.text, top.text)]
        if (highest or repeats) and sum(len(block.text) for block in before) <= LONGEST_HEADING:
            given[: first + 1] = [top, *(block for block in before if block not in repeats)]
    title, placed = outlined(given)
    title = title or name
    return title, [
        replace(block, section=block.section[1:])
        if block.section and _same(block.section[0], title)
        else block
        for block in placed
    ]
