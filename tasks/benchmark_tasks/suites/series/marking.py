"""A mean may be given to more places than were asked for, and a time in any usual spelling."""

import re
from decimal import Decimal

from benchmark_tasks.data.replies import structured
from benchmark_tasks.grading import is_correct
from benchmark_tasks.grading.dates import is_weekday
from benchmark_tasks.grading.numbers import quantities
from benchmark_tasks.grading.replies import affirmed, answering
from benchmark_tasks.grading.terms import terms_of
from benchmark_tasks.suites.task import Task

_OFFSET = re.compile(r"(?<=:\d\d)\+\d\d:\d\d")


def _moment(text: str) -> tuple[set[str], set[str]]:
    """The parts of the days that a text names, and its times of day."""
    parts = {term.key for term in terms_of(_OFFSET.sub("", text)) if term.kind == "date"}
    clocks = {part for part in parts if ":" in part}
    return {part for part in parts - clocks if not is_weekday(part)}, clocks


def _right_time(task: Task, said: str) -> bool:
    """A sentence may repeat the period's ends. A time may leave out its year, and a period's only day."""
    gold, how = task.answer[0], task.derivation
    said = re.sub(rf"{re.escape(how['first'])} (?:to|and) {re.escape(how['last'])}", "", said)
    if re.search(r"\b(?:before|after) \w* ?\d", said, re.I):
        return False
    (day, clocks), (gold_day, gold_clocks) = _moment(affirmed(said, task.question)), _moment(gold)
    same_day = day | {gold[:4]} == gold_day
    if not gold_clocks:
        return same_day
    return clocks == gold_clocks and (same_day or (how["first"][:10] == how["last"][:10] and not day))


def is_right(task: Task, reply: str) -> bool:
    how = task.derivation
    if how.get("op", "").startswith("when_"):
        items = structured(text := answering(reply, task.question))
        return _right_time(task, text if items is None else " or ".join(items))
    if "exact" not in how:
        return is_correct(task, reply)
    half = Decimal(10) ** -int(how["places"]) / 2
    near = (said for said in quantities(reply) if abs(said - Decimal(how["exact"])) <= half)
    return any(is_correct(task.replace(answer=(f"{said:f}",)), reply) for said in near)
