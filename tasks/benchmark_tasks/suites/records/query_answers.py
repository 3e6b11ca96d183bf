"""A query's result as a task's answer."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain
from math import isfinite

from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.identify import record_ids
from benchmark_tasks.data.sql.sandbox import Value
from benchmark_tasks.suites.answers import typed_answer
from benchmark_tasks.suites.task import TaskType

MAX_VALUES = 1000

# Fewer than a float holds, so that the error of a long sum does not show.
_DIGITS = 13


def as_text(value: Value) -> str:
    """Numbers are plain decimals, and NULL is empty."""
    if isinstance(value, bytes) or (isinstance(value, float) and not isfinite(value)):
        raise ValueError("the result is neither a text nor a finite number")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else format(Decimal(f"{value:.{_DIGITS}g}"), "f")
    return "" if value is None else str(value).strip()


def answer_of(
    rows: Sequence[Sequence[Value]], type: TaskType | None, records: Iterable[Record]
) -> tuple[TaskType, tuple[str, ...]]:
    """The distinct values that are not NULL, as the given type or the one that they suggest.

    With no values, a `boolean` is false, and any other answer is that the data does not say.
    Raises `ValueError` for a result that is not of the type.
    """
    values = list(dict.fromkeys(filter(None, map(as_text, chain(*rows)))))
    if not values:
        return ("boolean", ("false",)) if type == "boolean" else ("ids", ())
    if len(values) > MAX_VALUES:
        raise ValueError(f"the result has more than {MAX_VALUES:,} values")
    if type == "text" and len(values) > 1:
        raise ValueError(f"a text is one value, and the result has {len(values)}. Use the type `list`")
    return typed_answer(record_ids(values, records) if type == "ids" else values, type)
