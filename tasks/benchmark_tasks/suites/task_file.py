"""A user's own tasks. A question and its answer are enough; the rest is made or inferred."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, get_args
from warnings import catch_warnings

from benchmark_tasks.data.dates import moment_readings, parse_date, settled_orders
from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.rows import column_name
from benchmark_tasks.data.yaml_tree import parse_yaml
from benchmark_tasks.suites.answers import inferred_type, typed_answer
from benchmark_tasks.suites.task import Origin, Task, TaskType
from benchmark_tasks.suites.task_rows import DOCUMENT_FIELDS, FIELDS, named_fields, rows_of

NO_VALUE = ("null", "NULL", "~", "nan", "NaN")  # as programs write an optional field that is not set

# An answer from prose that is longer than this will be put in other words, so it needs the judge.
MOST_WORDS_BY_RULE = 12
MOST_PROBLEMS = 5

_RECORD_ID = re.compile(r"[a-z][a-z0-9_]*:(?!//)[^\s@]+")


@dataclass(frozen=True)
class TaskFile:
    """A file's tasks.

    `untyped` has the IDs of the tasks whose type was inferred, or is left to their query's result.
    """

    tasks: tuple[Task, ...]
    warnings: tuple[str, ...]
    lines: Mapping[str, int]
    untyped: frozenset[str] = frozenset()

    def resolved(self, path: Path, resolve: Callable[[Task], Task]) -> list[Task]:
        """Each task as `resolve` gives it. The first few that raise `ValueError` are refused together."""
        tasks, problems = [], []
        for task in self.tasks:
            try:
                tasks.append(resolve(task))
            except ValueError as error:
                problems.append(f"{path}, line {self.lines[task.id]}, task {task.id}: {error}")
                if len(problems) == MOST_PROBLEMS:
                    break
        if problems:
            raise CtxbenchError("\n".join(problems))
        return tasks


def _text(value: object, field: str) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"`{field}` must be one value. If it is text, put quotes around it")
    text = json.dumps(value) if isinstance(value, bool) else "" if value is None else str(value).strip()
    if re.search(r"[\ud800-\udfff]", text):
        raise ValueError(f"`{field}` holds half of a character. Remove the lone \\u escape")
    if re.search(r"[\x00-\x08\x0e-\x1f]", text):
        raise ValueError(f"`{field}` holds a control character. Remove it")
    return text.replace("\xa0", " ")


def _quoted_list(cell: str) -> list[str] | None:
    """A list of texts as JSON writes it, or as Python and pandas do."""
    for parse in (json.loads, ast.literal_eval) if re.fullmatch(r"\[\s*(['\"].*)?\]", cell, re.S) else ():
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            catch_warnings(action="ignore"),
        ):
            listed = parse(cell)
            if isinstance(listed, list) and all(isinstance(item, str) for item in listed):
                return listed
    return None


def _items(value: object, field: str) -> tuple[str, ...]:
    """A list, or one cell that holds a list."""
    if not isinstance(value, list):
        cell = _text(value, field)
        if (listed := _quoted_list(cell)) is not None:
            return _items(listed, field)
        if cell.startswith("["):
            try:
                return _items(parse_yaml(cell, field).value, field)
            except CtxbenchError:
                raise ValueError(f"`{field}` is not a list. Write it as [a, b]") from None
        value = cell.split(next((mark for mark in "\n|;" if mark in cell), ","))
    return tuple(text for item in value if (text := _text(item, field)))


def _passages(value: object, field: str) -> tuple[str, ...]:
    """Prose is never cut at a comma. One cell holds several passages only as a list of quoted texts."""
    if isinstance(value, str) and (listed := _quoted_list(value.strip())) is not None:
        value = listed
    items = value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(text for item in items if (text := _text(item, field))))


def _choice_letter(answer: str, choices: tuple[str, ...]) -> str:
    if not 2 <= len(choices) <= len(ascii_uppercase):
        raise ValueError("a choice task needs 2 to 26 `choices`")
    letters = ascii_uppercase[: len(choices)]
    by_letter = {letter for letter in letters if letter == answer.upper()}
    by_text = {letters[at] for at, choice in enumerate(choices) if choice.casefold() == answer.casefold()}
    if len(by_letter or by_text) != 1:
        raise ValueError(f"the answer {answer!r} is not one choice. Give a letter from A to {letters[-1]}")
    return (by_letter or by_text).pop()


def _inferred(given: object, quoted: bool) -> TaskType:
    """A list is accepted answers for prose, and values for a table. Commas list only IDs or numbers."""
    values = _passages(given, "answer")
    if quoted and len(values) == 1 and len(values[0].split()) > MOST_WORDS_BY_RULE:
        return "open"
    if quoted:
        return inferred_type(values) if len(values) == 1 else "text"
    try:
        items = _items(given, "answer")
    except ValueError:
        return "text"  # it only starts with a bracket
    if all(map(_RECORD_ID.fullmatch, items)) and (items or str(given).strip() == "[]"):
        return "ids"
    numbers = ", " in str(given) and all(inferred_type([item]) == "number" for item in items)
    marked = len(items) > 1 and (numbers or re.search(r"[\n|;]", str(given).strip()))
    return "list" if marked or (items and str(given).lstrip().startswith("[")) else inferred_type(values)


def _answer(kind: TaskType, given: object, choices: tuple[str, ...], quoted: bool) -> tuple[str, ...]:
    if kind in ("open", "text"):
        if not (accepted := _passages(given, "answer")) and kind == "text" and not quoted:
            raise ValueError("a `text` answer cannot be empty. If the data has no answer, use the type `ids`")
        return accepted
    if kind == "choice":
        return (_choice_letter(_text(given, "answer"), choices),)
    values = _items(given, "answer") if kind in ("ids", "list") else _passages(given, "answer")
    return typed_answer(values, kind)[1]


def _date_orders(rows: list[tuple[int, Any]]) -> set[str]:
    """The orders of day and month that the tasks' dates settle."""
    fields = (field for _, row in rows if isinstance(row, dict) for field in row.items())
    readings = (moment_readings(str(value)) for key, value in fields if column_name(key) == "asked_at")
    return settled_orders(readings)


def _day(text: str, orders: set[str]) -> str:
    settled = moment_readings(text).get(min(orders)) if len(orders) == 1 else None
    return (settled.date() if settled else parse_date(text)).isoformat()


def _has(row: Mapping[str, Any], field: str) -> bool:
    return not (row.get(field) is None or isinstance(row[field], float) or not str(row[field]).strip())


def _one_of(given: str, field: str, valid: object) -> Any:
    if given.casefold() not in get_args(valid):
        raise ValueError(f"the {field} {given.casefold()!r} is not one of {', '.join(get_args(valid))}")
    return given.casefold()


def _type(row: Mapping[str, Any], quoted: bool) -> Any:
    if _has(row, "type"):
        return _one_of(_text(row["type"], "type"), "type", TaskType)
    if _has(row, "choices") or _has(row, "rubric"):
        return "choice" if _has(row, "choices") else "open"
    return _inferred(row["answer"], quoted) if _has(row, "answer") else "text"


def _task(row: dict[str, Any], quoted: bool, orders: set[str], origin: Origin, made: Counter[str]) -> Task:
    """A made ID follows the question and not its line, so that adding a row pays for no other again."""
    if not _has(row, "question"):
        raise ValueError("the task has no `question`")
    text = {
        field: _text(row.get(field), field)
        for field in FIELDS
        if field not in ("answer", "choices", "evidence")
    }
    kind = _type(row, quoted)
    if not (_has(row, "answer") or text["sql"] or (kind == "open" and text["rubric"])):
        raise ValueError("the task has no `answer`. For a question that the data does not answer, write []")
    choices = _items(row.get("choices"), "choices")
    if choices and kind != "choice":
        raise ValueError("only a task of type `choice` takes `choices`")
    if not (key := text["id"]):
        made[key := f"q-{digest(text['question'])[:8]}"] += 1
        key += f"-{made[key]}" * (made[key] > 1)
    return Task(
        id=key,
        type=kind,
        question=text["question"],
        answer=_answer(kind, row["answer"], choices, quoted) if _has(row, "answer") else (),
        sql="" if _has(row, "answer") else text["sql"],
        choices=choices,
        evidence=tuple(dict.fromkeys((_passages if quoted else _items)(row.get("evidence"), "evidence"))),
        asked_at=_day(text["asked_at"], orders) if text["asked_at"] else None,
        behaviour=text["behaviour"] or "own",
        cluster=text["cluster"] or ("" if quoted else text["id"] or key[: len("q-") + 8]),
        store=_text(row.get("document"), "document") if quoted else "",
        rubric=text["rubric"],
        profile=text["profile"],
        origin=_one_of(text["origin"] or origin, "origin", Origin),
    )


def _fields(row: object, known: tuple[str, ...], ignored: set[str]) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise ValueError("a task needs the fields `question` and `answer`")
    fields = named_fields(row)
    if "origin" in fields and str(fields["origin"]).casefold() not in ("", *get_args(Origin)):
        ignored.add("origin")  # a column of the user's own, such as where a question was heard
        del fields["origin"]
    for key in sorted(fields.keys() - known - ignored):
        if meant := nearest(key, [field for field in known if field not in fields], cutoff=0.75):
            raise ValueError(f"unknown field `{key}`. Rename it to `{meant}`")
        ignored.add(key)
    kept = ("id", "question", "answer")
    return {key: value for key, value in fields.items() if key in kept or str(value) not in NO_VALUE}


def read_task_file(path: Path, quoted: bool = False, queries: bool = False) -> TaskFile:
    """Reads a user's tasks.

    With `quoted`, evidence is passages and not IDs, and a task can name its `document`.
    With `queries`, a task may have `sql` in place of its answer, and the caller runs it.
    """
    tasks: dict[str, Task] = {}
    lines: dict[str, int] = {}
    known = tuple(FIELDS | DOCUMENT_FIELDS if quoted else FIELDS)
    ignored, untyped, made = set[str](), set[str](), Counter[str]()
    rows, opening = rows_of(path)
    origin: Origin = "drafted" if "model-labelled" in opening.casefold() else "brought"
    orders = _date_orders(rows)
    for line, row in rows:
        try:
            task = _task(fields := _fields(row, known, ignored), quoted, orders, origin, made)
            if task.id in tasks:
                raise ValueError(f"the id {task.id!r} is used twice. Give each task its own")
            if task.sql and not queries:
                raise ValueError("`sql` runs only on a table. Give this task an `answer`")
        except ValueError as error:
            raise CtxbenchError(f"{path}, line {line}: {error}.") from None
        tasks[task.id], lines[task.id] = task, line
        untyped.update(() if _has(fields, "type") else [task.id])
    if not tasks:
        raise CtxbenchError(f"{path} holds no tasks. Add one with a question and its answer.")
    warnings = (f"{path}: these fields are not used: {some(sorted(ignored))}.",) if ignored else ()
    return TaskFile(tuple(tasks.values()), warnings, lines, frozenset(untyped))
