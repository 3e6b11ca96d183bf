"""Works out a question again from a store, in exact fractions. It uses no SQL and none of the generator."""

import json
import operator
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from benchmark_tasks.data.record import FOOTER, Record, Store
from benchmark_tasks.suites.task import Task

Asked = dict[str, Any]

_COMPARE = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}


def _exact(text: str) -> Any:
    """A number if the text is a plain decimal."""
    whole, point, part = text.removeprefix("-").partition(".")
    plain = text.isascii() and whole.isdecimal() and (part.isdecimal() or not point)
    return Fraction(text) if plain and (whole == "0" or whole[0] != "0") and len(whole) < 19 else text


def _cell(record: Record, column: str, asked: Asked) -> str:
    if column in record.fields or column != asked.get("name"):
        return record.value(column)
    return "" if record.name == record.id.replace(":", " ", 1) else record.name


def _meets(record: Record, condition: Asked, asked: Asked) -> bool:
    cell, values = _cell(record, condition["column"], asked), condition["values"]
    if not cell:
        return False
    if condition["operator"] == "has":
        return values[0] in cell[1:-1].split(", ")
    if compare := _COMPARE.get(condition["operator"]):
        return bool(compare(_exact(cell), _exact(values[0])))
    return _exact(cell) in map(_exact, values) or record.fields.get(condition["column"]) in values


def _read(record: Record, column: str, asked: Asked) -> Any:
    """A truth value is answered as it is spelt."""
    cell = _cell(record, column, asked)
    return _exact(record.fields.get(column, cell) if cell in ("yes", "no") else cell)


def _ranked(asked: Asked, targets: Sequence[Any], measures: Sequence[Any]) -> set[Any]:
    """Empty if a tie decides it."""
    if asked["operation"] in ("top", "listed"):
        scored = list(
            zip(measures if asked["operation"] == "top" else range(len(targets)), targets, strict=True)
        )
    else:
        groups = defaultdict(list)
        for target, measure in zip(targets, measures, strict=True):
            groups[target].append(1 if asked["operation"] == "mode" else measure)
        groups.pop("", None)
        mean = asked["operation"] == "top_avg"
        scored = [(Fraction(sum(own), len(own) if mean else 1), key) for key, own in groups.items()]
    scored.sort(key=lambda each: each[0], reverse=asked.get("descending", False))
    start = asked.get("skip", 0)
    end = start + asked.get("take", 1)
    deciding = [score for score, _ in scored[: end + 1]]
    return {target for _, target in scored[start:end]} if len(set(deciding)) == len(deciding) else set()


def _solve(asked: Asked, records: Sequence[Record]) -> set[Any]:
    target, measure = asked.get("target", ""), asked.get("measure", "")
    places = [
        at
        for at, record in enumerate(records)
        if all(_meets(record, each, asked) for each in asked.get("where", ()))
        and (not measure or _cell(record, measure, asked))
    ]
    if asked["operation"] == "next":
        moved = (at + (-1 if asked.get("descending") else 1) for at in places)
        places = [at for at in moved if 0 <= at < len(records)]
    targets = [_read(records[at], target, asked) for at in places]
    measures = [_read(records[at], measure, asked) for at in places]
    match asked["operation"]:
        case "exists":
            return {"true" if places else "false"}
        case "count":
            return {len(places)}
        case "distinct":
            return {len(set(targets) - {""})}
        case _ if not places:
            return set()
        case "select" | "next":
            return set(targets)
        case "sum":
            return {sum(measures)}
        case "avg":
            return {round(sum(measures) / len(measures), 2)}
        case "min" | "max":
            return {(min if asked["operation"] == "min" else max)(measures)}
        case "range":
            return {max(measures) - min(measures)}
    return _ranked(asked, targets, measures)


def _agrees(task: Task, found: set[Any]) -> bool:
    """A text's last accepted answer is its value. The one before it is the cell as shown."""
    given = set(map(_exact, task.answer[-1:] if task.type == "text" else task.answer))
    if task.type == "number" and len(found) == 1 and not any(isinstance(each, str) for each in found | given):
        return bool(abs(min(found) - min(given)) <= abs(min(found)) / 10**12)
    return found == given


def disagreements(store: Store, tasks: Sequence[Task]) -> list[str]:
    """Lists the tasks whose answer works out otherwise.

    Also checks that the evidence alone, where there is any, gives the answer.
    """
    queried = [task for task in tasks if "query" in task.derivation]
    records = [record for record in store.records() if record.kind != FOOTER] if queried else []
    problems = []
    for task in queried:
        asked, evidence = json.loads(task.derivation["query"]), set(task.evidence)
        rows = [each for each in records if each.kind == task.derivation.get("kind", each.kind)]
        if not _agrees(task, found := _solve(asked, rows)):
            problems.append(f"{task.id} works out as {sorted(map(str, found))}")
        elif evidence and not _agrees(task, _solve(asked, [each for each in rows if each.id in evidence])):
            problems.append(f"{task.id} does not follow from its evidence")
    return problems
