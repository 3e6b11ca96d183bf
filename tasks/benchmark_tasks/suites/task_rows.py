"""The rows of a task file, each with its line, in whichever format it was saved."""

import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.rows import column_name, read_rows
from benchmark_tasks.data.sources.detection import ANSWER_KEYS
from benchmark_tasks.data.text import read_text
from benchmark_tasks.data.yaml_tree import parse_yaml

MAX_MEGABYTES = 64
FIELDS = {
    "id": "Names the task in the results. Else made from the question.",
    "type": "ids, boolean, choice, number, text, list or open. Else inferred from the answer.",
    "question": "The question, as a user would ask it.",
    "answer": "Required, unless there is `sql` or a `rubric`. [] means that the data does not say.",
    "sql": "A query that works the answer out from the data.",
    "choices": "From 2 to 26 options. The answer is then a letter, or an option's text.",
    "evidence": "What the answer rests on: records by ID, readings by time, or quotations from documents.",
    "asked_at": "The date of asking. Else after every record.",
    "behaviour": "A name for the kind of question, by which results are grouped.",
    "cluster": "Shared by tasks that are not independent.",
    "origin": "Who wrote it: people (`brought`, the default), a model (`drafted`) or code (`generated`).",
    "rubric": "What a right reply holds, for the judge.",
    "profile": "What the user has said of themselves. It is in the prompt whatever the strategy.",
}
DOCUMENT_FIELDS = {"document": "The file that is asked about, in a suite of documents."}

_PROSE = ("text", "open", "list", "")
_SPELLINGS = {**dict.fromkeys(ANSWER_KEYS[1:], "answer"), "behavior": "behaviour"}

Rows = Iterator[tuple[int, Any]]


def named_fields(row: dict[str, Any]) -> dict[str, Any]:
    """The row under the fields' own names. Another name stands for a field only where that is missing."""
    fields = once_each([(column_name(key), value) for key, value in row.items()])
    for other, name in _SPELLINGS.items():
        if other in fields and name not in fields:
            fields[name] = fields.pop(other)
    return fields


def _cut_off(row: dict[str, Any], key: str, value: object, line: str) -> str | None:
    """YAML ends unquoted text at ` #`, and inside braces at a comma. Both are valid, and lose words."""
    if row[key] == "" and column_name(key) not in FIELDS and not re.search(rf"{re.escape(key)}\W?\s*:", line):
        return f"a comma cuts off {key!r}"
    kind = next((str(given).casefold() for name, given in row.items() if column_name(name) == "type"), "")
    name = column_name(key)
    prose = name in ("question", "evidence", "rubric", "profile", "sql") or (
        name == "answer" and kind in _PROSE
    )
    if prose and isinstance(value, str) and re.search(rf"{re.escape(value)} #\S", line):
        return f"`#` cuts the {key} off after {value!r}"
    return None


def _yaml_rows(text: str, path: Path) -> Rows:
    tree = parse_yaml(text, path)
    if tree.value and not isinstance(tree.value, list):
        raise CtxbenchError(f"{path} must be a list of tasks. Start each one with `- question:`.")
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


def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(row := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return row


def json_lines(text: str, path: Path) -> Rows:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line, parse_int=str, parse_float=str, object_pairs_hook=once_each)
        except (ValueError, RecursionError) as error:
            problem = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise CtxbenchError(
                f"{path}, line {number}: not valid JSON ({problem}). Write one task on each line."
            ) from None


def _of_cells(cells: dict[str, str]) -> dict[str, Any]:
    """A spreadsheet has no way to write an empty list but an empty cell."""
    row = named_fields(cells)
    says_nothing = row.get("type", "").casefold() == "ids" and not any(
        map(row.get, ("answer", "evidence", "sql"))
    )
    return {**row, "answer": []} if says_nothing else row


def _csv_rows(text: str, path: Path) -> Rows:
    lines = text.split("\n")
    for number, cells in read_rows(io.StringIO(text), ("question",), path):
        row = _of_cells(cells)
        answer = str(row.get("answer"))
        # Spreadsheets that separate by semicolons write thousands with a point, and decimals with a comma.
        if row.get("type", "").casefold() in ("number", "") and re.search(
            rf'(^|;) *"?{re.escape(answer)}"? *(;|$)', lines[number - 1]
        ):
            if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", answer):
                whole = answer.replace(".", "")
                raise CtxbenchError(
                    f"{path}, line {number}: {answer!r} could be a decimal or {whole}. "
                    f"Write {answer}0 or {whole}."
                )
            if re.fullmatch(r"-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+", answer):
                row["type"] = "number"
        yield number, row


def _workbook_rows(path: Path) -> Rows:
    from benchmark_tasks.data.readers.table_file import TableFile
    from benchmark_tasks.data.readers.tables.settings import TableSettings

    table = TableFile().read(path, TableSettings())
    for place, cells in zip(table.places, table.rows, strict=True):
        yield int(re.findall(r"\d+", place)[-1]), _of_cells(dict(cells))


_TEXT_FORMATS: dict[str, Callable[[str, Path], Rows]] = {
    **dict.fromkeys((".csv", ".tsv"), _csv_rows),
    **dict.fromkeys((".yaml", ".yml", ".json"), _yaml_rows),
    **dict.fromkeys((".jsonl", ".ndjson"), json_lines),
}
_WORKBOOKS = (".xlsx", ".ods")


def rows_of(path: Path) -> tuple[list[tuple[int, Any]], str]:
    """The rows, and the comment lines that open the file."""
    if (suffix := path.suffix.casefold()) in _WORKBOOKS:
        return list(_workbook_rows(path)), ""
    if suffix not in _TEXT_FORMATS:
        raise CtxbenchError(
            f"{path}: a task file's name must end in one of {', '.join([*_TEXT_FORMATS, *_WORKBOOKS])}."
        )
    text = read_text(path, MAX_MEGABYTES)
    opening = re.match(r"(?:#.*\n)*", text)
    return list(_TEXT_FORMATS[suffix](text, path)), opening[0] if opening else ""
