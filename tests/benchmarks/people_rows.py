"""`lookup` and `rules` on people's questions about tables, with no model.

python tests/benchmarks/people_rows.py QUESTIONS.jsonl [QUESTIONS.jsonl ...]

Every question has an answer, so an empty context is wrong. A context delivers if it holds the answer's
values.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from retrieval_quality import share
from retrieval_setup import header, row

from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_assets.strategies.baselines.bm25 import Bm25
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.tables.rules.strategy import Rules
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.schema import schema_in, with_schema
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.question_sets.layout import file_in, read_questions
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.task import Task

BUDGET = 300


def stores(path: Path, tasks: list[Task]) -> Iterator[tuple[Store, Path, list[Task]]]:
    """Each file's store, a folder for its indexes and its questions. A refused file is named."""
    by_file = defaultdict(list)
    for task in tasks:
        by_file[task.store].append(task)
    for name, asked in by_file.items():
        try:
            capture = RecordsSuite(kind="records", data=file_in(path, name)).capture()
        except CtxbenchError as error:
            print(f"Left out, with {len(asked)} questions: {error}")
            continue
        with TemporaryDirectory() as folder:
            records = with_schema(capture.records, schema_in(capture.provenance))
            sha256 = write_by_content(Path(folder), (record.to_json() for record in records))
            yield Store(Path(folder) / f"{sha256}.jsonl", sha256, len(records)), Path(folder), asked


def delivery(found: list[tuple[Task, str]]) -> tuple[str, str]:
    delivered = [flag for task, text in found if (flag := answer_delivered(task, text)) is not None]
    return f"{fmean(delivered):.2f}", f"{fmean(count_tokens(text) for _, text in found):.0f}"


def measure(path: Path, tasks: list[Task], for_rows: int) -> None:
    sampled = {task.id for task in tasks[:for_rows]}
    looked_up, ranked, right = [], [], []
    for store, folder, asked in stores(path, tasks):
        rules, bm25 = Rules(), Bm25()
        for strategy in (rules, bm25) if any(task.id in sampled for task in asked) else (rules,):
            strategy.prepare(store, folder)
            strategy.open(store, folder)
        for task in asked:
            query = Query(task.question, BUDGET)
            if (context := rules.worked_out(query)) and (answer := context.answer):
                right.append(
                    is_correct(task, json.dumps(answer, ensure_ascii=False) if answer[1:] else answer[0])
                )
            if task.id in sampled:
                looked_up.append((task, rules.lookup.select(query).text))
                ranked.append((task, bm25.select(query).text))
    empty = share([not text for _, text in looked_up])
    answered = f"{len(right) / len(tasks):.2f} of {len(tasks)}"
    row(path.parent.name, empty, *delivery(looked_up), *delivery(ranked), answered, share(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--split", default="held-out", choices=["held-out", "tuning"])
    parser.add_argument("--rows", type=int, default=150, help="questions a set for lookup and bm25")
    parser.add_argument("--figures", type=int, default=600, help="questions a set for rules")
    options = parser.parse_args()
    header(
        "Set",
        "`lookup` empty",
        "Delivered",
        "Tokens",
        "`bm25` delivered",
        "Tokens",
        "`rules` answers",
        "Right",
    )
    for path in options.sets:
        tasks = read_questions(path, options.split)
        Random(0).shuffle(tasks)
        measure(path, tasks[: options.figures], options.rows)


if __name__ == "__main__":
    main()
