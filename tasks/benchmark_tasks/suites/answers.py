"""The type of an answer that comes with none, and the form in which a task holds each type."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from benchmark_tasks.data.values import TRUTH, parse_number
from benchmark_tasks.suites.task import TaskType

FLAGS = {"yes": "true", "true": "true", "no": "false", "false": "false"}

# `007` and `1e3` are codes, and `1,250` and `6,8` have two readings, so these stay text as typed.
_NUMBER = re.compile(r"[-−]?(?:(?:0|[1-9]\d{0,14})(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)")


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        return bool(_NUMBER.fullmatch(text)) and parse_number(text).is_finite()
    return False


def inferred_type(values: Sequence[str]) -> TaskType:
    if len(values) != 1:
        return "list"
    if values[0].casefold() in FLAGS:
        return "boolean"
    return "number" if _is_number(values[0]) else "text"


def typed_answer(values: Sequence[str], type: TaskType | None) -> tuple[TaskType, tuple[str, ...]]:
    """The type, inferred if none is given, and the answer. Raises `ValueError` if they do not agree."""
    given, values = tuple(values), tuple(dict.fromkeys(values))
    kind = type or inferred_type(values)
    if kind == "list":
        return kind, given  # the three highest marks may be 5, 5 and 4
    if kind not in ("boolean", "number"):
        return kind, values
    if len(values) != 1:
        raise ValueError(f"a {kind} is one value, and the answer has {len(values)}. Use the type `list`")
    if kind == "number":
        return kind, (format(parse_number(values[0]), "f"),)
    if values[0].casefold() not in TRUTH:
        raise ValueError(f"the answer {values[0]!r} is not true or false")
    return kind, (json.dumps(TRUTH[values[0].casefold()]),)
