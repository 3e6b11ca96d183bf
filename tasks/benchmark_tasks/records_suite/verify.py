"""Works out every answer again from a finished store. It shares no code with the generator, on purpose."""

import re
from collections import defaultdict
from collections.abc import Sequence

from benchmark_tasks.record import Record, Store
from benchmark_tasks.task import Ask, Task


def _key(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.lower()))


class _Index:
    """Holds only the records that the tasks name, so a large store is checked in little memory."""

    def __init__(self, store: Store, tasks: Sequence[Task]) -> None:
        names = {_key(name) for task in tasks if task.ask for name in task.ask.names}
        wanted = {key for task in tasks for key in (*task.evidence, *task.traps)}
        self.named: dict[str, list[Record]] = defaultdict(list)
        self.by_id: dict[str, Record] = {}
        for record in store.records():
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


def _solve(ask: Ask, today: str, index: _Index) -> tuple[set[str], set[str]]:
    """Returns the answer, and the records that it was read from."""
    found = [index.holding(name, day) for name in ask.names for day in ask.dates or (today,)]
    read = {record.id for records in found for record in records}
    lists = [_listed(records, ask.label) for records in found]
    match ask.shape:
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
    found = []
    for task in tasks:
        if missing := [key for key in (*task.evidence, *task.traps) if key not in index.by_id]:
            found.append(f"{task.id} needs {missing[0]}, which the store lacks")
        elif task.ask and task.asked_at:
            answer, read = _solve(task.ask, task.asked_at, index)
            if answer != set(task.answer) or read != set(task.evidence):
                found.append(f"{task.id} works out as {sorted(answer)} from {sorted(read)}")
    return found
