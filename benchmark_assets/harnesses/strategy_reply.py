"""Makes a reply of the answer that a strategy worked out, where that suits the task's type."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.record import FOOTER, Record, Store
from benchmark_tasks.data.sql.identify import record_ids
from benchmark_tasks.data.values import number_readings, without_unit

_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
# SQLite has no truth values, and gives 1 and 0.
_TRUTHS = {"true": "true", "yes": "true", "1": "true", "false": "false", "no": "false", "0": "false"}


def _number(value: str) -> str | None:
    """A plain decimal. A cell such as `$2,746.50` will do if it has one reading."""
    readings = {value} if _PLAIN.fullmatch(value) else set(number_readings(without_unit(value)[0]).values())
    return format(Decimal(readings.pop()), "f") if len(readings) == 1 else None


def reply_of(answer: Sequence[str], task_type: str) -> str | None:
    """The JSON that a model is asked for. For `ids`, the values are IDs already."""
    values = list(dict.fromkeys(filter(None, map(str.strip, answer))))
    given = None
    if values and task_type in ("list", "ids"):
        given = json.dumps(values, ensure_ascii=False)
    elif len(values) == 1 and task_type == "text":
        given = json.dumps(values[0], ensure_ascii=False)
    elif len(values) == 1 and task_type == "number":
        given = _number(values[0])
    elif len(values) == 1 and task_type == "boolean":
        given = _TRUTHS.get(values[0].casefold())
    return given and f'{{"answer": {given}}}'


def _ids(values: Sequence[str], store: Store, delivered: Sequence[str]) -> list[str]:
    """Empty unless each value is one record: of all, or else of those that the context holds."""
    spelt = b"|".join(re.escape(json.dumps(each, ensure_ascii=False)[1:].encode()) for each in values)
    names_one = re.compile(rb'"(?:id|name)": "(?:[^":]*:)?(?:%b)' % spelt)
    with store.path.open("rb") as file:
        records = [
            each for each in map(Record.from_json, filter(names_one.search, file)) if each.kind != FOOTER
        ]
    for among in (records, [each for each in records if each.id in delivered]):
        with suppress(ValueError):
            return record_ids(values, among)
    return []


def strategy_reply(context: Context, task_type: str, store: Store) -> str | None:
    """None if the model has to read the context."""
    if not context.answer or context.tools or context.granted:
        return None
    values = [each.strip() for each in context.answer]
    return reply_of(_ids(values, store, context.record_ids) if task_type == "ids" else values, task_type)
