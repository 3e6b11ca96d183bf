"""A mean may be given to more places than were asked for, and a time in any usual spelling."""

import re
from decimal import Decimal

from benchmark_tasks.grading import is_correct
from benchmark_tasks.quantities import quantities
from benchmark_tasks.reading.values import parse_date
from benchmark_tasks.replies import spoken, structured
from benchmark_tasks.task import Task

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = re.compile(
    rf"\d{{4}}[-/]\d\d?[-/]\d\d?|(?:{_MONTH}\.? \d\d?(?!\d)|\b\d\d? (?:of )?{_MONTH})(?:,? \d{{4}}\b)?", re.I
)
_CLOCK = re.compile(r"(?<![\d:+])(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])\.?m\b)?", re.I)


def _days(text: str, year: str) -> set[str]:
    days = set()
    for said in _DAY.findall(re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)):
        try:
            whole = said if re.search(r"\d{4}", said) else f"{said} {year}"
            days.add(parse_date(whole.replace(" of ", " ")).isoformat())
        except ValueError:
            days.add(said)
    return days


def _clocks(text: str) -> set[Decimal]:
    """In seconds since midnight."""
    return {
        3600 * (int(hour) % 12 + 12 * (half in "pP") if half else int(hour))
        + 60 * int(minute)
        + Decimal(second or 0)
        for hour, minute, second, half in _CLOCK.findall(text)
    }


def _right_time(task: Task, said: str) -> bool:
    """A sentence may repeat the period's ends. A time may leave out its day, if the period has one day."""
    gold, how = task.answer[0], task.derivation
    said = re.sub(rf"{re.escape(how['first'])} (?:to|and) {re.escape(how['last'])}", "", said)
    days = _days(said, gold[:4])
    if not _clocks(gold):
        return days == {gold}
    one_day = how["first"][:10] == how["last"][:10]
    return _clocks(said) == _clocks(gold) and (days == {gold[:10]} or (one_day and not days))


def is_right(task: Task, reply: str) -> bool:
    how = task.derivation
    if how.get("op", "").startswith("when_"):
        items = structured(spoken(reply))
        return _right_time(task, spoken(reply) if items is None else " or ".join(items))
    if "exact" not in how:
        return is_correct(task, reply)
    half = Decimal(10) ** -int(how["places"]) / 2
    near = (said for said in quantities(reply) if abs(said - Decimal(how["exact"])) <= half)
    return any(is_correct(task.model_copy(update={"answer": (f"{said:f}",)}), reply) for said in near)
