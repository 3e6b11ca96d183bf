"""Do generated questions pick the strategy that people's do? Runs both on the same held-out tables.

    python tests/benchmarks/generated_against_people.py ../shared/data/people FOLDER

It takes the held-out tables of DataBench and WikiTableQuestions that have the most questions.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import yaml

from benchmark_assets.home.folder import Home
from benchmark_assets.results.views import results_of
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.question_sets.layout import read_questions

TABLES = {"databench": 2, "wtq": 3}
QUESTIONS = 12
STRATEGIES = ["bm25", "lookup", "rules"]
CTXBENCH = Path(sys.executable).with_name("ctxbench")


def suites(people, folder):
    for name, count in TABLES.items():
        by_file = defaultdict(dict)
        for task in read_questions(people / name / "questions.jsonl", "held-out"):
            by_file[task.store][task.id] = task
        for file in sorted(by_file, key=lambda file: (-len(by_file[file]), file))[:count]:
            table, asked = f"{name}-{Path(file).stem}", by_file[file]
            rows = (asked[key] for key in shuffled(asked, 0)[:QUESTIONS])
            lines = (json.dumps({"question": t.question, "type": t.type, "answer": t.answer}) for t in rows)
            (tasks := folder / f"{table}.jsonl").write_text("\n".join(lines))
            suite = {"kind": "records", "data": str(people / name / file), "context_budget": 300}
            yield f"{table}-people", suite | {"tasks": str(tasks)}
            # A scale of 1 pads with nothing but what the tasks need.
            yield f"{table}-generated", suite | {"scales": [1], "limit": QUESTIONS}


def main(people, folder):
    folder.mkdir(parents=True, exist_ok=True)
    study = {
        "suites": dict(suites(people, folder)),
        "strategies": STRATEGIES,
        "harnesses": ["direct"],
        "models": {"granite": {"embedded": "ibm-granite/granite-4.0-350m", "max_output": 128}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    subprocess.run([CTXBENCH, "run"], cwd=folder, stdout=sys.stderr, check=False)
    advice = subprocess.run([CTXBENCH, "advise", "--json"], cwd=folder, capture_output=True, check=True)
    picks = {each["suite"]: (each["pick"] or "__none").split("__")[1] for each in json.loads(advice.stdout)}
    with results_of(Home.at(folder / ".ctxbench/study")) as connection:
        sql = "select suite, strategy, avg(correct::int), count(*) from attempts group by all"
        scores = {(suite, strategy): rest for suite, strategy, *rest in connection.execute(sql).fetchall()}
    agreed = []
    for table in (name.removesuffix("-people") for name in study["suites"] if name.endswith("-people")):
        for side in ("generated", "people"):
            suite = f"{table}-{side}"
            ranked = sorted(STRATEGIES, key=lambda name: -scores[suite, name][0])
            ranking = ", ".join(f"{name} {scores[suite, name][0]:.2f}" for name in ranked)
            print(f"{suite:40} {scores[suite, ranked[0]][1]} tasks, pick {picks[suite]:7} {ranking}")
        agreed.append(picks[f"{table}-generated"] == picks[f"{table}-people"])
    print(f"The picks agree on {sum(agreed)} of {len(agreed)} tables.")


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
