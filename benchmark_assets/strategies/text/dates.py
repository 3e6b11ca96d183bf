"""Reads the days, months, years and clock times in a question."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_assets.strategies.text.words import blanked
from benchmark_tasks.data.dates import MONTH_NUMBERS, MONTHS, WEEKDAYS

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_COUNTS = {**NUMBERS, "thirty": 30, "sixty": 60, "ninety": 90}
MONTH = rf"(?:{'|'.join([*MONTHS, 'sept', *(name[:3] for name in MONTHS)])})\b"
COUNT = rf"(\d{{1,4}}|an?|{'|'.join(_COUNTS)})"
UNIT = r"(second|minute|hour|day|week|month|year)"
# By first month. The seasons are those of northern meteorology.
_THIRDS = {
    "spring": 3,
    "summer": 6,
    "autumn": 9,
    "fall": 9,
    "winter": 12,
    "q1": 1,
    "q2": 4,
    "q3": 7,
    "q4": 10,
}
_THIRDS |= {f"{word} quarter": 1 + 3 * n for n, word in enumerate(("first", "second", "third", "fourth"))}

_M, _Y, _NTH = rf"(?P<m>{MONTH})\.?", r"(?P<y>[12]\d{3})", r"(?:st|nd|rd|th)"
_D, _GAP = rf"(?P<d>3[01]|[12]\d|0?[1-9]){_NTH}?", r"[ ,/-]{0,3}"
_JOIN = r"(?: ?[-–] ?| (?:to|through|until|and|or) (?:the )?)"
_HALF = r" ?(?P<half>[ap])\.?m"
_AGO = rf"(?P<ago>{COUNT}) (?P<unit>{UNIT})s? ago"
_YEAR_ALONE = r"(?P<y>(?:18|19|20)\d\d)"
_IN_DIGITS = (
    rf"{_Y}[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?:t[\d:.]+z?)?",
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_Y}",
    r"(?P<y>(?:19|20)\d\d)-(?P<m>0[1-9]|1[0-2])",
    r"(?:(?<=\bon )|(?<=\bof )|(?<=since )|(?<=between )|(?<=\band ))"
    r"(?P<y>(?:19|20)\d\d)(?P<m>0[1-9]|1[0-2])(?P<d>[0-3]\d)",
)
_WITH_A_MONTH = (
    rf"{_M}{_GAP}(?:the )?{_D}\b{_GAP}{_Y}",
    rf"{_D}(?: of)?{_GAP}{_M}{_GAP}{_Y}",
    rf"{_M},?(?: of)?{_GAP}{_Y}",
    rf"{_Y}{_GAP}{_M}{_GAP}{_D}",
    rf"{_D}(?: of)? {_M}",
    rf"{_M} (?:the )?{_D}",
)
# In both lists, the fuller spellings come first and claim their text.
_UNLIKE_NAMES = (
    *_IN_DIGITS,
    *_WITH_A_MONTH,
    _YEAR_ALONE,
    _AGO,
    rf"(?P<which>last) (?P<unit>{UNIT})",
    r"(?P<which>yester)(?P<unit>day)",
)
_ALL_SPELLINGS = (
    *_IN_DIGITS,
    rf"(?P<h>\d\d?):(?P<min>\d\d)(?::(?P<s>\d\d)(?:\.\d+)?)?(?:{_HALF}|z)?",
    rf"(?P<h>\d\d?){_HALF}",
    r"(?P<h>noon|midday|midnight)",
    _AGO,
    rf"(?:(?:in|over|during|for|within|of) the (?:last|previous)|past|(?:last|previous)(?= {COUNT} ))"
    rf" (?:(?P<back>{COUNT}) )?(?P<unit>{UNIT})s?"
    r"(?! (?:of|in) (?!the (?:data|series|log|record)))",
    rf"(?<!the )(?P<which>last|this) (?P<unit>{UNIT})(?! of )",
    r"(?P<which>yester|to)(?P<unit>day)",
    rf"last (?P<weekday>{'|'.join(WEEKDAYS)})",
    *_WITH_A_MONTH,
    rf"{_D}-{_M}",
    rf"(?P<third>{'|'.join(_THIRDS)})(?: of)? {_Y}",
    r"(?P<decade>(?:19|20)\d0)s",
    rf"(?P<m>{MONTH})(?={_JOIN}(?:~|{MONTH}))",
    rf"(?P<m>(?!(?:may|mar|march|jan)\b){MONTH})",
    rf"(?:(?<=in )|(?<=of )|(?<=and )|(?<=or )|(?<=to )|(?<=from )|(?<=between )|(?<=since )|(?<=than )"
    rf"|(?<=during )|(?<=last )|(?<=before )|(?<=after )|(?<=was ))(?P<m>{MONTH})",
    _YEAR_ALONE,
)
_DATELIKE = re.compile(r"\d|ago|last|yesterday")
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_DAYS_THEN_MONTH = re.compile(rf"(?<![\w:/.-])(\d\d?{_NTH}?)({_JOIN})(\d\d?{_NTH}?(?: of)? ({MONTH}))")
_MONTH_THEN_DAYS = re.compile(
    rf"\b(({MONTH}) \d\d?{_NTH}?)({_JOIN})(\d\d?{_NTH}?)\b(?!:| ?[ap]m| (?:of )?{MONTH})"
)
_HOURS_THEN_HALF = re.compile(rf"(?<![\w:/.-])(\d\d?)({_JOIN}(\d\d?) ?([ap]m))\b")
_YEAR_IS_MEANT = re.compile(r"\b(?:in|during|since|before|after|until|between|from|and|or|to|vs|of|year) $")
_NEXT_TO = re.compile(r",? ?(?:at|on|from|between|around|of)? ?(?:the )?")


@dataclass(frozen=True)
class Moment:
    """The time from `start` up to `end`, written at `left:right` of the question."""

    start: datetime
    end: datetime
    left: int
    right: int
    said: str = ""
    clock: bool = False

    @property
    def until(self) -> datetime:
        """Where a range that ends here ends: "to March" takes in March, but "to 14:05" not that minute."""
        return self.start + timedelta(seconds=1) if self.clock else self.end


class Period(NamedTuple):
    """From one ISO day to another, both included, as written at `start:end` of the question."""

    first: str
    last: str
    start: int
    end: int


def day_after(day: str, days: int = 1) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


def _with_half(hours: re.Match[str]) -> str:
    crosses = int(hours[1]) % 12 > int(hours[3]) % 12  # "11 to 2 pm"
    return hours[1] + ("am" if (hours[4] == "am") != crosses else "pm") + hours[2]


def spelled_out(text: str) -> str:
    """Gives each end of "3 to 9 July" its month, and parts an ISO day from its time."""
    text = re.sub(r"(?<=\d{4}-\d\d-\d\d)t(?=\d\d:)", " ", text)
    text = _MONTH_THEN_DAYS.sub(r"\1\3\2 \4", _DAYS_THEN_MONTH.sub(r"\1 \4\2\3", text))
    text = re.sub(rf"\b({MONTH} \d\d?)-(?={MONTH})", r"\1 to ", text)  # else it holds a day, "3-july"
    return _HOURS_THEN_HALF.sub(_with_half, text)


def count_of(word: str | None) -> int:
    return int(word) if word and word.isdigit() else _COUNTS.get(word or "", 1)


def moved(time: datetime, unit: str, count: int) -> datetime:
    if unit not in ("month", "year"):
        return time + timedelta(**{f"{unit}s": count})
    year, month = divmod(time.year * 12 + time.month - 1 + count * (12 if unit == "year" else 1), 12)
    return time.replace(year, month + 1, min(time.day, monthrange(year, month + 1)[1]))


def _floor(time: datetime, unit: str) -> datetime:
    if unit == "week":
        return _floor(time, "day") - timedelta(time.weekday())
    kept = ("year", "month", "day", "hour", "minute", "second").index(unit) + 1
    year, month, day, hour, minute, second = (*time.timetuple()[:kept], *(1, 1, 1, 0, 0, 0)[kept:])
    return datetime(year, month, day, hour, minute, second)


def _relative(parts: dict[str, str], now: datetime) -> tuple[datetime, datetime]:
    unit = parts.get("unit", "day")
    if "weekday" in parts:
        back = (now.weekday() - WEEKDAYS.index(parts["weekday"])) % 7 or 7
    elif "ago" in parts:
        back = count_of(parts["ago"])
    elif "which" in parts:
        back = int(parts["which"] in ("last", "yester"))
    else:
        end = now + timedelta(seconds=1)
        return moved(end, unit, -count_of(parts.get("back"))), end
    start = moved(_floor(now, unit), unit, -back)
    return start, moved(start, unit, 1)


def _month_and_day(parts: dict[str, str]) -> tuple[int, int]:
    month = parts.get("m", "1")
    return int(month) if month.isdigit() else MONTH_NUMBERS[month], int(parts.get("d", 1))


def _dates(parts: dict[str, str], now: datetime) -> Iterator[tuple[datetime, datetime]]:
    if "a" in parts:  # 03/04/2025 is read both ways, and each is shown under its ISO day
        for month, day in dict.fromkeys([(parts["a"], parts["b"]), (parts["b"], parts["a"])]):
            with suppress(ValueError):
                yield from _dates({"y": parts["y"], "m": month, "d": day}, now)
    elif "unit" in parts or "weekday" in parts:
        yield _relative(parts, now)
    elif "decade" in parts:
        yield (start := datetime(int(parts["decade"]), 1, 1)), moved(start, "year", 10)
    elif "third" in parts:
        start = datetime(int(parts["y"]) - (parts["third"] == "winter"), _THIRDS[parts["third"]], 1)
        yield start, moved(start, "month", 3)
    else:
        start = datetime(int(parts["y"]), *_month_and_day(parts))
        yield start, moved(start, "day" if "d" in parts else "month" if "m" in parts else "year", 1)


_Written = tuple[int, int, dict[str, str]]


def _written(text: str, spellings: Sequence[str], bare_years: bool) -> tuple[list[_Written], str]:
    """Finds where each date is written, and its parts. Also gives the text with those blanked out."""
    found = []
    for spelling in spellings:
        for match in re.finditer(rf"(?<![\w$€£])(?<!\d[.:]){spelling}(?![^\W_]|[.:]\d)", text):
            left, right = match.span()
            parts = {key: value for key, value in match.groupdict().items() if value}
            if bare_years or set(parts) != {"y"} or _YEAR_IS_MEANT.search(text[max(0, left - 12) : left]):
                found.append((left, right, parts))
                text = blanked(text, left, right)
    return sorted(found, key=lambda each: each[0]), text


def _with_years(found: list[_Written], text: str, latest: datetime) -> list[_Written]:
    """Gives a month with no year that of a later date, else of an earlier one, else the latest there is."""
    spent = set()
    for place, (_, right, parts) in reversed(list(enumerate(found))):
        if "m" not in parts or "y" in parts:
            continue
        when = _month_and_day(parts)
        others = [*range(place + 1, len(found)), *reversed(range(place))]
        if (giver := next((n for n in others if "y" in found[n][2]), None)) is None:
            parts["y"] = str(latest.year - (when > (latest.month, latest.day)))
            continue
        left, _, given = found[giver]
        joint = text[right:left]
        ranged = re.fullmatch(r" ?(?:[-–]|to|through|until) ?", joint) or (
            joint == " and " and "between" in text[:right]
        )
        parts["y"] = str(int(given["y"]) - bool(ranged and "m" in given and when > _month_and_day(given)))
        if set(given) == {"y"}:
            spent.add(giver)
    return [each for place, each in enumerate(found) if place not in spent]


def _clock(parts: dict[str, str], day: datetime) -> tuple[datetime, datetime]:
    hour = int(parts["h"]) if parts["h"].isdigit() else 0 if parts["h"] == "midnight" else 12
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    start = day.replace(hour=hour % 24, minute=int(parts.get("min", 0)), second=int(parts.get("s", 0)))
    start += timedelta(hour // 24)
    return start, moved(start, "second" if "s" in parts else "minute", 1)


def _day_of(left: int, right: int, days: list[Moment], text: str) -> Moment | None:
    def distance(day: Moment) -> tuple[bool, int]:
        between = text[min(right, day.right) : max(left, day.left)]
        return not _NEXT_TO.fullmatch(between), len(between)

    return min(days, key=distance, default=None)


def moments(text: str, now: datetime, latest: datetime, bare_years: bool) -> tuple[list[Moment], str]:
    """Reads every time in a lower-case text, completing each from its neighbours, and blanks them out."""
    found, rest = _written(text, _ALL_SPELLINGS, bare_years)
    dates: list[Moment] = []
    for left, right, parts in _with_years(found, text, latest):
        with suppress(ValueError, OverflowError):
            said = "" if "a" in parts else re.sub(MONTH, lambda month: month[0].title(), text[left:right])
            if "h" not in parts:
                dates += [Moment(*each, left, right, said) for each in _dates(parts, now)]
    days = [each for each in dates if each.end - each.start == timedelta(1)]
    clocks: list[Moment] = []
    used = set()
    for left, right, parts in (each for each in found if "h" in each[2]):
        with suppress(ValueError, OverflowError):
            day = _day_of(left, right, days, text)
            if not day and any(each.end - each.start > timedelta(1) for each in dates):
                rest = rest[:left] + text[left:right] + rest[right:]  # "2 pm in March" comes round daily
                continue
            start, end = _clock(parts, day.start if day else _floor(latest, "day"))
            if not day and start > latest and not clocks:
                latest -= timedelta(1)
                start, end = _clock(parts, _floor(latest, "day"))
            clock = Moment(start, end, left, right, clock=True)
            if day and re.fullmatch(r",? ?(?:at|on)? ?", text[min(right, day.right) : max(left, day.left)]):
                clock = replace(clock, left=min(left, day.left), right=max(right, day.right))
            clocks.append(clock)
            used.add(day)
    return sorted([*(each for each in dates if each not in used), *clocks], key=lambda each: each.left), rest


def _days(parts: dict[str, str], today: datetime) -> Iterator[tuple[datetime, datetime]]:
    """As `_dates`, but "a month ago" and "last week" are one day, on which one version of a record held."""
    if "ago" in parts or parts.get("unit") == "week":
        day = today - timedelta(count_of(parts.get("ago")) * _DAYS_IN[parts["unit"]])
        yield day, day + timedelta(1)
    elif parts.get("unit", "day") in _DAYS_IN:
        year = today.year - (_month_and_day(parts) > (today.month, today.day))
        yield from _dates({"y": str(year)} | parts, today)


def periods(text: str, asked_at: str | None) -> list[Period]:
    """Reads the dates that are unlikely to be names, as a lone "June" may be, in the order written.

    One with no year is the last such day up to the day of asking, and is not read if that day is unknown.
    """
    if not _DATELIKE.search(text := text.lower()):
        return []
    found = []
    for left, right, parts in _written(text, _UNLIKE_NAMES, bare_years=False)[0]:
        with suppress(ValueError, OverflowError, KeyError):  # off the calendar, or under a day long
            today = datetime.fromisoformat(asked_at) if asked_at else datetime.max
            for start, end in _days(parts, today) if asked_at or "y" in parts else ():
                found.append(Period(str(start.date()), str(end.date() - timedelta(1)), left, right))
    return found
