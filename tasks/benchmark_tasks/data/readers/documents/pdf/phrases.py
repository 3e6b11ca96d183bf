"""Cuts a line at the gaps that are too wide for spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from benchmark_tasks.data.readers.documents.pdf.words import Span, Word, Words
from benchmark_tasks.data.readers.documents.table import is_figure

CELL_GAP = 0.75
_WIDEST_SPACE = 2.5
_MARKER = re.compile(r"[^\w$€£¥#%]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})[.)]|\[.{1,4}\]")
_CURRENCIES = set("$€£¥")


def span_of(words: Words) -> Span:
    return words[0].left, max(word.right for word in words)


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def gap(word: Word, following: Word) -> float:
    return (following.left - word.right) / max(word.size, following.size)


def without_leaders(line: Words) -> Iterator[Word]:
    """Dots that lead the eye across the page are a gap."""
    for dotted, group in groupby(line, lambda word: bool(word.text) and not word.text.strip(".…·")):
        run = list(group)
        if dotted and sum(len(word.text) for word in run) > 4:
            continue
        for word in run:
            if dots := re.search(r"(?<!\.)\.{5,}", word.text):
                head, tail, end = word.text[: dots.start()], word.text[dots.end() :], word.right
                parts = (
                    (head, word.left, word.left + len(head) * word.size * 0.45),
                    (tail, end - len(tail) * word.size * 0.5, end),
                )
                yield from (
                    Word(*part, word.base, word.size, word.bold, word.order) for part in parts if part[0]
                )
            else:
                yield word


def _is_stretched(line: Words, gaps: Sequence[float], at: int) -> bool:
    """Whether a wide gap is a space of justified prose, where all are alike but those after a stop."""
    near = line[max(at - 1, 0) : at + 3]
    if gaps[at] > _WIDEST_SPACE or sum(word.text.islower() for word in near) * 2 < len(near):
        return False
    beside = [gaps[other] for other in (at - 1, at + 1) if 0 <= other < len(gaps)]
    if line[at].text.endswith(tuple(".,;:!?")) and gaps[at] < min(beside, default=0) * 3:
        return True
    return not beside or any(abs(gaps[at] - other) < 0.03 for other in beside)


def phrases_of(line: Words) -> list[list[Word]]:
    """Groups words into phrases. A list's marker stays with its item, and a currency sign with its amount."""
    gaps = [gap(*pair) for pair in pairwise(line)]
    draws_spaces = sum(word.spaced for word in line) > 1
    phrases = [[line[0]]]
    for at, (word, following) in enumerate(pairwise(line)):
        # In a font of fixed pitch a space is as wide as a digit.
        pitch = (word.right - word.left) / max(len(word.text), 1) / word.size
        figures = is_figure(word.text) and is_figure(following.text) and abs(gaps[at] - pitch) > 0.01
        jumps = draws_spaces and not word.spaced
        cut = gaps[at] > (0.5 if figures or jumps else CELL_GAP) and (
            jumps or not _is_stretched(line, gaps, at)
        )
        marker = not at and _MARKER.fullmatch(word.text) and gaps[at] < 4
        sign = word.text in _CURRENCIES and len(phrases[-1]) == 1 and is_figure(following.text)
        if cut and not (marker or sign):
            phrases.append([])
        phrases[-1].append(following)
    return phrases
