"""Dates and times in their usual spellings. A text's readings are keyed by the order that gives each.

dateutil is not used: it picks one reading of 03/04/2025 and fills in missing parts, where we must ask.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone

# Not `calendar`'s, which follow the locale.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
ORDERS = ("day-first", "month-first")

_CLOCK = r"(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]))(?: ?([ap])\.?m\.?)?"
_ZONE = r"(?: ?(z|utc|gmt)?(?:([-+]\d\d):?(\d\d)?)?)"
_MOMENT = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(.{{5,24}}?)(?:(?:t|,? | at ){_CLOCK}{_ZONE})?"
)
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)")
_IN_WORDS = (
    re.compile(r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]+)\.?,?[-/ ]?(?P<y>\d{4}|\d\d)"),
    re.compile(r"(?P<m>[a-z]+)\.?[-/ ](?P<d>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?P<y>\d{4}|\d\d)"),
    re.compile(r"(?P<y>\d{4})[-/ ](?P<m>[a-z]+)[-/ ](?P<d>\d\d?)"),
)
# 1.2.10 is more often a version, and 25-03-04 could start with its year.
_YEAR_LAST = re.compile(
    r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})|(\d\d?)/(\d\d?)/(\d\d)|(\d\d)\.(\d\d)\.(\d\d)",
)


def _time(hour: str, minute: str | None, second: str | None, part: str | None, half: str | None) -> time:
    if half and int(hour) > 12:
        raise ValueError(hour)
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return time(hours, int(minute or 0), int(second or 0), int((part or "").ljust(6, "0")[:6]))


def clock_reading(cell: str) -> time | None:
    with suppress(ValueError):
        if found := re.fullmatch(_CLOCK, cell.lower()):
            return _time(*found.groups())
    return None


def _days(text: str) -> dict[str, tuple[str, int, int]]:
    if found := _YEAR_FIRST.fullmatch(text):
        day = (found["y"], int(found["m"]), int(found["d"]))
    elif found := _YEAR_LAST.fullmatch(text):
        first, second, year = filter(None, found.groups())
        return {"day-first": (year, int(second), int(first)), "month-first": (year, int(first), int(second))}
    elif found := next(filter(None, (form.fullmatch(text) for form in _IN_WORDS)), None):
        day = (found["y"], MONTH_NUMBERS.get(found["m"], 0), int(found["d"]))
    else:
        return {}
    return dict.fromkeys(ORDERS, day)


def moment_readings(cell: str, earliest: int = 1950) -> dict[str, datetime]:
    """The moment by each order that gives one. A year of two digits is `earliest` or later."""
    found = _MOMENT.fullmatch(cell.lower()) if len(cell) < 60 else None
    if not found:
        return {}
    written, hour, minute, second, part, half, utc, hours, minutes = found.groups()
    readings = {}
    for habit, (year, month, day) in _days(written).items():
        with suppress(ValueError):
            whole_year = int(year) if len(year) == 4 else earliest + (int(year) - earliest) % 100
            zone = None
            if utc or hours:
                offset = timedelta(hours=abs(int(hours or 0)), minutes=int(minutes or 0))
                zone = timezone(-offset if hours and hours[0] == "-" else offset)
            clock = _time(hour, minute, second, part, half) if hour else time()
            readings[habit] = datetime.combine(date(whole_year, month, day), clock, zone)
    return readings


def counted_moment(cell: str, serial: bool) -> datetime | None:
    """A number under a heading that says it is a time: 20250304, Unix time, or a spreadsheet's day count."""
    if not re.fullmatch(r"[0-9]{5,13}(\.[0-9]+)?", cell):
        return None
    count = float(cell)
    if len(cell) == 8:
        with suppress(ValueError):
            return datetime.strptime(cell, "%Y%m%d") if "1800" < cell < "2200" else None
    if serial and 10_000 < count < 80_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(count * 86_400))
    for per_second in (1, 1000):
        if (1e8 if serial else 6e8) < count / per_second < 2.6e9:
            return datetime(1970, 1, 1) + timedelta(milliseconds=round(count * 1000 / per_second))
    return None


def settled_orders(readings: Iterable[Mapping[str, object]]) -> set[str]:
    """The orders that some date admits alone: 25/04/2025 says how to read 03/04/2025."""
    return {order for ways in readings if len(ways) == 1 for order in ways}


def parse_date(text: str) -> date:
    """The one day that a text names, whatever its separators and its time. Else raises `ValueError`."""
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(r"[T ]\d\d?:\d\d.*$", "", text.strip()))
    days = {at.date() for at in moment_readings("-".join(re.findall(r"\w+", day)), 1969).values()}
    if len(days) != 1:
        problem = f"could be {' or '.join(map(str, sorted(days)))}" if days else "is not a date"
        raise ValueError(f"{text!r} {problem}. Write it as YYYY-MM-DD")
    return days.pop()
