"""Raised and lowered text: footnote marks, powers and indices. None may become a digit of its neighbour."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from benchmark_tasks.data.readers.documents.pdf.words import WORD_GAP, Word, Words, lines_of

_POWER_OF = re.compile(r"(?:^|[\W\d])(?:[kcdm]?m|ft|s)$|(?:^|[^\d.,$€£])10$")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ème")


def _is_mark(word: Word, host: Word) -> bool:
    rise = (host.base - word.base) / host.size
    gap = max(word.left - host.right, host.left - word.right) / host.size
    if word.size < host.size * 0.87:
        return word.size > host.size * 0.4 and abs(rise) > 0.1 and -0.35 < rise < 0.65 and -0.3 < gap < 0.6
    short = len(word.text) < min(3, len(host.text)) and word.size <= host.size
    return short and 0.2 < rise < 0.6 and abs(gap) < WORD_GAP


def _marks(words: Words) -> Iterator[tuple[Word, Word]]:
    """Each mark, with the word that it follows, or else the one that it comes before."""
    ordered = sorted(words, key=lambda word: word.base)
    bases = [word.base for word in ordered]
    for word in ordered:
        below = ordered[
            bisect_right(bases, word.base + word.size * 0.1) : bisect_right(bases, word.base + word.size)
        ]
        above = ordered[
            bisect_left(bases, word.base - word.size / 2) : bisect_left(bases, word.base - word.size * 0.1)
        ]
        if hosts := [host for host in below + above if _is_mark(word, host)]:
            yield word, min(hosts, key=lambda host: host.left)


def set_marks(words: Words) -> None:
    """Puts marks on their line: as `[2]` where the page has that footnote, and else as `^2`."""
    marks = list(_marks(words))
    notes = {word.text for word, host in marks if word.left < host.left and word.base < host.base}
    smallest = min((host.size for _, host in marks), default=0)
    moved = {word for word, _ in marks}
    starts = (line[0] for line in lines_of(word for word in words if word not in moved) if len(line) > 1)
    notes |= {word.text.rstrip(".)") for word in starts if word.size < smallest}
    for word, host in marks:
        raised, follows = word.base < host.base, word.left > host.left
        if not raised:
            word.text = f"_{word.text}" if follows and host.text[-1].isdigit() else word.text
            word.spaced |= not follows
        elif not follows:
            word.text, word.spaced = f"[{word.text}]" if word.text.isalnum() else word.text, True
        elif word.text in notes and word.text.isalnum() and not _POWER_OF.search(host.text):
            word.text, host.spaced = f"[{word.text}]", True
        elif re.match(r"[-−+(]?\w", word.text) and not _ORDINAL.fullmatch(word.text):
            word.text = f"^{word.text}"
        word.base, word.size, word.bold = host.base, host.size, host.bold
