"""The stretches of time that a question speaks of."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from benchmark_assets.strategies.tables.rules.english import EXCEPT
from benchmark_assets.strategies.text.dates import COUNT, UNIT, Moment, count_of, moments, moved
from benchmark_assets.strategies.text.words import blanked

_TO = re.compile(r"\s*(?:to|through|thru|until|till|up to|[-–—]|\.\.)\s*(?:the |and including )*")
_AND = re.compile(r"\s*and\s+(?:the )?")
_BETWEEN = re.compile(r"\bbetween\b[^.?]*$")
_CONTRAST = re.compile(r"\bdifferen\w+\b(?:(?!between).)*\bbetween (?:the )?$|\bcompare\b(?:(?!from).)*$")
_OPEN = re.compile(r"\b(on or before|on or after|before|prior to|after|since|until|till|up to) (?:the )?$")
_ONWARD = re.compile(r" onwards?\b")
_PART = re.compile(rf"\b(first|last|final) (?:{COUNT} )?{UNIT}s? (?:of|in) $")
_LENGTH = re.compile(
    rf"\b(?:{COUNT}[ -])?{UNIT}s?(?: period)? (starting|beginning|from|of|ending|up to|before|after)"
    r"(?: on| at| from| with)? (?:the )?$"
)
_EXCEPT = re.compile(
    rf"\b({EXCEPT}) (?:(?:for|counting|including|on|in|during|from|between|the|week|of|before|after) )*$"
)
_ALSO = re.compile(r",? ?(?:and |or |nor )?(?:on |in )?(?:the )?")
_SECOND = timedelta(seconds=1)
_MOST_SPANS = 12


@dataclass(frozen=True)
class Span:
    """From `start` up to, but not including, `end`. `said` is the question's own wording, if it differs."""

    start: datetime = datetime.min
    end: datetime = datetime.max
    said: str = ""
    without: tuple["Span", ...] = ()

    def pieces(self) -> Iterator["Span"]:
        """What is left of it, in order."""
        start = self.start
        for hole in sorted(self.without, key=lambda hole: hole.start):
            if start < (end := min(hole.start, self.end)):
                yield Span(start, end)
            start = max(start, hole.end)
        if start < self.end:
            yield Span(start, self.end)

    def __str__(self) -> str:
        if self.without:
            return f"{replace(self, without=())} except {' and '.join(map(str, self.without))}"
        clock = any(edge.time() != datetime.min.time() for edge in (self.start, self.end) if edge.year < 9999)
        first, last = (str(edge)[: 19 if clock else 10] for edge in (self.start, self.end - _SECOND))
        if self.start == datetime.min:
            return "all the data" if self.end == datetime.max else f"up to {last}"
        ending = "onward" if self.end == datetime.max else f"to {last}"
        exact = first if first == last else f"{first} {ending}"
        return f"{self.said} ({exact})" if re.search("[a-z]|^\\d{4}$", self.said) else exact


def _reshaped(moment: Moment, before: str, after: str) -> Span:
    start, end = moment.start, moment.end
    if part := _PART.search(before):
        count, unit = count_of(part[2]), part[3]
        if part[1] == "first":
            return Span(start, min(end, moved(start, unit, count)))
        return Span(max(start, moved(end, unit, -count)), end)
    # "The days of July" and "days after the 4th" give no length, but "the week of 3 July" does.
    length = _LENGTH.search(before)
    if length and (length[1] or f"{length[2]}s" not in length[0]) and end - start <= timedelta(1):
        count, unit, word = count_of(length[1]), length[2], length[3]
        edge = end if word in ("ending", "up to", "after") else start
        edges = sorted((edge, moved(edge, unit, -count if word in ("ending", "up to", "before") else count)))
        return Span(edges[0], edges[1])
    if (opened := _OPEN.search(before)) or _ONWARD.match(after):
        word = opened[1] if opened else "since"
        if word in ("since", "after", "on or after"):
            return Span(start=moment.until if word == "after" else start)
        return Span(end=start if word in ("before", "prior to") else moment.until)
    return Span(start, end, moment.said)


def _joined(text: str, found: list[Moment]) -> Iterator[tuple[Span, int, int]]:
    """Joins moments into spans, each with where it is written."""
    waiting = found[::-1]
    while waiting:
        moment = waiting.pop()
        before = text[: moment.left][-200:]
        if waiting and not _CONTRAST.search(before):
            joint = text[moment.right : waiting[-1].left]
            if _TO.fullmatch(joint) or (_AND.fullmatch(joint) and _BETWEEN.search(before)):
                last = waiting.pop()
                with suppress(OverflowError):
                    if last.clock and timedelta() < moment.start - last.start < timedelta(1):  # overnight
                        last = replace(last, start=last.start + timedelta(1))
                    span = Span(min(moment.start, last.start), max(moment.until, last.until))
                    yield span, moment.left, last.right
                continue
        with suppress(ValueError, OverflowError):
            yield _reshaped(moment, before, text[moment.right :]), moment.left, moment.right


def spans(text: str, now: datetime, latest: datetime, bare_years: bool) -> tuple[list[Span], str]:
    """Reads the spans in a lower-case text. Also gives the text with them blanked out.

    `now` anchors "last week". A date with no year, or a time with no day, is the last one up to `latest`.
    """
    found, rest = moments(text, now, latest, bare_years)
    wanted, holes, last_hole = [], [], None
    for span, left, right in _joined(text, found):
        if word := _EXCEPT.search(text[:left]):
            rest = blanked(rest, *word.span(1))
        if word or (last_hole and _ALSO.fullmatch(text[last_hole:left])):
            holes.append(span)
            last_hole = right
        else:
            wanted.append(span)
    joined = list(dict.fromkeys(wanted)) or ([Span()] if holes else [])
    starts = [span for span in joined if span.end == datetime.max]
    ends = [span for span in joined if span.start == datetime.min]
    if len(joined) == 2 and starts and ends and starts[0].start < ends[0].end:  # after one, before the other
        joined = [Span(starts[0].start, ends[0].end)]
    return [replace(span, without=tuple(holes)) for span in joined[:_MOST_SPANS]], rest
