"""Reads a question set, and splits it into the part to tune on and the part that is held out."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.sources.detection import posix_name
from benchmark_tasks.data.text import read_text
from benchmark_tasks.suites.answers import typed_answer
from benchmark_tasks.suites.task import Task, TaskType
from benchmark_tasks.suites.task_rows import MAX_MEGABYTES, json_lines, named_fields

Split = Literal["all", "tuning", "held-out"]


def is_held_out(key: str) -> bool:
    """Whether a key is in the held-out part.

    By the first byte of a hash, so the side of a file or question depends on no other. Never change it.
    """
    return hashlib.sha256(key.encode()).digest()[0] % 2 == 1


def _texts(given: object, field: str) -> tuple[str, ...]:
    items = given if isinstance(given, list) else [] if given is None else [given]
    if any(isinstance(item, list | dict) for item in items):
        raise ValueError(f"`{field}` must be a list of texts")
    texts = (
        item.strip() if isinstance(item, str) else json.dumps(item) for item in items if item is not None
    )
    return tuple(text.encode(errors="replace").decode() for text in texts if text)


def _stated_type(row: dict[str, Any], answers: Sequence[str]) -> TaskType | None:
    """DataBench's `kind` tells a list that has one value, and a category that looks like a number."""
    if str(row.get("any")).casefold() in ("true", "1") and len(answers) > 1:
        return "text"
    kind = str(row.get("kind", ""))
    return "list" if kind.startswith("list") else "text" if kind == "category" and len(answers) == 1 else None


def _task(given: object, line: int) -> Task:
    if not isinstance(given, dict):
        raise ValueError("a question is an object with `data`, `question` and `answers`")
    row = named_fields(given)
    for field in ("data", "question"):
        if not (isinstance(row.get(field), str) and row[field].strip()):
            raise ValueError(f"the question has no `{field}`")
    if not (answers := _texts(row.get("answer"), "answers")):
        raise ValueError("the question has no `answers`")
    kind, answer = typed_answer(answers, _stated_type(row, answers))
    return Task(
        id=next(iter(_texts(row.get("id"), "id")), f"line-{line}"),
        type=kind,
        question=_texts(row["question"], "question")[0],
        answer=answer,
        evidence=_texts(row.get("evidence"), "evidence"),
        behaviour=next(iter(_texts(row.get("behaviour"), "behaviour")), "own"),
        store=posix_name(_texts(row["data"], "data")[0]),
        cluster="",
        origin="brought",
    )


def _tasks(path: Path) -> Iterator[Task]:
    seen = set()
    for line, row in json_lines(read_text(path, MAX_MEGABYTES), path):
        try:
            if (task := _task(row, line)).id in seen:
                raise ValueError(f"the id {task.id!r} is used twice. Give each question its own")
        except ValueError as error:
            raise CtxbenchError(f"{path}, line {line}: {error}.") from None
        seen.add(task.id)
        yield task


def read_questions(path: Path, split: Split = "all") -> list[Task]:
    """Reads a set's questions.

    In the file's order. `store` is the file asked about, and `evidence` has quotations from it.
    Questions on one file share a cluster and a side of the split. Where the set has one file only, each
    question stands alone.
    """
    tasks = list(_tasks(path))
    several = len({task.store for task in tasks}) > 1
    tasks = [task.replace(cluster=task.store if several else task.id) for task in tasks]
    kept = [task for task in tasks if split == "all" or is_held_out(task.cluster) == (split == "held-out")]
    if not kept:
        part = f" in its {split} part. Remove `split`" if tasks else ". Write one on each line"
        raise CtxbenchError(f"{path} has no question{part}.")
    return kept


def file_in(path: Path, name: str) -> Path:
    """A file that the set names. A set may come from anywhere, so it names none outside its folder."""
    if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts or "\0" in name:
        raise CtxbenchError(f"{name!r} is outside the folder of {path.name}. Move it there.")
    return path.parent / name


def name_asked_of(path: Path, question: str) -> str:
    """The file of which the set asks this question, or else its only file."""
    typed, tasks = question.casefold().split(), read_questions(path)
    files = {task.store for task in tasks}
    asked = {task.store for task in tasks if task.question.casefold().split() == typed}
    if len(meant := asked or files) > 1:
        raise CtxbenchError(
            f"{path} is a question set on {len(files):,} files, and this question does not tell "
            f"which is meant. Give one of them, such as {path.parent / min(meant)}."
        )
    return meant.pop()
