"""Settles the answers of a user's own tasks against the data: runs their queries, and types the untyped."""

import re
from collections.abc import Iterable
from pathlib import Path
from string import ascii_uppercase

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.database import Database, QueryError
from benchmark_tasks.data.sql.intent import is_yes_or_no
from benchmark_tasks.suites.records.query_answers import answer_of
from benchmark_tasks.suites.task import Task
from benchmark_tasks.suites.task_file import TaskFile


def _records(database: Database) -> Iterable[Record]:
    return (record for relation in database.relations for record in relation.records)


def _queried(task: Task, untyped: bool, database: Database) -> Task:
    stated = None if untyped and task.type == "text" else task.type
    rows = database.run(task.sql)
    database.require_same_case(task.sql)
    if stated is None and set(rows) in ({(0,)}, {(1,)}) and is_yes_or_no(task.sql):
        stated = "boolean"
    kind, answer = answer_of(rows, stated, _records(database))
    if task.type == "choice":
        letters = dict(zip(map(str.casefold, task.choices), ascii_uppercase, strict=False))
        if len(answer) != 1 or answer[0].casefold() not in letters:
            raise ValueError(f"the result ({some(answer) or 'empty'}) is not one of the `choices`")
        answer = (letters[answer[0].casefold()],)
    return task.replace(type=kind, answer=answer)


def _retyped(task: Task, cells: set[str], kinds: set[str]) -> Task:
    """`Oslo, Lima` is a list if those are two cells, and a text if it is one. `en:milk` need be no ID."""
    prefixes = {key.partition(":")[0].lower() for key in task.answer}
    if task.type == "ids" and prefixes and prefixes.isdisjoint(kinds):
        return task.replace(type="list" if len(task.answer) > 1 else "text")
    if task.type == "text" and len(task.answer) == 1 and task.answer[0].casefold() not in cells:
        for between in (r", *", r",? +(?:and|&) +|, *"):
            parts = tuple(dict.fromkeys(re.split(between, task.answer[0])))
            if len(parts) > 1 and all(part.casefold() in cells for part in parts):
                return task.replace(type="list", answer=parts)
    if task.type == "list" and not cells.issuperset(map(str.casefold, task.answer)):
        wholes = (between.join(task.answer) for between in ("; ", ";", " | ", "|", ", "))
        if whole := next((each for each in wholes if each.casefold() in cells), None):
            return task.replace(type="text", answer=(whole,))
    return task


def settled(file: TaskFile, path: Path, database: Database) -> tuple[list[Task], list[str]]:
    """The tasks with their answers, and warnings."""
    texts = (text for each in _records(database) for text in (each.name, *each.fields.values()))
    cells = set(map(str.casefold, texts)) if file.untyped else set()
    kinds = {relation.kind for relation in database.relations}
    tasks = []
    for task in file.tasks:
        untyped = task.id in file.untyped
        if not task.sql:
            tasks.append(_retyped(task, cells, kinds) if untyped else task)
            continue
        try:
            tasks.append(_queried(task, untyped, database))
        except (QueryError, ValueError) as error:
            raise CtxbenchError(
                f"{path}, line {file.lines[task.id]}: the `sql` of task {task.id} gives no answer: {error}. "
                f"{database.schema()}"
            ) from None
    if empty := [task.id for task in tasks if task.sql and not task.answer]:
        return tasks, [
            f"{path}: the `sql` of these tasks finds nothing, so the right reply is that there is none: "
            f"{some(empty)}. If that is not meant, check the spelling of their values."
        ]
    return tasks, []
