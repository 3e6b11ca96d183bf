"""Dates and times of day in their usual spellings, each brought to one form."""

import re
from decimal import Decimal

from benchmark_tasks.data.dates import MONTHS

_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:sept|{'|'.join(month[:3] for month in MONTHS)})\.?)(?![^\W\d_])"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"\d{4}(?!\d)"
DATE = (
    rf"(?<![\w.])(?:\d{{4}}[-/.年]\d\d?[-/.月]\d\d?(?!\d|\.\d)(?:日|T(?=\d))?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|\d{{4}}-(?:0[1-9]|1[0-2])(?![\w-])"
    rf"|{_DAY}(?: of|\.)?[ -](?!may (?:be|have|not)\b){_MONTH}(?:,?[ -]{_YEAR})?"
    rf"|{_MONTH} (?:the )?{_DAY}(?!\w|[:.]\d)(?:,? {_YEAR})?|{_MONTH}(?:,| of)? {_YEAR})"
)
_HALF = r" ?[ap]\.?m\b"
CLOCK = rf"(?<![\d.])(?:\d{{1,3}}(?::\d\d){{1,2}}(?!\d)(?:\.\d{{1,9}})?(?:{_HALF})?|\d\d?{_HALF})"
_WEEKDAY = re.compile(r"mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun")


def is_weekday(word: str) -> bool:
    return bool(_WEEKDAY.fullmatch(word.removesuffix("day")))


def date_parts(text: str) -> list[str]:
    """The day, month and year that a match of `DATE` has, as in `day 4`, `march`, `2025`.

    `03/04/2025` could be two days, and `2009-10` a season, so their numbers stay in the order written.
    """
    numbers = [int(each) for each in re.findall(r"\d+", text)]
    if name := re.search(_MONTH, text, re.I):
        month = next(each for each in MONTHS if each.startswith(name[0][:3].casefold()))
        days, years = [each for each in numbers if each <= 31], [each for each in numbers if each > 31]
        return [*(f"day {day}" for day in days), month, *map(str, years)]
    if len(numbers) == 2:
        year, second = numbers
        season = second == (year + 1) % 100
        return [str(year), "to", str(year + 1)] if season else [MONTHS[second - 1], str(year)]
    first, second, third = numbers
    orders = {(third, second, first)} if first > 31 else {(first, second, third), (second, first, third)}
    readings = [(day, month, year) for day, month, year in orders if 1 <= month <= 12 and 1 <= day <= 31]
    if len(readings) != 1:
        return ["/".join(map(str, numbers))]
    return [f"day {readings[0][0]}", MONTHS[readings[0][1] - 1], str(readings[0][2])]


def clock(text: str) -> str:
    """A match of `CLOCK` on the 24-hour clock, with no zero that adds nothing."""
    hour, *rest = map(Decimal, re.findall(r"\d+(?:\.\d+)?", text))
    if half := re.search("[ap]", text.casefold()):
        hour = hour % 12 + 12 * (half[0] == "p")
    shown = rest[:1] if len(rest) == 2 and not rest[1] else rest or [Decimal(0)]
    return ":".join(f"{part.normalize():f}" for part in (hour, *shown))
