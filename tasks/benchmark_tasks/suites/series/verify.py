"""Works out every answer again from a finished store. It shares no code with the generator, on purpose."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from statistics import mean

from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.task import Task


def _between(records: Sequence[Record], name: str, first: str, last: str) -> dict[str, Fraction]:
    start = bisect_left(records, first, key=lambda record: record.id)
    inside = records[start : bisect_right(records, last, key=lambda record: record.id)]
    return {each.id: Fraction(each.value(name)) for each in inside if each.value(name)}


def _solve(how: Mapping[str, str], values: dict[str, Fraction], others: dict[str, Fraction]) -> object:
    absent = [when for when in how.get("slots", "").split(",") if when not in values]
    extreme = (max if how["op"].endswith("highest") else min)(values.values())
    match how["op"]:
        case "sum":
            return sum(values.values())
        case "mean":
            return round(mean(values.values()), int(how["places"]))
        case "above":
            return len([value for value in values.values() if value > Fraction(how["limit"])])
        case "higher":
            return "true" if mean(values.values()) > mean(others.values()) else "false"
        case "missing":
            return len(absent)
        case "when_missing":
            return " or ".join(absent)
        case "when_highest" | "when_lowest":
            return " or ".join(when for when, value in values.items() if value == extreme)
    return extreme


def disagreements(store: Store, tasks: Sequence[Task]) -> list[str]:
    records, found = sorted(store.records(), key=lambda record: record.id), []
    for task in (task for task in tasks if task.derivation):
        how = task.derivation
        values = _between(records, how["field"], how["first"], how["last"])
        others = _between(records, how["field"], how.get("other_first", ""), how.get("other_last", ""))
        if {*values, *others} != set(task.evidence):
            found.append(f"{task.id} has other readings in the store than in its evidence")
        elif (answer := _solve(how, values, others)) != (
            Fraction(task.answer[0]) if task.type == "number" else task.answer[0]
        ):
            found.append(f"{task.id} works out as {answer}")
    return found
