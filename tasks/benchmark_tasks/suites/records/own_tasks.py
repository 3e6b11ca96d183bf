"""Fits a user's own tasks to the records, and finds those whose answers would hold among padding."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import chain
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.columns import MOST_WORDS
from benchmark_tasks.suites.records.guard import Guard
from benchmark_tasks.suites.records.padding import Padding
from benchmark_tasks.suites.records.table_padding import TablePadding
from benchmark_tasks.suites.records.words import spelt_in, words
from benchmark_tasks.suites.task import Task

# A part of a name that fits more real names than this describes a sort of thing, as `solar farm` does.
MOST_FITTING = 4

_CODE = re.compile(r"\w+(?:[-./]\w+)*")
# Words that set a record against all the others. A false match only leaves a task unpadded.
_AMONG_ALL = re.compile(
    r"\w{3,}est|most|least|best|worst|top|first|last|only|others?|else|rank\w*|average|median|percentile"
)


def with_real_ids(tasks: Sequence[Task], ids: Collection[str]) -> list[Task]:
    """Gives an ID that was typed in another letter case as the one record's that it can mean."""
    uses = Counter(map(str.casefold, ids))
    folded = {key.casefold(): key for key in ids if uses[key.casefold()] == 1}

    def real(keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(folded.get(key.casefold(), key) for key in keys))

    placed = (task.replace(evidence=real(task.evidence)) for task in tasks)
    return [task.replace(answer=real(task.answer)) if task.type == "ids" else task for task in placed]


def check_ids(tasks: Sequence[Task], by_id: Mapping[str, Record], path: Path) -> list[str]:
    """Refuses evidence that names no record. Returns a warning for answers that name none."""
    like = f"Use IDs such as {max(by_id)}."
    if lost := [f"{key} (task {task.id})" for task in tasks for key in task.evidence if key not in by_id]:
        raise CtxbenchError(f"{path}: this evidence names no record: {some(lost)}. {like}")
    answers = [(task, key) for task in tasks if task.type == "ids" for key in task.answer]
    unknown = [f"{key} (task {task.id})" for task, key in answers if key not in by_id]
    return [f"{path}: these answers name no record: {some(unknown)}. {like}"] if unknown else []


def _listed(record: Record) -> set[str]:
    return set(chain(*record.refs.values()))


def _is_named(record: Record, task: Task, guard: Guard) -> bool:
    """Whether the question picks the record by its ID or name, and not by what its cells hold."""
    typed, key = set(words(task.question)), record.id.partition(":")[2].casefold()
    quantity = key.isdecimal() and len(key) < 3 and not set(words(record.kind)) <= typed
    if key in _CODE.findall(task.question.casefold()) and not quantity:
        return True
    part = spelt_in(record.name, task.question)
    cells = [set(words(cell)) for cell in record.fields.values() if cell != record.name]
    if record.id in task.answer or record.name in task.answer:
        # Where the record is itself the answer, a word of its name may be meant as a cell's.
        part = part.difference(*(cell for cell in cells if len(cell) <= MOST_WORDS))
    if part and part == set(words(record.name)):
        return True
    part = part.difference(*(cell for cell in cells if cell <= typed), words(record.kind))
    return bool(part) and len(set(guard.fitting(" ".join(part)))) <= MOST_FITTING


def _figures(evidence: Sequence[Record]) -> Iterator[Decimal]:
    """The numbers that these records give by themselves: cells, sums, differences and lengths of lists."""
    for label in {label for record in evidence for label in record.fields}:
        with suppress(InvalidOperation):
            values = [Decimal(record.value(label)) for record in evidence]
            yield from (*values, sum(values, Decimal()), max(values) - min(values))
    for record in evidence:
        yield from (Decimal(len(keys)) for keys in record.refs.values())


def _gives_answer(task: Task, evidence: Sequence[Record]) -> bool:
    if task.type == "ids":
        return set(task.answer) <= set(task.evidence).union(*map(_listed, evidence))
    if task.type not in ("number", "text", "list"):
        return True
    said = set(words(" ".join(chain(*((each.text, *each.typed.values()) for each in evidence)))))
    found = [set(words(answer)) <= said for answer in task.answer]
    if task.type == "number":
        return all(found) or Decimal(task.answer[0]) in _figures(evidence)
    return all(found) if task.type == "list" else any(found)


def holds_among_padding(task: Task, by_id: Mapping[str, Record], guard: Guard) -> bool:
    """Whether the question names its evidence, or a record linked to it, and that alone gives the answer.

    Padding keeps clear of the names in a question. It cannot keep clear of a count, a filter or a ranking.
    """
    evidence = [by_id[key] for key in task.evidence]
    if task.sql or not evidence or not _gives_answer(task, evidence):
        return False
    around = [by_id[key] for key in set(task.evidence).union(*map(_listed, evidence)) if key in by_id]
    named = {record.id: record for record in around if _is_named(record, task, guard)}
    rest = set(words(task.question)).difference(*(words(record.name) for record in named.values()))
    reached = set(named).union(*map(_listed, named.values()))
    return not any(map(_AMONG_ALL.fullmatch, rest)) and all(
        record.id in reached or not _listed(record).isdisjoint(named) for record in evidence
    )


def typed_ids(tasks: Sequence[Task], records: Sequence[Record]) -> Iterator[str]:
    """Whatever a task could mean as an ID, with or without its kind. Padding takes none of them."""
    kinds = {record.kind for record in records}
    for task in tasks:
        for code in (*task.answer, *_CODE.findall(task.question)):
            yield from (code, *(f"{kind}:{code}" for kind in kinds))


def protect(task: Task, by_id: Mapping[str, Record], padding: Padding, guard: Guard) -> None:
    """Keeps out of the padding whatever would give the task a second answer."""
    about = {by_id[key].name for key in task.evidence}
    linked = (by_id[key].name for own in task.evidence for key in _listed(by_id[own]) if key in by_id)
    guard.protect(task.question, about.union(name for name in linked if spelt_in(name, task.question)))
    if isinstance(padding, TablePadding):
        padding.prose.withhold(about)
    for record in by_id.values() if task.asked_at else ():
        # An invented past would be the answer.
        if record.name in about and task.asked_at and task.asked_at < record.updated:
            padding.close(record)
