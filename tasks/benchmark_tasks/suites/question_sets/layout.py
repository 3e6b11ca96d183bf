"""Reads a question set, and splits it into the part to tune on and the part that is held out."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.text import read_text
from benchmark_tasks.suites.answers import typed_answer
from benchmark_tasks.suites.task import Task, TaskType
from benchmark_tasks.suites.task_rows import MAX_MEGABYTES, json_lines, named_fields

Split = Literal["all", "tuning", "held-out"]

_SUFFIXES = (".jsonl", ".ndjson")
_FILE_NAME = re.compile(
    r"[^\n:]*\.(?:csv|tsv|xlsx?|ods|parquet|jsonl?|sqlite3?|db|md|txt|html?|pdf|docx)", re.I
)
_LINES_LOOKED_AT = 20


def files_named(path: Path) -> list[str]:
    """The files that the first questions name, or none if the path is no question set.

    A table may have the columns `question` and `answers` too. In a set, `data` names a file.
    """
    if path.suffix.casefold() not in _SUFFIXES or not path.is_file():
        return []
    named = []
    with path.open("rb") as file:
        for line in islice(iter(lambda: file.readline(2**20), b""), _LINES_LOOKED_AT):
            with suppress(ValueError, RecursionError, AttributeError, OSError):
                row = named_fields(json.loads(line))
                data = row.get("data") if {"question", "answer"} <= row.keys() else None
                if (
                    isinstance(data, str)
                    and data.strip("./")
                    and (_FILE_NAME.fullmatch(data) or (path.parent / data).exists())
                ):
                    named.append(_file(data))
    return named


def _file(given: str) -> str:
    return PurePosixPath(given.replace("\\", "/")).as_posix()


def is_held_out(key: str) -> bool:
    """By the first byte of a hash, so the side of a file or question depends on no other. Never change it."""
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
        store=_file(_texts(row["data"], "data")[0]),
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
    """In the file's order. `store` is the file asked about, and `evidence` has quotations from it.

    Questions on one file share a cluster and a side of the split. Where the set has one file only, each
    question stands alone.
    """
    tasks = list(_tasks(path))
    several = len({task.store for task in tasks}) > 1
    tasks = [task.model_copy(update={"cluster": task.store if several else task.id}) for task in tasks]
    kept = [task for task in tasks if split == "all" or is_held_out(task.cluster) == (split == "held-out")]
    if not kept:
        part = f" in its {split} part. Remove `split`" if tasks else ". Write one on each line"
        raise CtxbenchError(f"{path} has no question{part}.")
    return kept
