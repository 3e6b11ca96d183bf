"""Dates, numbers and truth values in their usual spellings. What could mean two things is refused."""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}

_DATE_FORMS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_TIME = re.compile(r"[T ]\d{1,2}:\d\d.*$")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_POINT_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}([, ']\d{3})+(\.\d+)?")
_COMMA_DECIMAL = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?")


def parse_date(text: str) -> date:
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", _TIME.sub("", text.strip()))
    day = " ".join(re.findall(r"\w+", day))
    readings = set()
    for form in _DATE_FORMS:
        with suppress(ValueError):
            readings.add(datetime.strptime(day, form).date())
    if len(readings) != 1:
        problem = f"could be {' or '.join(map(str, sorted(readings)))}" if readings else "is not a date"
        raise ValueError(f"{text!r} {problem}. Write it as YYYY-MM-DD")
    return readings.pop()


def parse_number(text: str) -> Decimal:
    written = " ".join(text.replace("−", "-").split())
    if _PLAIN.fullmatch(written):
        return Decimal(written)
    readings = set()
    if _POINT_DECIMAL.fullmatch(written):
        readings.add(Decimal(re.sub(r"[, ']", "", written)))
    if _COMMA_DECIMAL.fullmatch(written):
        readings.add(Decimal(re.sub(r"[. ']", "", written).replace(",", ".")))
    if len(readings) != 1:
        problem = f"could be {' or '.join(map(str, sorted(readings)))}" if readings else "is not a number"
        raise ValueError(f"{text!r} {problem}. Write it with digits and a decimal point only")
    return readings.pop()
