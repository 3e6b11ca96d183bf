"""Lays out the sets on tables. Each function reads its authors' files, writes tables and yields questions."""

import ast
import csv
import json
import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from benchmark_tasks.data.sql.sandbox import Refusal, guarded

Question = dict[str, object]

MOST_VALUES = 20  # in an answer of Spider's
LARGEST_DATABASE = 20 * 2**20
# The six test tables of the reference study, with the place of each one's first question in the test set.
DATABENCH_TABLES = {
    "066_IBM_HR": 0,
    "070_OpenFoodFacts": 137,
    "071_COL": 166,
    "072_Admissions": 202,
    "073_Med_Cost": 241,
    "074_Lift": 273,
}

_THOUSANDS_OF_STEPS = 100_000
_WTQ_ESCAPES = {"n": "\n", "p": "|", "\\": "\\"}


def _file_name(given: str) -> str:
    if not re.fullmatch(r"[\w-]+", given):
        raise ValueError(f"{given!r} is no name for a table")
    return given


def _text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if whole else str(value).strip()


def _distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_text, values))))


def _write_table(path: Path, rows: Iterable[Sequence[str]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def _json_lines(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def _holds(cell: str, operator: int, value: str, numeric: bool) -> bool:
    """WikiSQL's operators are =, > and <. Texts are equal in any letter case."""
    if numeric or operator:
        with suppress(ValueError):
            left, right = float(cell), float(value.replace(",", ""))
            return (left == right, left > right, left < right)[operator]
    return not operator and cell.casefold() == value.casefold()


def wikisql(source: Path, folder: Path) -> Iterator[Question]:
    """The test questions with no aggregate, whose labels are often wrong. Answers come from the queries."""
    tables = {table["id"]: table for table in _json_lines(source / "test.tables.jsonl")}
    for at, asked in enumerate(_json_lines(source / "test.jsonl")):
        table, query = tables[asked["table_id"]], asked["sql"]
        rows = [list(map(_text, row)) for row in table["rows"]]
        if query["agg"] or any("," in cell for cell in chain(*rows)):
            continue
        matching = rows
        for column, operator, value in query["conds"]:
            numeric = table["types"][column] == "real"
            matching = [row for row in matching if _holds(row[column], operator, _text(value), numeric)]
        if answers := _distinct(row[query["sel"]] for row in matching):
            name = f"tables/{_file_name(table['id'])}.csv"
            _write_table(folder / name, [table["header"], *rows])
            yield {"id": str(at), "data": name, "question": asked["question"], "answers": answers}


def _unescaped(text: str) -> str:
    return re.sub(r"\\([np\\])", lambda found: _WTQ_ESCAPES[found[1]], text)


def wtq(source: Path, folder: Path) -> Iterator[Question]:
    """The training questions. The authors' tables escape a quote with a backslash, and ours double it."""
    with (source / "data" / "training.tsv").open(encoding="utf-8", newline="") as lines:
        for asked in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            if not (found := re.fullmatch(r"csv/(\d+)-csv/(\d+)\.csv", asked["context"])):
                raise ValueError(f"{asked['context']!r} is no name for a table")
            if not (folder / (name := f"tables/{found[1]}-{found[2]}.csv")).exists():
                with (source / found[0]).open(encoding="utf-8", newline="") as file:
                    _write_table(folder / name, csv.reader(file, escapechar="\\", doublequote=False))
            answers = list(map(_unescaped, asked["targetValue"].split("|")))
            question = _unescaped(asked["utterance"])
            yield {"id": asked["id"], "data": name, "question": question, "answers": answers}


def _result(database: Path, sql: str) -> list[str]:
    """A query's distinct values, or none if it cannot be run."""
    limit_passed = partial(next, repeat("", _THOUSANDS_OF_STEPS), "it takes too many steps")
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as opened:
        try:
            with guarded(opened, sql, LARGEST_DATABASE, limit_passed) as rows:
                return _distinct(chain.from_iterable(rows))
        except Refusal:
            return []


def spider(source: Path, folder: Path) -> Iterator[Question]:
    """The development questions on small databases whose queries give a few values."""
    for at, asked in enumerate(json.loads((source / "dev.json").read_bytes())):
        name, sql = f"{_file_name(asked['db_id'])}.sqlite", asked["query"]
        database = source / "database" / asked["db_id"] / name
        answers = _result(database, sql) if database.stat().st_size <= LARGEST_DATABASE else []
        if 0 < len(answers) <= MOST_VALUES:
            if not (folder / name).exists():
                shutil.copyfile(database, folder / name)
            yield {"id": str(at), "data": name, "question": asked["question"], "answers": answers, "sql": sql}


def _listed(answer: str) -> list[str]:
    """DataBench writes a list as Python does, or with no quotes."""
    with suppress(ValueError, SyntaxError):
        if isinstance(items := ast.literal_eval(answer), list):
            return list(map(str, items))
    return [item.strip("'\" ") for item in answer.strip("[]").split(",")]


def databench(source: Path, folder: Path) -> Iterator[Question]:
    import pandas as pd

    for table, first in DATABENCH_TABLES.items():
        name = f"{table}.csv"
        pd.read_parquet(source / table / "all.parquet").to_csv(folder / name, index=False)
        for at, asked in enumerate(pd.read_parquet(source / table / "qa.parquet").to_dict("records"), first):
            kind, answer = asked["type"].strip(), "" if pd.isna(asked["answer"]) else str(asked["answer"])
            values = _listed(answer.strip()) if kind.startswith("list") else [answer]
            if answers := list(filter(None, map(str.strip, values))):
                question = asked["question"]
                yield {"id": str(at), "data": name, "question": question, "answers": answers, "kind": kind}
