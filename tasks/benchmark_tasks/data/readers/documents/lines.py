"""Finds paragraphs, lists and headings in bare lines, as plain text and PDF give them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from benchmark_tasks.data.readers.documents.document import Block, flat
from benchmark_tasks.data.readers.documents.table import Row, table_block
from benchmark_tasks.data.sentences import sentence_spans

WIDEST_WRAP = 200
_NARROWEST_COLUMN = 22
_ITEM = re.compile(r"(?:[-*+•◦▪‣●–]|\(?(?:\d{1,2}|[a-z])[.)]) ")
NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +[^\W\d]")
_ENDS = re.compile(r"""[.!?:…。\uff01\uff1f]["'”’)\]]*$""")
_NO_HEADING = re.compile(r"""[.!?,;:"”—-]$|[\t=|]|: .*\d|[a-z]{3}\. |^(?:\w+ )?(?i:by) """)
_UNFINISHED = re.compile(r"(?:\b(?:a|an|[Tt]he|of|to|in|and|or|as|is|are|with|for|from|by|that)|\w-)$")
_RULE = re.compile(r"={3,}|-{3,}")
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_BROKEN = re.compile(r"([^\W\d_]{1,40})[-\u2010\xad]$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_COUNTED = re.compile(r"\(?(\d{1,2})[.)] ")
# Parts that English joins with a hyphen, and endings that are never a part.
_FIRST_PARTS = {"self", "well", "half", "cross", "non", "quasi", "high", "low", "long", "heavy", "built"}
_LAST_PARTS = {"free", "based", "resistant", "specific", "related", "friendly", "mounted", "operated"}
_ENDING = re.compile(r"ish\w*|less\w*|ness|ing\w?|e[rd]s?|est|ly|way\w?|light\w*|sense|itud\w+|evity")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text.

    `level` is above zero where the source itself marks a heading. `apart` means space above it.
    With `rows`, it stands for a whole table, which may have a `header`.
    """

    text: str
    place: int
    apart: bool = False
    level: int = 0
    no_heading: bool = False
    rows: Sequence[Row] = ()
    header: Row = ()


def _width(lines: Sequence[Line]) -> int:
    """The length at which lines were wrapped, or a length that none reaches."""
    lengths = sorted(len(line.text) for line in lines)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    return width if 30 <= width <= WIDEST_WRAP else 10**9


def _column_widths(lines: Sequence[Line], width: int) -> Iterator[int]:
    """Columns are narrower than the page. The nearest lines that plainly wrap show by how much."""
    for _, group in groupby(lines, lambda line: line.place):
        page = list(group)
        wrapped = [
            at
            for at, (line, following) in enumerate(pairwise(page))
            if len(line.text) >= _NARROWEST_COLUMN
            and following.text[0].islower()
            and not _ENDS.search(line.text[-8:])
            and not (following.apart or line.level or line.rows or _ITEM.match(following.text))
        ]
        pairs = [sorted(len(page[at].text) for at in pair) for pair in pairwise(wrapped)]
        # Wrapped lines are alike in length, as lines of code or verse are not.
        found = [most if most * 0.75 <= least and most < width * 0.7 else width for least, most in pairs]
        for at in range(len(page)):
            nearest = bisect_left(wrapped, at)
            yield min([width, *found[max(min(nearest, len(found)) - 2, 0) : nearest + 1]])


def _lone_numbers(lines: Sequence[Line]) -> set[int]:
    """The lines that open with a number as a list's item does, though no item comes before or after."""
    counted = {at: int(found[1]) for at, line in enumerate(lines) if (found := _COUNTED.match(line.text))}
    seen = {(lines[at].place + turn, number) for at, number in counted.items() for turn in (-1, 0, 1)}
    return {
        at
        for at, number in counted.items()
        if seen.isdisjoint({(lines[at].place, number - 1), (lines[at].place, number + 1)})
    }


def _continues(line: Line, following: Line, width: int, spaced: bool, lone_number: bool) -> bool:
    if following.apart or line.rows or line.level != following.level or "\t" in line.text + following.text:
        return False
    if line.level:
        return not NUMBERED.match(following.text)
    full = len(line.text) + len(following.text.split(maxsplit=1)[0]) >= width * 0.85
    ended = _ENDS.search(line.text[-8:])
    if _ITEM.match(following.text):
        return lone_number and full and not ended
    if following.text[0].islower():
        return full or not ended
    if _UNFINISHED.search(line.text[-8:]) or line.text.endswith(","):
        return True
    # With no blank lines to go by, a short line after a full stop may be a heading.
    return full and (spaced or not ended or not _like_heading(following.text, width))


def _like_heading(text: str, width: int) -> bool:
    start = text[0].isupper() or NUMBERED.match(text)
    short = len(text) <= min(80, width * 0.8) and len(text.split()) <= 10
    return bool(start and short and not _NO_HEADING.search(text) and not _UNFINISHED.search(text))


def _compound_parts(words: Counter[str]) -> set[str]:
    """As `self-` and `-free`: those of English, and those that the document's own compounds have."""
    compounds = [word.split("-") for word in words if "-" in word]
    firsts = _FIRST_PARTS.union(first for first, _ in compounds if len(first) > 3 or words[first] > 1)
    lasts = _LAST_PARTS.union(last for _, last in compounds if len(last) > 3)
    return {f"{first}-" for first in firsts if len(first) > 2} | {f"-{last}" for last in lasts}


def _rejoined(lines: Sequence[Line], words: Counter[str], known_parts: set[str]) -> str:
    """A hyphen at a line's end goes, unless the document's other words show that it belongs."""
    parts = [lines[0].text]
    for line in lines[1:]:
        broken, rest = _BROKEN.search(parts[-1][-41:]), _WORD.match(line.text)
        if broken and rest:
            head, tail = broken[1].casefold(), rest[0].casefold()
            kept, closed = words[f"{head}-{tail}"], words[head + tail]
            # Each half is counted once for this very break.
            compound = kept > closed or (not closed and words[head] > 1 and words[tail] > 1 and len(head) > 3)
            if not closed and min(len(head), len(tail)) > 2 and not _ENDING.fullmatch(tail):
                compound |= f"{head}-" in known_parts or f"-{tail}" in known_parts
            if parts[-1][-1] == "\xad" or (rest[0][0].islower() and "-" not in tail and not compound):
                parts[-1] = parts[-1][:-1]
        elif not re.search(r"\w-$", parts[-1][-2:]):
            parts.append(" ")
        parts.append(line.text)
    return "".join(parts)


def _turned(run: list[Line]) -> list[list[Line]]:
    """A paragraph that goes on overleaf is cut where its sentence ends, so that each part has its page."""
    parts: list[list[Line]] = [[]]
    for line in run:
        if parts[-1] and line.place != parts[-1][0].place:
            if _ENDS.search(parts[-1][-1].text[-8:]):
                parts.append([])
            elif (end := sentence_spans(line.text)[0][1]) < len(line.text):
                parts[-1].append(Line(line.text[:end].rstrip(), line.place))
                parts.append([Line(line.text[end:], line.place)])
                continue
        parts[-1].append(line)
    return parts


def _table(line: Line, words: Counter[str], known_parts: set[str]) -> Block:
    def text(cell: str) -> str:
        return flat(_rejoined([Line(part, line.place) for part in cell.split("\n")], words, known_parts))

    return table_block(list(map(text, line.header)), [list(map(text, row)) for row in line.rows], line.place)


def blocks_of(lines: Sequence[Line], paged: bool = False, guess: bool = True) -> Iterator[Block]:
    """Joins lines into blocks.

    Where the source marks no headings, `guess` takes a short line above prose for one.
    """
    guess_headings = guess and sum(line.level > 0 for line in lines) < 2
    width = _width([line for line in lines if not line.rows])
    spaced = sum(line.apart for line in lines) > len(lines) / 20
    printed = (text for line in lines for row in ([line.text], *line.rows) for text in row)
    words = Counter(word for text in printed for word in _WORD.findall(text.casefold()))
    known_parts = _compound_parts(words) if paged else set()
    widths = list(_column_widths(lines, width)) if paged else [width] * len(lines)
    lone = _lone_numbers(lines) if paged else set()
    runs: list[list[Line]] = []
    for at, line in enumerate(lines):
        if runs and _continues(runs[-1][-1], line, widths[at - 1], spaced, at in lone):
            runs[-1].append(line)
        else:
            runs.append([line])
    runs = [part for run in runs for part in _turned(run)] if paged else runs
    texts = [_rejoined(run, words, known_parts) for run in runs]
    short = [len(run) == 1 and _like_heading(run[0].text, width) for run in runs]
    for at, (run, text) in enumerate(zip(runs, texts, strict=True)):
        if run[0].rows:
            yield _table(run[0], words, known_parts)
            continue
        level = run[0].level
        if guess_headings and short[at] and not level and not run[0].no_heading:
            opens = at == 0 or run[0].apart or _ENDS.search(texts[at - 1][-8:])
            listed = _ITEM.match(text) and any(
                map(_ITEM.match, texts[max(at - 1, 0) : at] + texts[at + 1 : at + 2])
            )
            if opens and not listed and any(_ENDS.search(each[-8:]) for each in texts[at + 1 : at + 3]):
                numbered = NUMBERED.match(text)
                level = 7 + (numbered[1].count(".") if numbered else 0)
        yield Block(flat(text.replace("\t", " | ")), run[0].place, "heading" if level else "prose", level)


def read_plain(text: str, guess: bool = True) -> Iterator[Block]:
    lines: list[Line] = []
    apart = True
    for number, raw in enumerate(text.split("\n"), 1):
        line = "\t".join(map(flat, raw.strip().split("\t")))
        if _RULE.fullmatch(line) and not apart and lines[-1].apart:
            lines[-1] = Line(lines[-1].text, lines[-1].place, True, 1 if "=" in line else 2)
        elif marked := apart and _HASHES.fullmatch(line):
            lines.append(Line(marked[2], number, True, len(marked[1])))
        elif line and not _RULE.fullmatch(line):
            lines.append(Line(line, number, apart))
        apart = not line or bool(_RULE.fullmatch(line))
    return blocks_of(lines, guess=guess)
