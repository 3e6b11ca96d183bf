"""Resolves "last Friday" or "two weeks ago" against the day on which it was said.

A phrase that people use in two ways is given both meanings. One that is vague, or that may count from
another day ("the next week", "her last year"), is given none.
"""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from benchmark_assets.strategies.text.english import NUMBERS
from benchmark_assets.strategies.text.transcript import is_dated, spoken, text_of
from benchmark_tasks.data.dates import WEEKDAYS
from benchmark_tasks.data.record import Record

_DAYS_AWAY = {"yesterday": -1, "yday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1, "tmr": 1}
_DAWN = "05:00"  # before it, people disagree on which day it is

# "Sat", "sun" and "wed" are also words.
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds|thu(?:rs?)?|fri|(?-i:Wed|Sat|Sun)"
_PHRASE = re.compile(
    r"(?<![\w-])(?:"
    rf"(?P<further>(?:the )?day (?:before(?= y)|after(?= t)) )?(?P<day>{'|'.join(_DAYS_AWAY)})"
    rf"|(?P<count>\d{{1,3}}|an?|{'|'.join(NUMBERS)}) (?P<units>day|week|wk|month|year|yr)s? "
    r"(?P<way>ago|from (?:now|today))"
    rf"|(?P<side>last|next|this past|this coming) (?:(?P<weekday>{_WEEKDAY})"
    r"|(?P<unit>weekend|week|month|year))"
    r")(?![\w-])",
    re.I,
)
# What, just before or after a phrase, changes its meaning.
_IN_A_SERIES = re.compile(
    r"(?:\b(?:the|a|my|your|his|her|its|our|their|whose|that|this|very|every|each|one|final|second"
    r"|(?:second|next).to)|(?<!\bit)(?<!\bthat)['’]s|s['’]) $",
    re.I,
)
_OF_SOMETHING = re.compile(r" of\b(?! course)", re.I)
_LARGER_COUNT = re.compile(
    rf"(?:[\d½][.,/–]?|\b(?:{'|'.join(NUMBERS)}|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"
    r"(?: (?:and|or|to))?|\d ?(?:and|or|to|-)|(?:day|week|month|year)s?(?:,| and)?"
    r"|\b(?:half|quarter|of|over|under|than|least|most|almost|nearly|not|even)) ?$",
    re.I,
)
_OFFSET_OR_FIGURE = re.compile(
    r"\b(?:(?:day|week|fortnight|month|year)s?(?: from)?|ago|no|the|an?|of|better|born"
    r"|(?:like|if|though|seems?|feels?)(?: it w(?:as|ere))?(?: just| only)?) $",
    re.I,
)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`')
_AROUND = 32  # characters
# A longer turn is often a pasted or composed text, whose "yesterday" is not the speaker's.
_MOST_CHARACTERS = 1000


@dataclass(frozen=True)
class Span:
    """From one day to another, both included, and how that is written."""

    first: date
    last: date
    written: str


@dataclass(frozen=True)
class Resolved:
    phrase: str
    meanings: tuple[Span, ...]

    def __str__(self) -> str:
        return f"{self.phrase} = {' or '.join(each.written for each in self.meanings)}"


def _day(day: date) -> Span:
    return Span(day, day, day.isoformat())


def _days(first: date, count: int) -> Span:
    last = first + timedelta(count - 1)
    return Span(first, last, f"{first} to {last}")


def _month(today: date, away: int) -> Span:
    year, month = divmod(today.year * 12 + today.month - 1 + away, 12)
    first = date(year, month + 1, 1)
    return Span(first, first.replace(day=monthrange(year, first.month)[1]), first.isoformat()[:7])


def _year(today: date, away: int) -> Span:
    return Span(date(today.year + away, 1, 1), date(today.year + away, 12, 31), str(today.year + away))


def _counted(unit: str, away: int, today: date) -> Span:
    """People count days exactly, and round anything longer."""
    if unit == "d":
        return _day(today + timedelta(away))
    if unit == "w":
        day = today + timedelta(weeks=away)
        return Span(day - timedelta(3), day + timedelta(3), f"about {day}")
    span = (_month if unit == "m" else _year)(today, away)
    return Span(span.first, span.last, f"about {span.written}")


def _weekday(name: str, step: int, nearest: bool, today: date) -> list[Span]:
    """On a Saturday, "last Thursday" is two days ago to some, and nine to others."""
    number = [day[:3] for day in WEEKDAYS].index(name[:3])
    away = (step * (number - today.weekday())) % 7 or 7
    day = today + timedelta(step * away)
    sure = nearest or (away > 2 and not 0 <= today.weekday() + step * away < 7)
    return [_day(day)] if sure else [_day(day), _day(day + timedelta(weeks=step))]


def _adjacent(unit: str, step: int, nearest: bool, today: date) -> list[Span]:
    monday = today - timedelta(today.weekday())
    if unit == "weekend":
        saturday = monday + timedelta(5)
        if step < 0:
            weeks = [0, -1] if nearest and today.weekday() == 6 else [-1]
        else:
            weeks = [1] if today >= saturday else [0] if nearest else [0, 1]
        return [_days(saturday + timedelta(weeks=each), 2) for each in weeks]
    if nearest:  # "this past year" ends today
        return []
    if unit == "week":  # to some, a Sunday begins the week
        weeks = [0, -1] if step < 0 and today.weekday() == 6 else [step]
        return [_days(monday + timedelta(weeks=each), 7) for each in weeks]
    return [(_month if unit == "month" else _year)(today, step)]


def _meanings(found: re.Match[str], today: date, small_hours: bool) -> list[Span]:
    before = found.string[max(0, found.start() - _AROUND) : found.start()]
    part = {name: text.lower() for name, text in found.groupdict("").items()}
    if part["count"]:
        count = int(part["count"]) if part["count"].isdigit() else NUMBERS.get(part["count"], 1)
        away = -count if part["way"] == "ago" else count
        return [] if _LARGER_COUNT.search(before) else [_counted(part["units"][0], away, today)]
    in_a_series = _IN_A_SERIES.search(before) or _OF_SOMETHING.match(found.string, found.end())
    if in_a_series and (part["side"] or part["day"] == "last night"):
        return []
    if part["day"]:
        away = _DAYS_AWAY[part["day"]] * (2 if part["further"] else 1)
        days = (away, away - 1) if small_hours else (away,)
        return [] if _OFFSET_OR_FIGURE.search(before) else [_day(today + timedelta(each)) for each in days]
    step, nearest = -1 if part["side"].endswith("ast") else 1, part["side"].startswith("this")
    if part["weekday"]:
        return _weekday(part["weekday"], step, nearest, today)
    return _adjacent(part["unit"], step, nearest, today)


def resolved(text: str, today: date, time: str = "") -> Iterator[Resolved]:
    """In the order written. What stands in quotation marks was said on some other day."""
    for found in _PHRASE.finditer(_QUOTED.sub('""', text)):
        # Midnight is what a log gives when it knows only the day.
        with suppress(ValueError, OverflowError, KeyError):  # off the calendar, or in look-alike letters
            if meanings := _meanings(found, today, small_hours="00:00" < time < _DAWN):
                yield Resolved(found[0], tuple(meanings))


def dates_in(turn: Record) -> list[Resolved]:
    if not is_dated(turn) or len(text := text_of(turn)) > _MOST_CHARACTERS:
        return []
    found = resolved(text, date.fromisoformat(turn.updated), turn.fields.get("time", ""))
    return list({each.phrase.casefold(): each for each in found}.values())


def with_dates(turn: Record, line: str = "") -> str:
    """The turn, or a `line` that was cut from it, with its dates after it: `[yesterday = 2024-03-01]`."""
    line = line or spoken(turn)
    note = "; ".join(str(each) for each in dates_in(turn) if each.phrase in line)
    return f"{line} [{note}]" if note else line
