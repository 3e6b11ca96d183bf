"""When a turn was said, in the spellings of the two datasets and of people's own logs."""

import re
from collections.abc import Iterable

from benchmark_tasks.data.dates import ORDERS, counted_moment, moment_readings, settled_orders
from benchmark_tasks.data.readers.chats.history import Moment

_WEEKDAY = re.compile(r" ?\([A-Za-z]{3,9}\)")  # 2023/05/20 (Sat) 02:21
_CLOCK_FIRST = re.compile(r"(.{3,12}) on (.+)", re.I)  # 1:56 pm on 8 May, 2023
_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b", re.I)


def _readings(written: str) -> dict[str, Moment]:
    text = _WEEKDAY.sub("", " ".join(written.split()))
    if swapped := _CLOCK_FIRST.fullmatch(text):
        text = f"{swapped[2]} {swapped[1]}"
    # Unix time in microseconds or nanoseconds is cut to milliseconds.
    if counted := counted_moment(text[:13] if text.isdecimal() and len(text) in (16, 19) else text, False):
        return dict.fromkeys(ORDERS, Moment(counted, timed=len(text) > 8))
    return {order: Moment(at, bool(_CLOCK.search(text))) for order, at in moment_readings(text).items()}


def date_orders(written: Iterable[str], in_order: bool = False) -> set[str]:
    """25/04/2025 in one turn says how to read 03/04/2025 in another.

    So does a file that is `in_order`, if its days run forward in only one reading.
    """
    readings = list(map(_readings, dict.fromkeys(written)))
    if (settled := settled_orders(readings)) or not in_order:
        return settled
    days = {order: [ways[order].day for ways in readings if ways] for order in ORDERS}
    forward = {order for order, each in days.items() if each == sorted(each)}
    return forward if len(forward) == 1 else set()


def moment(written: str, orders: Iterable[str] = ()) -> Moment:
    readings, settled = _readings(written), set(orders)
    found = {each for order, each in readings.items() if len(settled) != 1 or order in settled}
    if len(settled) > 1 and len(readings) == 1:
        raise ValueError(
            f"{written!r} and another date disagree on whether the day comes first. Write YYYY-MM-DD"
        )
    if len(found) > 1:
        raise ValueError(
            f"{written[:60]!r} could be {' or '.join(sorted(each.day for each in found))}. Say which in a "
            "study file, with `dates: day-first` or `dates: month-first` in a suite of `kind: conversations`"
        )
    if not found:
        problem = f"is not a {min(settled)} date" if readings else "is not a date"
        raise ValueError(f"{written[:60]!r} {problem}. Write it as YYYY-MM-DD, or as YYYY-MM-DD HH:MM")
    return found.pop()
