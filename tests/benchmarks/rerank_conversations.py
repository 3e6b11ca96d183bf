"""How often `rerank` brings all the evidence in 500 tokens, beside `bm25` in 2,000, with no language model.

taskset -c 0 python tests/benchmarks/rerank_conversations.py longmemeval_s.json.gz locomo.json
taskset -c 0 python tests/benchmarks/rerank_conversations.py locomo.json --untidy
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from rerank_documents import share
from retrieval_conversations import PARTS, histories
from retrieval_setup import header, row

from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.fitting import sentences
from benchmark_assets.strategies.text.transcript import text_of
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.suites.task import Task

ARMS = (("bm25", 2000), ("bm25", 500), ("lookup", 500), ("rerank", 500))


def untidied(turns: Sequence[Record], tasks: Sequence[Task]) -> tuple[list[Record], list[Task]]:
    """Each sentence becomes a message, in lower case and with no closing mark.

    Of an evidence turn's messages, those nearest in words to the answer and to the question are evidence.
    """
    messages = {
        turn.id: [
            replace(turn, id=f"{turn.id}.{at}", shown=f"{turn.updated} {turn.name}: {text}")
            for at, each in enumerate(sentences(text_of(turn)))
            if (text := each.lower().strip(" .!?"))
        ]
        for turn in turns
    }

    def evidence(task: Task) -> Iterator[str]:
        answer, question = set(terms(" ".join(task.answer))), set(terms(task.question))
        for key in task.evidence:
            said = {each.id: set(terms(text_of(each))) for each in messages[key]}
            for first, second in ((answer, question), (question, answer)):
                yield max(said, key=lambda at: (len(said[at] & first), len(said[at] & second), len(said[at])))

    asked = [task.model_copy(update={"evidence": tuple(dict.fromkeys(evidence(task)))}) for task in tasks]
    return [each for own in messages.values() for each in own], asked


def stores(data: Path, part: str, untidy: bool) -> Iterator[tuple[Store, list[Task], Path]]:
    for history in histories(data, part, None):
        turns, tasks = untidied(*history) if untidy else history
        with tempfile.TemporaryDirectory() as scratch:
            sha256 = write_by_content(folder := Path(scratch), (turn.to_json() for turn in turns))
            yield Store(folder / f"{sha256}.jsonl", sha256, len(turns)), tasks, folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--part", choices=PARTS, default="held-out")
    parser.add_argument("--untidy", action="store_true", help="break each turn into short messages")
    given = parser.parse_args()
    codes = {name: built_in("conversations", name) for name, _ in ARMS}
    header("Data", "Questions", "Strategy", "Budget", "All evidence", "Tokens", "CPU-s, mean", "at most")
    for data in given.data:
        found = defaultdict(list)
        for store, tasks, folder in stores(data, given.part, given.untidy):
            evidence = Evidence(store, tasks)
            opened = {name: code.open(store, folder) for name, code in codes.items()}
            for name, budget in ARMS:
                for task in tasks:
                    start = time.process_time()
                    context = select(opened[name], Query(task.question, budget, task.asked_at))
                    seconds, delivery = time.process_time() - start, evidence.delivery(task, context)
                    assert delivery.tokens_injected <= budget
                    found[name, budget].append((delivery.recall_all, delivery.tokens_injected, seconds))
        for arm, outcomes in found.items():
            hits, tokens, seconds = zip(*outcomes, strict=True)
            costs = f"{fmean(tokens):,.0f}", f"{fmean(seconds):.3f}", f"{max(seconds):.3f}"
            row(data.name, len(hits), *arm, share(hits), *costs)


if __name__ == "__main__":
    main()
