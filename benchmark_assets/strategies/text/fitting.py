"""Fits text into a number of tokens, and never cuts without a mark."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from benchmark_assets.strategies.protocol import Context, line_tokens
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.tokens import count_tokens

Item = TypeVar("Item")

CUT = " […]"
_PROSE_CHARACTERS = 160
_LONGEST_TOKEN = 16  # in characters, near enough: it only bounds how far a search looks
_ENDS = re.compile(r"[.!?][\"'”’)\]]*\s+|[。\uff01\uff1f]|\n\s*")
_SHORTENED = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|No|Fig|Eq|vs|al|approx|e\.g|i\.e)|^\s*\d+)\.[ \t]+$"
)


def cost(line: str) -> int:
    return line_tokens(line)


def sentences(text: str) -> list[str]:
    """Each keeps the space after it, so that together they are the text. A wrapped line is no ending."""
    found, start = [], 0
    for end in _ENDS.finditer(text):
        wrapped = text[end.end() : end.end() + 1].islower()
        if not wrapped and not _SHORTENED.search(text[max(start, end.end() - 12) : end.end()]):
            found.append(text[start : end.end()])
            start = end.end()
    return [*found, text[start:]] if text[start:] else found


def head(text: str, limit: int) -> str:
    """The longest start that fits, ended at a sentence or a word where that loses under half of it."""
    low, high = 0, min(len(text), max(limit, 0) * _LONGEST_TOKEN)
    if high == len(text) and count_tokens(text) <= limit:
        return text
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if count_tokens(text[:middle]) <= limit else (low, middle - 1)
    start = text[:low]
    for shorter in ("".join(sentences(start)[:-1]), start[: start.rfind(" ") + 1]):
        if len(shorter) > low / 2 and count_tokens(shorter) <= limit:
            return shorter
    return start


def clip(text: str, limit: int, mark: str = CUT) -> str:
    """The text if it fits, else its start and the mark, else nothing."""
    if count_tokens(text) <= limit:
        return text
    start = head(text, limit - count_tokens(mark) - 1).rstrip()
    return start + mark if start else ""


def pieces(text: str, limit: int) -> Iterator[str]:
    while text:
        yield (piece := head(text, limit) or text[0])
        text = text[len(piece) :]


def batches(items: Iterable[Item], size: Callable[[Item], int], room: int) -> Iterator[list[Item]]:
    batch: list[Item] = []
    spent = 0
    for item in items:
        if spent + (more := size(item)) > room and batch:
            yield batch
            batch, spent = [], 0
        batch.append(item)
        spent += more
    if batch:
        yield batch


def prose_fields(record: Record) -> list[str]:
    if record.shown:
        return []
    return [
        key
        for key, value in record.fields.items()
        if " " in value and (key == "text" or len(value) > _PROSE_CHARACTERS)
    ]


def filled(records: Iterable[Record], limit: int, examined: int) -> Context:
    """As `Context.of`, but prose that is too long to come whole gives its start, and is not counted."""
    rest = iter(records)
    if (first := next(rest, None)) is None:
        return Context("", examined=examined)
    if cost(first.text) > limit and (first.shown or prose_fields(first)):
        return Context(clip(first.text, limit), examined=examined)
    return Context.of((record for part in ([first], rest) for record in part), limit, examined)
