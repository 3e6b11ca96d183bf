"""Whether a turn of a conversation reached a context: whole, or cut to the part that holds the answer."""

import re
from collections.abc import Sequence
from functools import lru_cache

from benchmark_assets.strategies.text.fitting import CUT, sentences
from benchmark_tasks.data.record import Record

_DAY = r"(\d{4}-\d\d-\d\d)"
_WEEKDAY = r"\(?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\)?"
_HEADING = re.compile(rf"[#\[( ]*(?:{_WEEKDAY},? )?{_DAY}(?:,? {_WEEKDAY})?(?:,? \d\d:\d\d)?[\]): ]*")
_UNDATED_TURN = re.compile(rf"(?!{_DAY})[^:]{{1,100}}: .+|\[?(?:…|\.\.\.)\]?|")
_NOTE = re.compile(r" \[[^\[\]=]{1,40} = (?:about )?\d[^\[\]]*\]$")  # as in `[yesterday = 2024-03-01]`


@lru_cache(maxsize=1)
def _turns_in(text: str) -> frozenset[str]:
    """Each line, and each `speaker: text` with the date that heads it. Any other line ends a heading."""
    found, day = set(), None
    for line in map(str.strip, text.split("\n")):
        found.add(line)
        if heading := _HEADING.fullmatch(line):
            day = heading[1]
        elif day and _UNDATED_TURN.fullmatch(line):
            found.add(f"{day} {line}")
        else:
            day = None
    return frozenset(found | {_NOTE.sub("", line) for line in found})


def answering_sentences(said: str, answers: Sequence[str]) -> list[str]:
    """Every sentence that has a part of an answer in it, so that no chance mention passes for the answer."""
    spelt = (re.escape(answer.strip(" .")) for answer in answers if answer.strip(" ."))
    places = [found.span() for each in spelt for found in re.finditer(rf"(?<!\w){each}(?!\w)", said, re.I)]
    needed, start = [], 0
    for sentence in sentences(said):
        if any(first < start + len(sentence) and start < last for first, last in places):
            needed.append(sentence.strip())
        start += len(sentence)
    return needed


def _cut_to_answer(turn: Record, text: str, answers: Sequence[str]) -> bool:
    """Where the turn does not spell out the answer, nothing shows which part is needed, so none will do."""
    head = turn.shown[: turn.shown.find(f"{turn.name}: ")] + f"{turn.name}:"
    said = turn.shown.removeprefix(head)
    lines = (
        line.removeprefix(head).split(CUT)
        for line in _turns_in(text)
        if line.startswith(head) and CUT in line
    )
    cuts = [parts for parts in lines if all(part in said for part in parts)]
    needed = answering_sentences(said, answers) if cuts else []
    return bool(needed) and all(any(each in part for parts in cuts for part in parts) for each in needed)


def turn_arrived(turn: Record, text: str, claimed: bool, answers: Sequence[str]) -> bool:
    """Inside a longer line, a turn could be the start of another, so there it must be `claimed` too."""
    whole = turn.shown in _turns_in(text) or (claimed and turn.shown in text)
    return whole or _cut_to_answer(turn, text, answers)
