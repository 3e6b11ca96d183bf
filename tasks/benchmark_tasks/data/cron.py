"""Checks a schedule when the study is read. Dagster would refuse it only when the UI loads."""

import re
from calendar import monthrange
from typing import Annotated

from pydantic import AfterValidator

_SHORTHANDS = ("@hourly", "@daily", "@weekly", "@monthly")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    ("minute", 0, 59, ()),
    ("hour", 0, 23, ()),
    ("day", 1, 31, ()),
    ("month", 1, 12, _MONTHS),
    ("weekday", 0, 7, _DAYS),
)
_CURE = 'Write minute, hour, day, month and weekday in quotes, as in "0 6 * * *"'


def _values(text: str, name: str, low: int, high: int, words: tuple[str, ...]) -> set[int]:
    for number, word in enumerate(words, low):
        text = re.sub(rf"(?<!/)\b{word}\b", str(number), text)
    values: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"(\d\d?)|(?:\*|(\d\d?)-(\d\d?))(?:/([1-9]\d?))?", part, re.A)
        first, last = (
            (int(found[1] or found[2] or low), int(found[1] or found[3] or high)) if found else (1, 0)
        )
        if not (found and low <= first <= last <= high):
            raise ValueError(f"the {name} must be `*`, or from {low} to {high}. {_CURE}")
        values.update(range(first, last + 1, int(found[4] or 1)))
    return values


def _checked(text: str) -> str:
    fields = text.lower().split()
    if " ".join(fields) not in _SHORTHANDS:
        if len(fields) != len(_FIELDS):
            raise ValueError(f"a schedule has five fields. {_CURE}")
        _, _, days, months, _ = (_values(field, *rule) for field, rule in zip(fields, _FIELDS, strict=True))
        if all(min(days) > monthrange(2000, month)[1] for month in months):
            raise ValueError("that month has no such day. Choose another")
    return " ".join(fields)


Cron = Annotated[str, AfterValidator(_checked)]
