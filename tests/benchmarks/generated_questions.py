"""Generates tasks for many tables, checks every answer again, and counts the behaviours.

python tests/benchmarks/generated_questions.py TABLE_OR_FOLDER... [--limit 100] [--show 40]

Of a seeded sample of 150 of WikiTableQuestions' tables, all gave `single_record`, 148 each gave `filter`,
`count` and `rank`, 128 gave `several_records` and 96 `aggregate`.
"""

import argparse
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.task import Task


def generated(table: Path) -> tuple[list[Task], list[str]]:
    """A table's tasks, and those that a store does not bear out or whose own answer is graded wrong."""
    suite = RecordsSuite(kind="records", data=table, scales=(100,), reworded=True)
    with TemporaryDirectory() as home:
        folder = SuiteFolder(Path(home))
        folder.capture(suite)
        folder.promote(suite)
        tasks = folder.tasks(manifest := folder.build(suite, seed=0))
        problems = [
            problem
            for entry in manifest.stores
            for problem in suite.verify(folder.store(entry), [t for t in tasks if t.store == entry.name])
        ]
    for task in tasks:
        reply = task.answer[0] if task.type == "text" else ", ".join(task.answer) or "none"
        if not suite.grade(task, reply, manifest.snapshot):
            problems.append(f"{task.id} refuses its own answer, {reply}")
    return tasks, problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, default=100, help="tables drawn from each folder")
    parser.add_argument("--show", type=int, default=0, help="questions to print")
    options, rng = parser.parse_args(), Random(0)
    for path in options.paths:
        found = sorted(path.rglob("*.csv")) if path.is_dir() else [path]
        tables, start = rng.sample(found, min(len(found), options.limit)), time.process_time()
        tasks, having, wrong = list[Task](), Counter[str](), 0
        for table in tables:
            try:
                own, problems = generated(table)
            except CtxbenchError as error:
                print(f"No tasks: {error}")
                continue
            tasks += own
            having.update({task.behaviour for task in own})
            wrong += len(problems)
            print(*(f"{table}: {problem}\n" for problem in problems), sep="", end="")
        made = Counter(task.behaviour for task in tasks if task.wording == "verbatim")
        seconds = time.process_time() - start
        print(f"{path}: {len(tables)} tables, {made.total():,} tasks, {wrong} faults, {seconds:.1f} CPU s")
        for name, count in made.most_common():
            print(f"  {name}: {count / made.total():.0%} of the tasks, on {having[name]} tables")
        for task in rng.sample(tasks, min(len(tasks), options.show)):
            print(f"  {task.question} -> {', '.join(task.answer)}")


if __name__ == "__main__":
    main()
