"""The day of a feed's items, from what each has written. feedparser reads 2025/6/29 as 1 December."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from benchmark_tasks.data.dates import ORDERS, counted_moment, moment_readings, settled_orders
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import UNDATED

_YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)(?!\d)")  # as in 2025年6月29日
_YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}")  # as in Drupal's `Sun, 06/29/2025 - 15:07`


def _day(at: datetime) -> str:
    return (at.astimezone(UTC) if at.tzinfo else at).date().isoformat()


def _only_day(text: str, parsed: Any) -> str | None:
    """feedparser knows more languages' months. It is believed where its year and day stand in the text."""
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return _day(read(text))
    if counted := counted_moment(text, False):
        return _day(counted)
    with suppress(ValueError):
        if found := _YEAR_FIRST.match(text):
            return date(*map(int, found.groups())).isoformat()
        if parsed and {parsed[0], parsed[2]} <= set(map(int, re.findall(r"\d+", text))):
            return date(*parsed[:3]).isoformat()
    return None


def _readings(entry: Any) -> tuple[str, dict[str, str]]:
    """What the item has written, and its day by each order of day and month that gives one."""
    for key in ("published", "updated"):
        # By `in`, since feedparser warns when it answers for one date with the other.
        text = " ".join(entry[key].split())[:100] if key in entry else ""
        numeric = _YEAR_LAST.search(text)
        with suppress(OverflowError):
            if readings := moment_readings(text) or moment_readings(numeric[0] if numeric else ""):
                return text, {order: _day(at) for order, at in readings.items()}
        if text and not numeric and (day := _only_day(text, entry.get(f"{key}_parsed"))):
            return text, dict.fromkeys(ORDERS, day)
    return "", {}


def days_of(entries: Sequence[Any], where: object, order: str | None) -> list[str]:
    """Each item's ISO day.

    A time with a zone gives its day in UTC. 29/06/2025 in one item says how to read 03/06/2025.
    """
    read = list(map(_readings, entries))
    settled = {order} if order else settled_orders(ways for _, ways in read)
    days = []
    for text, ways in read:
        found = {day for each, day in ways.items() if each in settled or len(settled) != 1}
        if len(found) > 1:
            raise CtxbenchError(
                f"{where}: the date {text!r} could be {' or '.join(sorted(found))}. Say which for a saved "
                "feed, with `table: {dates: day-first}` or `month-first` in its suite."
            )
        days.append(found.pop() if found else UNDATED)
    return [day if day > "1000" else UNDATED for day in days]  # some programs write the year 1 for no date
