"""Writes a study of HotpotQA and Natural Questions, on 80 held-out questions each, for `ctxbench run`.

    python tests/benchmarks/people_prose.py ../shared/data/people FOLDER && ctxbench run FOLDER/study.yaml

Natural Questions comes with no evidence. For `oracle`, a question's evidence is taken to be the passage that
holds an accepted answer and shares the most words with it. No other strategy sees evidence.
"""

import json
import re
import sys
from pathlib import Path

import yaml

from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.ordering import shuffled
from benchmark_tasks.suites.question_sets.layout import read_questions

LIMIT = 80


def words(text):
    return set(re.findall(r"\w{3,}", text.casefold()))


def with_evidence(source, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "corpus.md").unlink(missing_ok=True)
    (folder / "corpus.md").symlink_to(source.resolve() / "corpus.md")
    records = DocumentsSuite(kind="documents", data=source / "corpus.md").capture().records
    passages = [(record, words(record.shown)) for record in records]
    tasks = {task.id: task for task in read_questions(source / "questions.jsonl", "held-out")}
    with (folder / "questions.jsonl").open("w") as file:
        for task in map(tasks.get, shuffled(tasks, 0)[:LIMIT]):
            asked = words(task.question)
            nearest = sorted(passages, key=lambda each: -len(asked & each[1]))
            found = next((body(each) for each, _ in nearest if answer_delivered(task, body(each))), None)
            row = {"id": task.id, "data": "corpus.md", "question": task.question, "answers": task.answer}
            print(json.dumps(row | {"any": True, "evidence": [found] if found else []}), file=file)
    return folder / "questions.jsonl"


if __name__ == "__main__":
    people, folder = (Path(each).resolve() for each in sys.argv[1:])
    files = {
        "hotpotqa": people / "hotpotqa/questions.jsonl",
        "nq": with_evidence(people / "nq", folder / "nq"),
    }
    suite = {"kind": "documents", "split": "held-out", "limit": LIMIT, "context_budget": 300}
    study = {
        "suites": {name: {**suite, "data": str(file)} for name, file in files.items()},
        "strategies": ["none", "lookup", "hybrid", "rerank", "oracle"],
        "harnesses": ["direct"],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
