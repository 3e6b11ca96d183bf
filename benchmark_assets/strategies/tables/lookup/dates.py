"""The days, months and years that a question speaks of."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from benchmark_assets.strategies.text.english import MONTH_NUMBER, MONTHS, NUMBERS

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

_MONTH = rf"(?P<m>{'|'.join([*MONTHS, 'sept', *MONTH_NUMBER])})\b\.?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>[12]\d{3})"
_GAP = r"[ ,/-]{0,3}"
_COUNT = rf"(?P<count>\d{{1,4}}|an?|{'|'.join(NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
# The fuller spellings come first, and claim their text.
_SPELLINGS = [
    re.compile(rf"\b{spelling}\b", re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)(?:T[\d:.]+Z?)?",
        rf"{_MONTH}{_GAP}(?:the )?{_DAY}\b{_GAP}{_YEAR}",
        rf"{_DAY}(?: of)?{_GAP}{_MONTH}{_GAP}{_YEAR}",
        rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}",
        rf"{_MONTH}(?: of)?{_GAP}{_YEAR}",
        r"(?P<y>(?:19|20)\d\d)-(?P<m>[01]\d)(?!-)",
        rf"{_MONTH} (?:the )?{_DAY}",
        rf"{_DAY}(?: of)? {_MONTH}",
        r"(?:on|of|since|between|and) (?P<y>(?:19|20)\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)",
        r"(?:in|during|since|before|after|until|between|from|and|to|vs|of) (?P<y>(?:19|20)\d\d)",
        rf"{_COUNT} {_UNIT}s? ago",
        rf"last {_UNIT}",
        r"yester(?P<unit>day)",
    )
]
_DATELIKE = re.compile(rf"\d{{4}}|ago\b|last |yesterday|\d(?:\w\w)?(?: of)? {_MONTH}|[a-z]{{3}}\.? \d", re.I)


class Period(NamedTuple):
    """From one ISO day to another, both included, as written at `start:end` of the question."""

    first: str
    last: str
    start: int
    end: int


def _month(year: int, month: int) -> tuple[date, date]:
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def _relative(unit: str, count: str | None, today: date) -> tuple[date, date]:
    if count is None and unit == "year":
        return date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)
    if count is None and unit == "month":
        before = today.replace(day=1) - timedelta(1)
        return _month(before.year, before.month)
    times = int(count) if count and count.isdigit() else NUMBERS.get(count or "", 1)
    day = today - timedelta(times * _DAYS_IN[unit])
    return day, day


def _meanings(parts: dict[str, str], asked_at: str | None) -> Iterator[tuple[date, date]]:
    if "a" in parts:  # 03/04/2025 is read both ways
        for month, day in ((parts["a"], parts["b"]), (parts["b"], parts["a"])):
            with suppress(ValueError):
                yield from _meanings({"y": parts["y"], "m": month, "d": day}, asked_at)
        return
    today = date.fromisoformat(asked_at) if asked_at and "y" not in parts else None
    if "unit" in parts:
        if today:
            yield _relative(parts["unit"], parts.get("count"), today)
    elif "m" not in parts:
        yield date(int(parts["y"]), 1, 1), date(int(parts["y"]), 12, 31)
    else:
        number = int(parts["m"]) if parts["m"].isdigit() else MONTH_NUMBER[parts["m"][:3]]
        if "d" not in parts:
            yield _month(int(parts["y"]), number)
        elif "y" in parts:
            yield (exact := date(int(parts["y"]), number, int(parts["d"]))), exact
        elif today:
            year = today.year - ((number, int(parts["d"])) > (today.month, today.day))
            yield (exact := date(year, number, int(parts["d"]))), exact


def periods(text: str, asked_at: str | None) -> list[Period]:
    """In the order written. A date with no year is the last such day up to the day of asking."""
    found: list[Period] = []
    for spelling in _SPELLINGS:
        if not _DATELIKE.search(text):
            break
        for match in spelling.finditer(text):
            parts = {key: value.lower() for key, value in match.groupdict().items()}
            start, end = min(map(match.start, parts)), match.end()
            with suppress(ValueError, OverflowError, KeyError):
                for first, last in _meanings(parts, asked_at):
                    found.append(Period(first.isoformat(), last.isoformat(), start, end))
                    text = text[:start] + "~" * (end - start) + text[end:]
    return sorted(found, key=lambda period: period.start)
