"""Finds paragraphs, lists and headings in bare lines, as plain text and PDF give them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmark_tasks.documents_suite.document import Block, flat
from benchmark_tasks.documents_suite.sentences import sentence_spans

WIDEST_WRAP = 200
_ITEM = re.compile(r"(?:[-*+•◦▪‣●–]|\(?(?:\d{1,2}|[a-z])[.)]) ")
_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? +[^\W\d]")
_ENDS = re.compile(r"""[.!?:…。\uff01\uff1f]["'”’)\]]*$""")
_NO_HEADING = re.compile(r"""[.!?,;:"”—-]$|[\t=|]|: .*\d|[a-z]{3}\. |^(?:\w+ )?(?i:by) """)
_UNFINISHED = re.compile(r"(?:\b(?:a|an|[Tt]he|of|to|in|and|or|as|is|are|with|for|from|by|that)|\w-)$")
_RULE = re.compile(r"={3,}|-{3,}")
_HASHES = re.compile(r"(#{1,6}) +(\S.*)")
_BROKEN = re.compile(r"([^\W\d_]{1,40})[-\u2010\xad]$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")


@dataclass(frozen=True, slots=True)
class Line:
    """`level` is above zero where the source itself marks a heading. `apart` means space above it."""

    text: str
    place: int
    apart: bool = False
    level: int = 0


def _width(lines: Sequence[Line]) -> int:
    """The length at which lines were wrapped, or a length that none reaches."""
    lengths = sorted(len(line.text) for line in lines)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    return width if 30 <= width <= WIDEST_WRAP else 10**9


def _continues(line: Line, following: Line, width: int, spaced: bool) -> bool:
    if following.apart or line.level != following.level or "\t" in line.text + following.text:
        return False
    if line.level:
        return not _NUMBERED.match(following.text)
    full = len(line.text) + len(following.text.split(maxsplit=1)[0]) >= width * 0.85
    ended = _ENDS.search(line.text[-8:])
    if _ITEM.match(following.text):
        return False
    if following.text[0].islower():
        return full or not ended
    if _UNFINISHED.search(line.text[-8:]) or line.text.endswith(","):
        return True
    # With no blank lines to go by, a short line after a full stop may be a heading.
    return full and (spaced or not ended or not _like_heading(following.text, width))


def _like_heading(text: str, width: int) -> bool:
    start = text[0].isupper() or _NUMBERED.match(text)
    short = len(text) <= min(80, width * 0.8) and len(text.split()) <= 10
    return bool(start and short and not _NO_HEADING.search(text) and not _UNFINISHED.search(text))


def _rejoined(lines: Sequence[Line], words: Counter[str]) -> str:
    """A hyphen at a line's end goes, unless the document's other words show that it belongs."""
    parts = [lines[0].text]
    for line in lines[1:]:
        broken, rest = _BROKEN.search(parts[-1][-41:]), _WORD.match(line.text)
        if broken and rest:
            head, tail = broken[1].casefold(), rest[0].casefold()
            kept, closed = words[f"{head}-{tail}"], words[head + tail]
            # Each half is counted once for this very break.
            compound = kept > closed or (not closed and words[head] > 1 and words[tail] > 1 and len(head) > 3)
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


def blocks_of(lines: Sequence[Line], paged: bool = False, guess: bool = True) -> Iterator[Block]:
    """Where the source marks no headings, `guess` takes a short line above prose for one."""
    guess_headings = guess and sum(line.level > 0 for line in lines) < 2
    width = _width(lines)
    spaced = sum(line.apart for line in lines) > len(lines) / 20
    words = Counter(word for line in lines for word in _WORD.findall(line.text.casefold()))
    runs: list[list[Line]] = []
    for line in lines:
        if runs and _continues(runs[-1][-1], line, width, spaced):
            runs[-1].append(line)
        else:
            runs.append([line])
    runs = [part for run in runs for part in _turned(run)] if paged else runs
    texts = [_rejoined(run, words) for run in runs]
    short = [len(run) == 1 and _like_heading(run[0].text, width) for run in runs]
    for at, (run, text) in enumerate(zip(runs, texts, strict=True)):
        level = run[0].level
        if guess_headings and short[at] and not level:
            opens = at == 0 or run[0].apart or _ENDS.search(texts[at - 1][-8:])
            listed = _ITEM.match(text) and any(
                map(_ITEM.match, texts[max(at - 1, 0) : at] + texts[at + 1 : at + 2])
            )
            if opens and not listed and any(_ENDS.search(each[-8:]) for each in texts[at + 1 : at + 3]):
                numbered = _NUMBERED.match(text)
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
