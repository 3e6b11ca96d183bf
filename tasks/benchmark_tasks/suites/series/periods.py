"""Cuts a series into periods that do not overlap, each short enough to be one task's evidence."""

import calendar
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise

from benchmark_tasks.data.dates import MONTHS
from benchmark_tasks.data.record import Record

DAY = timedelta(days=1)
SHORTEST, LONGEST = 4, 12
ENOUGH_PERIODS = 6


@dataclass(frozen=True)
class Period:
    """A stretch of readings.

    `slots` has every time at which a reading is due, and is empty where readings keep no rhythm.
    """

    phrase: str
    first: str
    last: str
    readings: tuple[Record, ...]
    slots: tuple[str, ...]


def step_of(readings: Sequence[Record]) -> timedelta | None:
    """The interval that at least three in four readings keep."""
    moments = (datetime.fromisoformat(each.id) for each in readings)
    steps = Counter(later - earlier for earlier, later in pairwise(moments))
    return next((step for step, count in steps.most_common(1) if 4 * count >= 3 * steps.total()), None)


def _slots(first: str, last: str, step: timedelta | None, readings: Sequence[Record]) -> tuple[str, ...]:
    start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
    if step is None or (end - start) // step > 60:
        return ()
    due = tuple((start + step * at).isoformat(" ")[: len(first)] for at in range((end - start) // step + 1))
    return due if {each.id for each in readings} <= set(due) else ()


def _months(readings: Sequence[Record]) -> list[Period]:
    periods = []
    for month, found in groupby(readings, lambda each: each.id[:7]):
        year, number, inside = int(month[:4]), int(month[5:]), tuple(found)
        first, last = f"{month}-01", f"{month}-{calendar.monthrange(year, number)[1]}"
        if readings[0].id <= first and last <= readings[-1].id and len(inside) >= SHORTEST:
            phrase = f"in {MONTHS[number - 1].title()} {year}"
            periods.append(Period(phrase, first, last, inside, _slots(first, last, DAY, inside)))
    return periods


def _runs(readings: Sequence[Record], step: timedelta | None) -> list[Period]:
    length = min(LONGEST, max(SHORTEST, len(readings) // (2 * ENOUGH_PERIODS)))
    periods = []
    for start in range(0, len(readings) - length + 1, length):
        inside = tuple(readings[start : start + length])
        first, last = inside[0].id, inside[-1].id
        phrase = f"from {first} to {last} inclusive"
        periods.append(Period(phrase, first, last, inside, _slots(first, last, step, inside)))
    return periods


def periods_of(readings: Sequence[Record]) -> list[Period]:
    """Whole months for half a year or more of daily readings, and otherwise runs of readings."""
    step = step_of(readings)
    months = _months(readings) if step == DAY and len(readings[0].id) == len("2000-01-01") else []
    return months if len(months) >= ENOUGH_PERIODS else _runs(readings, step)
