"""Fits text into a number of tokens, and never cuts without a mark."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

from benchmark_assets.strategies.protocol import Context, line_tokens
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sentences import sentence_spans
from benchmark_tasks.data.tokens import count_tokens

Item = TypeVar("Item")

CUT = " […]"
_PROSE_CHARACTERS = 160
_LONGEST_TOKEN = 16  # in characters, near enough: it only bounds how far a search looks
_LINES = re.compile(r"\n\s*+(?=\S)")


def cost(line: str) -> int:
    return line_tokens(line)


def sentences(text: str) -> list[str]:
    """Splits at the ends of sentences and of lines that are not wrapped. Joined, the parts are the text."""
    starts = [found.end() for found in _LINES.finditer(text) if not text[found.end()].islower()]
    lines = (text[start:end] for start, end in pairwise([0, *starts, len(text)]))
    return [line[start:end] for line in lines if line for start, end in sentence_spans(line)]


def fitting(lines: Iterable[str], limit: int) -> list[str]:
    """The lines up to the first that would pass the limit."""
    kept = []
    for line in lines:
        if (limit := limit - cost(line)) < 0:
            break
        kept.append(line)
    return kept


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
    return Context.of(chain([first], rest), limit, examined)
