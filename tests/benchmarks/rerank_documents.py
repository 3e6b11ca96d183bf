"""What `rerank` delivers for people's questions on documents, and what it costs, with no language model.

taskset -c 0 python tests/benchmarks/rerank_documents.py hotpotqa/questions.jsonl nq/questions.jsonl
taskset -c 0 python tests/benchmarks/rerank_documents.py hotpotqa/questions.jsonl --most 20 --copies 1 10

Each set's Wikipedia passages are pooled. A question is held out if the first byte of its ID's SHA-256 is odd.
It is served when all its evidence sentences arrive (HotpotQA), or an answer does (Natural Questions).
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

from retrieval_setup import header, row

from benchmark_assets.results.statistics import rate
from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.question_sets.layout import read_questions
from benchmark_tasks.suites.task import Task


def flat(text: str) -> str:
    return " ".join(text.split())


def sampled(questions: Path, part: str, most: int) -> list[Task]:
    tasks = read_questions(questions, part)
    return Random(0).sample(tasks, min(most, len(tasks)))


def store_of(data: Path, folder: Path, copies: int = 1) -> Store:
    """Each further copy is another document with the same words, so every term's postings grow in step."""
    suite = DocumentsSuite(kind="documents", data=data)
    passages = suite.in_order(suite.capture().records)
    every = [
        replace(each, id=f"{copy}/{each.id}", fields={**each.fields, "document": str(copy)}) if copy else each
        for copy in range(copies)
        for each in passages
    ]
    sha256 = write_by_content(folder, (each.to_json() for each in every))
    return Store(folder / f"{sha256}.jsonl", sha256, len(every))


def delivered(task: Task, text: str) -> bool:
    """All its evidence sentences or, where it has none, its answer."""
    if task.evidence:
        return all(flat(quote) in flat(text) for quote in task.evidence)
    return bool(answer_delivered(task, text))


def share(hits: Sequence[bool]) -> str:
    found = rate([(int(hit), 1) for hit in hits], len(hits))
    return f"{found.value:.3f} ({found.low:.2f}–{found.high:.2f})"


def measure(name: str, store: Store, tasks: Sequence[Task], budget: int, folder: Path) -> list[str]:
    strategy, texts, seconds = built_in("documents", name).open(store, folder), [], []
    count_tokens("loads its table")
    for task in tasks:
        start = time.process_time()
        texts.append(select(strategy, Query(task.question, budget)).text)
        seconds.append(time.process_time() - start)
    tokens = list(map(count_tokens, texts))
    assert max(tokens) <= budget
    hits = list(map(delivered, tasks, texts))
    return [share(hits), f"{fmean(tokens):.0f}", f"{fmean(seconds):.3f}", f"{max(seconds):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path, nargs="+", help="sets that ask about one file each")
    parser.add_argument("--part", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--most", type=int, default=200, help="the size of a seeded sample of each set")
    parser.add_argument("--strategies", nargs="+", default=["bm25", "lookup", "rerank"])
    parser.add_argument("--copies", nargs="+", type=int, default=[1])
    parser.add_argument("--budget", type=int, default=300)
    given = parser.parse_args()
    header("Set", "Questions", "Passages", "Strategy", "Delivered", "Tokens", "CPU-s, mean", "at most")
    for questions in given.questions:
        tasks = sampled(questions, given.part, given.most)
        for copies in given.copies:
            with tempfile.TemporaryDirectory() as scratch:
                store = store_of(questions.parent / tasks[0].store, folder := Path(scratch), copies)
                for name in given.strategies:
                    cells = measure(name, store, tasks, given.budget, folder)
                    row(questions.parent.name, len(tasks), f"{store.size:,}", name, *cells)


if __name__ == "__main__":
    main()
