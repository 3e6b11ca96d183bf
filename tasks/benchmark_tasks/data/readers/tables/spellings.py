"""What one cell could mean. A cell's readings are keyed by the habit of writing that gives each."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Context, Decimal

MISSING = frozenset(
    [
        "",
        "-",
        "--",
        "–",
        "—",
        ".",
        "?",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "nan",
        "nat",
        "<na>",
        "null",
        "none",
        "\\n",
    ]
)
# A spreadsheet keeps 15 digits, so more would differ between a table's formats.
_FRACTIONS = Context(prec=15)

_AS_ASCII = {ord("−"): "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF0B, 0xFF1A)}

_NUMBERS = {
    habit: re.compile(
        rf"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<mark>[{marks} '’])(?:[0-9]{{2}},)*[0-9]{{3}}"
        rf"(?:(?P=mark)[0-9]{{3}})*|(?=[{point}][0-9]))(?:[{point}](?P<part>[0-9]+))?"
        r"(?P<power>[eE][-+][0-9]{1,2})?"
    )
    for habit, point, marks in (("point", ".", ","), ("comma", ",", "."))
}

_CURRENCY = r"[A-Z]{0,2}[$£¥€₹₩₽₺₪₫₱₦฿]"
_LEADING = re.compile(rf"([-+−(]?)({_CURRENCY}) ?(.+)")
_TRAILING = re.compile(rf"(.+?) ?(%|{_CURRENCY})(\)?)")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}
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


def number_readings(cell: str) -> dict[str, str]:
    """`007`, `+15550100` and `12E3` have none: they are codes."""
    text = cell.translate(_AS_ASCII)
    # Accounting programs write `3.00-`. A bare `3-` is as often a grade or an open range.
    if text.endswith("-") and not text[:-1].isdigit():
        text = "-" + text[:-1]
    negative = text.startswith("-") or (text.startswith("(") and text.endswith(")"))
    if negative:
        text = text[1:-1] if text.startswith("(") else text[1:]
    elif text.startswith("+") and (len(text) < 7 or not text[1:].replace(" ", "").isdigit()):
        text = text[1:]
    readings = {}
    for habit, pattern in _NUMBERS.items():
        if len(text) < 60 and (found := pattern.fullmatch(text)):
            whole = re.sub(r"\D", "", found["whole"])
            number = Decimal(f"{whole or 0}.{found['part'] or 0}{found['power'] or ''}")
            plain = f"{number:.0f}" if number == int(number) else f"{number.normalize(_FRACTIONS):f}"
            readings[habit] = "-" + plain if negative and number else plain
    return readings


def without_unit(cell: str) -> tuple[str, str]:
    """A cell without its currency or per cent sign, and that sign."""
    found = len(cell) < 60 and (_LEADING.fullmatch(cell) or _TRAILING.fullmatch(cell))
    return (found[1] + found[3], found[2]) if found else (cell, "")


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
        day = (found["y"], _MONTHS.get(found["m"], 0), int(found["d"]))
    else:
        return {}
    return {"day-first": day, "month-first": day}


def moment_readings(cell: str, earliest: int = 1950) -> dict[str, datetime]:
    """A year of two digits lies in the hundred years from `earliest` on."""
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
