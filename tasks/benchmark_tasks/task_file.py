"""A user's own tasks, from YAML, JSON Lines or CSV."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any, get_args

from benchmark_tasks.errors import CtxbenchError, nearest, some
from benchmark_tasks.reading.table import column_name, read_rows
from benchmark_tasks.reading.text import read_text
from benchmark_tasks.reading.values import TRUTH, parse_date, parse_number
from benchmark_tasks.reading.yaml_tree import parse_yaml
from benchmark_tasks.tables.spellings import moment_readings
from benchmark_tasks.task import Task, TaskType

MAX_MEGABYTES = 64
REQUIRED = ("id", "type", "question", "answer")
FIELDS = (*REQUIRED, "choices", "evidence", "asked_at", "behaviour", "cluster", "rubric", "profile")
PROSE = ("text", "open")
NO_VALUE = ("null", "NULL", "~", "nan", "NaN")  # as programs write an optional field that is not set

Rows = Iterator[tuple[int, Any]]


@dataclass(frozen=True)
class TaskFile:
    tasks: tuple[Task, ...]
    warnings: tuple[str, ...]
    lines: Mapping[str, int]


def _cut_off(row: dict[str, Any], key: str, value: object, line: str) -> str | None:
    """YAML ends unquoted text at ` #`, and inside braces at a comma. Both are valid, and lose words."""
    if row[key] == "" and column_name(key) not in FIELDS and not re.search(rf"{re.escape(key)}\W?\s*:", line):
        return f"a comma cuts off {key!r}"
    kind = next((str(given).casefold() for name, given in row.items() if column_name(name) == "type"), "")
    name = column_name(key)
    prose = name in ("question", "evidence", "rubric", "profile") or (name == "answer" and kind in PROSE)
    if prose and isinstance(value, str) and re.search(rf"{re.escape(value)} #\S", line):
        return f"`#` cuts the {key} off after {value!r}"
    return None


def _yaml_rows(text: str, path: Path) -> Rows:
    tree = parse_yaml(text, path)
    if tree.value and not isinstance(tree.value, list):
        raise CtxbenchError(f"{path} must be a list of tasks. Start each one with `- id:`.")
    lines = text.splitlines()
    for at, row in enumerate(tree.value or ()):
        for key in row if isinstance(row, dict) else ():
            items = enumerate(row[key]) if isinstance(row[key], list) else ()
            for line, value in [
                (tree.line([at, key]), row[key]),
                *((tree.line([at, key, n]), item) for n, item in items),
            ]:
                if problem := _cut_off(row, key, value, lines[line - 1]):
                    raise CtxbenchError(f"{path}, line {line}: {problem}. Put quotes around the text.")
        yield tree.line([at]), row


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(row := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return row


def _json_rows(text: str, path: Path) -> Rows:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line, parse_int=str, parse_float=str, object_pairs_hook=_once_each)
        except (ValueError, RecursionError) as error:
            problem = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise CtxbenchError(
                f"{path}, line {number}: not valid JSON ({problem}). Write one task on each line."
            ) from None


def _csv_rows(text: str, path: Path) -> Rows:
    lines = text.split("\n")
    for number, row in read_rows(io.StringIO(text), REQUIRED, path):
        # Spreadsheets that separate by semicolons write thousands with a point.
        grouped = row["type"].casefold() == "number" and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", row["answer"])
        if grouped and re.search(rf'(^|;) *"?{re.escape(row["answer"])}"? *(;|$)', lines[number - 1]):
            whole = row["answer"].replace(".", "")
            raise CtxbenchError(
                f"{path}, line {number}: {row['answer']!r} could be a decimal or {whole}. "
                f"Write {row['answer']}0 or {whole}."
            )
        # A spreadsheet has no way to write an empty list but an empty cell.
        says_nothing = row["type"].casefold() == "ids" and not row["answer"] and not row.get("evidence")
        yield number, {**row, "answer": []} if says_nothing else row


_READERS = {
    ".yaml": _yaml_rows,
    ".yml": _yaml_rows,
    ".jsonl": _json_rows,
    ".ndjson": _json_rows,
    ".csv": _csv_rows,
    ".tsv": _csv_rows,
}


def _text(value: object, field: str) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"`{field}` must be one value. If it is text, put quotes around it")
    text = json.dumps(value) if isinstance(value, bool) else "" if value is None else str(value).strip()
    if re.search(r"[\ud800-\udfff]", text):
        raise ValueError(f"`{field}` holds half of a character. Remove the lone \\u escape")
    if re.search(r"[\x00-\x08\x0e-\x1f]", text):
        raise ValueError(f"`{field}` holds a control character. Remove it")
    return text.replace("\xa0", " ")


def _items(value: object, field: str) -> tuple[str, ...]:
    """A list, or one cell that holds a list."""
    if not isinstance(value, list):
        cell = _text(value, field)
        if cell.startswith("["):
            try:
                return _items(parse_yaml(cell, field).value, field)
            except CtxbenchError:
                raise ValueError(f"`{field}` is not a list. Write it as [a, b]") from None
        value = cell.split(next((mark for mark in "\n|;" if mark in cell), ","))
    return tuple(text for item in value if (text := _text(item, field)))


def _passages(value: object, field: str) -> tuple[str, ...]:
    """Prose is never cut at a comma. One cell holds several passages only as a JSON list."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            listed = json.loads(value)
            value = listed if all(isinstance(item, str) for item in listed) else value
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


def _answer(kind: str, given: object, choices: tuple[str, ...], quoted: bool) -> tuple[str, ...]:
    if kind == "open" or (kind == "text" and quoted):
        return _passages(given, "answer")
    if kind == "ids":
        return tuple(dict.fromkeys(_items(given, "answer")))
    text = _text(given, "answer")
    if kind == "boolean":
        if text.casefold() not in TRUTH:
            raise ValueError(f"the answer {text!r} is not true or false")
        return (json.dumps(TRUTH[text.casefold()]),)
    if kind == "choice":
        return (_choice_letter(text, choices),)
    return (format(parse_number(text), "f") if kind == "number" else text,)


def _date_orders(rows: list[tuple[int, Any]]) -> set[str]:
    """25/04/2025 in one task says how to read 03/04/2025 in another."""
    fields = (field for _, row in rows if isinstance(row, dict) for field in row.items())
    readings = (moment_readings(str(value)) for key, value in fields if column_name(key) == "asked_at")
    return {order for ways in readings if len(ways) == 1 for order in ways}


def _day(text: str, orders: set[str]) -> str:
    settled = moment_readings(text).get(min(orders)) if len(orders) == 1 else None
    return (settled.date() if settled else parse_date(text)).isoformat()


def _task(row: dict[str, Any], quoted: bool, orders: set[str]) -> Task:
    marked_by_rubric = str(row.get("type")).strip().casefold() == "open" and row.get("rubric")
    for field in REQUIRED[:-1] if marked_by_rubric else REQUIRED:
        if row.get(field) is None or isinstance(row[field], float) or not str(row[field]).strip():
            hint = ". For a question that the data does not answer, write []" if field == "answer" else ""
            raise ValueError(f"the task has no `{field}`{hint}")
    text = {
        field: _text(row.get(field), field)
        for field in FIELDS
        if field not in ("answer", "choices", "evidence")
    }
    kind: Any = text["type"].casefold()
    if kind not in get_args(TaskType):
        raise ValueError(f"the type {kind!r} is not one of {', '.join(get_args(TaskType))}")
    choices = _items(row.get("choices"), "choices")
    if choices and kind != "choice":
        raise ValueError("only a task of type `choice` takes `choices`")
    return Task(
        id=text["id"],
        type=kind,
        question=text["question"],
        answer=_answer(kind, row.get("answer"), choices, quoted),
        choices=choices,
        evidence=tuple(dict.fromkeys((_passages if quoted else _items)(row.get("evidence"), "evidence"))),
        asked_at=_day(text["asked_at"], orders) if text["asked_at"] else None,
        behaviour=text["behaviour"] or "own",
        cluster=text["cluster"] or ("" if quoted else text["id"]),
        store=_text(row.get("document"), "document") if quoted else "",
        rubric=text["rubric"],
        profile=text["profile"],
        origin="brought",
    )


def _fields(row: object, known: tuple[str, ...], ignored: set[str]) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise ValueError(f"a task needs the fields {', '.join(REQUIRED)}")
    fields = _once_each([(column_name(key), value) for key, value in row.items()])
    for key in sorted(fields.keys() - known - ignored):
        if meant := nearest(key, [field for field in known if field not in fields], cutoff=0.75):
            raise ValueError(f"unknown field `{key}`. Rename it to `{meant}`")
        ignored.add(key)
    return {key: value for key, value in fields.items() if key in REQUIRED or str(value) not in NO_VALUE}


def read_task_file(path: Path, quoted: bool = False) -> TaskFile:
    """With `quoted`, evidence is passages and not IDs, and a task can name its `document`."""
    if path.suffix.casefold() not in _READERS:
        raise CtxbenchError(f"{path}: a task file's name must end in one of {', '.join(_READERS)}.")
    tasks: dict[str, Task] = {}
    lines: dict[str, int] = {}
    known = (*FIELDS, "document") if quoted else FIELDS
    ignored: set[str] = set()
    rows = list(_READERS[path.suffix.casefold()](read_text(path, MAX_MEGABYTES), path))
    orders = _date_orders(rows)
    for line, row in rows:
        try:
            task = _task(_fields(row, known, ignored), quoted, orders)
            if task.id in tasks:
                raise ValueError(f"the id {task.id!r} is used twice. Give each task its own")
        except ValueError as error:
            raise CtxbenchError(f"{path}, line {line}: {error}.") from None
        tasks[task.id], lines[task.id] = task, line
    if not tasks:
        raise CtxbenchError(f"{path} holds no tasks. Add one with {', '.join(REQUIRED)}.")
    warnings = (f"{path}: these fields are not used: {some(sorted(ignored))}.",) if ignored else ()
    return TaskFile(tuple(tasks.values()), warnings, lines)
