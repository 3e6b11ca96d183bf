"""Ties tasks to turns, and puts them in an order of which any start is a fair sample."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.chats.history import conversation_of, in_store, one_line
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.suites.conversations.datasets import UNANSWERABLE, read_dataset
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import TaskFile

_TYPED = str.maketrans("\u2018’“”–—", "''\"\"--")


def _stratified(tasks: Mapping[str, Task], seed: int) -> list[Task]:
    """Each type comes once, and from then on in step with its share of the whole."""
    by_type: dict[str, list[Task]] = {}
    for key in shuffled(tasks, seed):
        by_type.setdefault(tasks[key].behaviour, []).append(tasks[key])
    placed = [
        (at and (at + 0.5) / len(same), -len(same), name, task)
        for name, same in by_type.items()
        for at, task in enumerate(same)
    ]
    return [task for *_, task in sorted(placed, key=lambda each: each[:3])]


def from_dataset(path: Path, only: str | None, seed: int) -> tuple[list[Task], list[str]]:
    tasks: dict[str, Task] = {}
    unplaced = []
    for asked in read_dataset(path, only):
        unplaced += asked.unplaced
        for task in asked.tasks:
            if tasks.setdefault(task.id, task) is not task:
                raise CtxbenchError(f"{path}: the id {task.id!r} is used twice. Give each question its own.")
    warning = (
        f"{path}: these name evidence that is not in their history, which is left out: {some(unplaced)}."
    )
    return _stratified(tasks, seed), [warning] if unplaced else []


def _plain(text: str) -> str:
    return one_line(text).translate(_TYPED).casefold()


class _Turns:
    """Finds a turn by our ID, by the log's own, or by a quote."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._texts = {in_store(record).id: _plain(record.shown) for record in records}
        self._named: dict[str, list[str]] = {}
        for field in ("own_conversation", "own_id"):
            found: dict[str, list[str]] = {}
            for key, record in zip(self._texts, records, strict=True):
                found.setdefault(record.fields.get(field, ""), []).append(key)
            self._named |= {name: keys for name, keys in found.items() if name}
            self._repeated = {name for name, keys in found.items() if name and len(keys) > 1}
        self._named = {key: [key] for key in self._texts} | self._named

    def of(self, given: str, conversation: str) -> list[str]:
        """The turns that evidence names. `conversation` settles a quote that several turns hold."""
        names = [given] if given in self._named else re.split(r"\s*[,;|\n]\s*", given.strip("[]"))
        if all(name in self._named for name in names):
            if twice := self._repeated.intersection(names):
                raise ValueError(f"several turns have the id {min(twice)!r}. Quote the one that is meant.")
            return [key for name in names for key in self._named[name]]
        quote = _plain(given)
        holding = [key for key, text in self._texts.items() if quote in text]
        within = self._named.get(conversation, ())
        holding = [key for key in holding if conversation_of(key) == conversation or key in within] or holding
        if not holding:
            raise ValueError(
                f'the evidence "{given[:200]}" is in no turn, and is no ID. Quote one turn word for word.'
            )
        if len(holding) > 1:
            raise ValueError(
                f'the evidence "{given[:200]}" is in several turns. Quote more, or name one: {some(holding)}.'
            )
        return holding


def _resolved(task: Task, turns: _Turns, last_day: str | None) -> Task:
    if task.type == "ids" and task.answer:
        raise ValueError("turns have no IDs to answer with. Use the type `text`, `number` or `open`.")
    keys = tuple(dict.fromkeys(key for given in task.evidence for key in turns.of(given, task.store)))
    task = task.replace(asked_at=task.asked_at or last_day, store="", evidence=keys)
    if task.answerable:
        return task
    behaviour = UNANSWERABLE if task.behaviour == "own" else task.behaviour
    return task.replace(type="text", behaviour=behaviour, evidence=(), traps=keys)


def from_file(file: TaskFile, records: Sequence[Record], path: Path) -> list[Task]:
    """Ties a file's tasks to turns. A task with no date is asked on the day of the last turn."""
    turns, last_day = _Turns(records), max(record.updated for record in records)
    return file.resolved(path, lambda task: _resolved(task, turns, None if last_day == UNDATED else last_day))


def asked_too_early(tasks: Sequence[Task], records: Sequence[Record], path: Path) -> list[str]:
    days = {in_store(record).id: record.updated for record in records}
    early = [
        task.id for task in tasks if task.asked_at and any(days[key] > task.asked_at for key in task.evidence)
    ]
    warning = (
        f"{path}: these tasks are asked before their evidence was said: {some(early)}. Check `asked_at`."
    )
    return [warning] if early else []


def asked_alike(tasks: Sequence[Task]) -> Iterator[Task]:
    """Asks every task as text, where some have no answer.

    A prompt that asks for a number, or for true or false, would give away that there is an answer.
    """
    any_unanswerable = not all(task.answerable for task in tasks)
    for task in tasks:
        if any_unanswerable and task.type in ("number", "boolean"):
            answer = {"true": "yes", "false": "no"}.get(task.answer[0], task.answer[0])
            yield task.replace(type="text", answer=(answer,), may_decline=True)
        else:
            yield task.replace(may_decline=task.type in ("text", "open"))
