"""Works out every answer again from a finished store. It shares no code with the generator, on purpose."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from fractions import Fraction

from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.records.queries import verify as queries
from benchmark_tasks.suites.task import Ask, Task, TaskType


def _key(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.lower()))


class _Index:
    """Holds only the records that the tasks name, so a large store is checked in little memory."""

    def __init__(self, store: Store, tasks: Sequence[Task]) -> None:
        names = {_key(name) for task in tasks if task.ask for name in task.ask.names}
        wanted = {key for task in tasks for key in (*task.evidence, *task.traps)}
        self.named: dict[str, list[Record]] = defaultdict(list)
        self.by_id: dict[str, Record] = {}
        asks = [task.ask for task in tasks if task.ask]
        self.dated: dict[str, set[str]] = {ask.dates[0]: set() for ask in asks if ask.shape == "dated"}
        self.saying: dict[str, list[Record]] = {_key(a.names[0]): [] for a in asks if a.shape == "mentions"}
        for record in store.records():
            if record.updated in self.dated:
                self.dated[record.updated].add(record.id)
            if self.saying:
                text = f" {_key(' '.join([record.name, *record.fields.values()]))} "
                for phrase in (each for each in self.saying if f" {each} " in text):
                    self.saying[phrase].append(record)
            if _key(record.name) in names:
                self.named[_key(record.name)].append(record)
            if record.id in wanted:
                self.by_id[record.id] = record

    def holding(self, name: str, day: str) -> list[Record]:
        begun = [record for record in self.named[_key(name)] if record.updated <= day]
        latest = max((record.updated for record in begun), default=None)
        return [record for record in begun if record.updated == latest]


def _listed(records: Sequence[Record], label: str) -> set[str]:
    return {key for record in records for key in record.refs.get(label, ())}


def _values(records: Sequence[Record], label: str, type: TaskType) -> set[str]:
    """A text is accepted as it is shown too."""
    values = {record.value(label) for record in records}
    if type == "boolean":
        return {str(value.lower() in ("yes", "true")).lower() for value in values}
    return values | {record.fields.get(label, "") for record in records if type == "text"}


def _newest(records: Sequence[Record]) -> set[str]:
    """An earlier version of a thing repeats its text, and is no second answer."""
    return {
        record.id
        for record in records
        if not any(other.name == record.name and other.updated > record.updated for other in records)
    }


def _solve(ask: Ask, today: str, type: TaskType, index: _Index) -> tuple[set[str], set[str]]:
    """Returns the answer, and the records that it was read from."""
    found = [index.holding(name, day) for name in ask.names for day in ask.dates or (today,)]
    read = {record.id for records in found for record in records}
    lists = [_listed(records, ask.label) for records in found]
    named = [record for records in found for record in records]
    match ask.shape:
        case "value" | "value_now" | "value_on":
            return _values(named, ask.label, type), read
        case "keyed":
            keyed = [index.by_id[key] for key in ask.names if key in index.by_id]
            return _values(keyed, ask.label, type), set(ask.names)
        case "same":
            return {"true" if len({each.value(ask.label) for each in named}) == 1 else "false"}, read
        case "higher":
            sizes = {record.name: Fraction(record.value(ask.label) or 0) for record in named}
            return {key for key, size in sizes.items() if size == max(sizes.values())}, read
        case "through":
            reached = [index.by_id[key] for key in lists[0] if key in index.by_id]
            return _values(reached, ask.onward, type), read | lists[0]
        case "mentions":
            return (saying := _newest(index.saying[_key(ask.names[0])])), saying
        case "published":
            return {record.updated for record in index.named[_key(ask.names[0])]}, read
        case "later":
            return {one.id for one in named if all(one.updated >= other.updated for other in named)}, read
        case "dated":
            return index.dated[ask.dates[0]], index.dated[ask.dates[0]]
        case "id" | "id_now" | "id_on" | "id_pair":
            return read, read
        case "refs" | "refs_now" | "refs_on":
            return lists[0], read
        case "shared":
            return lists[0] & lists[1], read
        case "added":
            return lists[1] - lists[0], read
        case "follow":
            followed = [index.by_id[key] for key in lists[0] if key in index.by_id]
            return _listed(followed, ask.onward), read | lists[0]


def disagreements(store: Store, tasks: Sequence[Task]) -> list[str]:
    index = _Index(store, tasks)
    found = queries.disagreements(store, tasks)
    for task in tasks:
        if missing := [key for key in (*task.evidence, *task.traps) if key not in index.by_id]:
            found.append(f"{task.id} needs {missing[0]}, which the store lacks")
        elif task.ask:
            answer, read = _solve(task.ask, task.asked_at or date.max.isoformat(), task.type, index)
            if answer != set(task.answer) or read != set(task.evidence):
                found.append(f"{task.id} works out as {sorted(answer)} from {sorted(read)}")
    return found
