"""How often all the evidence turns arrive whole, and what indexing costs, with no language model.

python tests/benchmarks/retrieval_conversations.py longmemeval_s.json.gz locomo.json
python tests/benchmarks/retrieval_conversations.py locomo.json --also dense hybrid --parts held-out
python tests/benchmarks/retrieval_conversations.py longmemeval_s.json.gz --growth

Dates and speakers count towards the budget, and questions with no evidence are left out. Held out are
LoCoMo's `conv-26`, and the LongMemEval questions whose ID has a SHA-256 that leaves 1, 3 or 4 when divided by
5. With one conversation, LoCoMo's interval says nothing of how conversations differ. Models wrote both
datasets.
"""

import argparse
import hashlib
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import numpy as np
from retrieval_setup import header, row

from benchmark_assets.api import open_strategy
from benchmark_assets.results.statistics import difference, rate
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.baselines.dense import Embedder
from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.prose.recall import index
from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.transcript import spoken
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.tokens import count_tokens
from benchmark_tasks.suites.conversations.datasets import read_dataset
from benchmark_tasks.suites.conversations.suite import ConversationsSuite
from benchmark_tasks.suites.documents.tasks import clustered
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.task import Task

PARTS = ("tuning", "held-out")
LOCOMO_TUNING = ("conv-30", "conv-41")  # of the three at hand, all but the one with the lowest SHA-256
EMBEDDING = ("dense", "hybrid")


def part_of(task: Task) -> str:
    if task.id.startswith("conv-"):
        return PARTS[task.id.rpartition("-q")[0] not in LOCOMO_TUNING]
    hashed = int(hashlib.sha256(task.id.removesuffix("_abs").encode()).hexdigest(), 16)
    return PARTS[hashed % 5 not in (0, 2)]


@dataclass
class Measured:
    arrived: list[bool] = field(default_factory=list)
    tokens: list[int] = field(default_factory=list)
    selecting: list[float] = field(default_factory=list)
    indexing: list[float] = field(default_factory=list)


def embedding_once():
    """`dense` and `hybrid` embed the same turns, and LongMemEval's histories share conversations."""
    embed, known = Embedder.embed, {}

    def remembering(self, texts):
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, embed(self, new), strict=True))
        return np.array([known[text] for text in texts])

    return patch.object(Embedder, "embed", remembering)


def histories(data: Path, part: str, most: int | None) -> Iterator[tuple[list[Record], list[Task]]]:
    """With `most`, those whose questions have the lowest SHA-256: the files are ordered by type."""

    def asked():
        for each in read_dataset(data):
            if tasks := [task for task in each.tasks if task.evidence and part_of(task) == part]:
                yield hashlib.sha256(tasks[0].id.encode()).digest(), each.history, tasks

    kept = most and sorted(key for key, _, _ in asked())[:most]
    for key, history, tasks in asked():
        if not kept or key in kept:
            yield [turn for turn, _ in history.turns], list(clustered(tasks))


def measure(data: Path, part: str, names: Sequence[str], budget: int, most: int | None):
    every, found, once = [], {name: Measured() for name in names}, embedding_once()
    for turns, tasks in histories(data, part, most):
        every += tasks
        with tempfile.TemporaryDirectory() as scratch:  # new each time, so that no piece is reused
            sha256 = write_by_content(folder := Path(scratch), (turn.to_json() for turn in turns))
            store = Store(folder / f"{sha256}.jsonl", sha256, len(turns))
            evidence = Evidence(store, tasks)
            for name, own in found.items():
                with once if name in EMBEDDING else nullcontext():
                    code, start = built_in("conversations", name), time.process_time()
                    strategy = code.open(store, folder)
                    own.indexing.append(time.process_time() - start)
                    for task in tasks:
                        start = time.process_time()
                        context = select(strategy, Query(task.question, budget, task.asked_at))
                        own.selecting.append(time.process_time() - start)
                        delivery = evidence.delivery(task, context)
                        assert delivery.tokens_injected <= budget
                        own.arrived.append(delivery.recall_all)
                        own.tokens.append(delivery.tokens_injected)
    return every, found


def compare(label: str, tasks: Sequence[Task], places: Sequence[int], found: dict[str, Measured]) -> None:
    clusters = defaultdict(list)
    for at in places:
        clusters[tasks[at].store, tasks[at].cluster].append(at)
    hits = {name: np.array(own.arrived) for name, own in found.items()}
    shares = (
        rate([(int(own[each].sum()), len(each)) for each in clusters.values()], len(places))
        for own in hits.values()
    )
    gained, lost = hits["lookup"] & ~hits["bm25"], hits["bm25"] & ~hits["lookup"]
    pairs = [(int(gained[each].sum()), int(lost[each].sum()), len(each)) for each in clusters.values()]
    cells = (f"{share.value:.3f} ({share.low:.2f}–{share.high:.2f})" for share in shares)
    row(label, len(places), *cells, difference(pairs, len(places)))


def report(tasks: Sequence[Task], found: dict[str, Measured]) -> None:
    header("Questions", "Count", *found, "lookup − bm25")
    compare("all", tasks, range(len(tasks)), found)
    for kind in sorted({task.behaviour for task in tasks}):
        compare(kind, tasks, [at for at, task in enumerate(tasks) if task.behaviour == kind], found)
    each = found.values()
    row("mean tokens", "", *(f"{fmean(own.tokens):,.0f}" for own in each), "")
    row("CPU-s a question, median", "", *(f"{median(own.selecting):.3f}" for own in each), "")
    indexing = (
        "reuses dense" if name == "hybrid" and "dense" in found else
        f"{median(own.indexing):.2f}, at most {max(own.indexing):.2f}"
        for name, own in found.items()
    )  # fmt: skip
    row("CPU-s to index and open, median", "", *indexing, "")


def as_log(turns: Sequence[Record]) -> str:
    lines = (
        {
            "conversation": turn.fields["conversation"],
            "timestamp": f"{turn.updated} {turn.fields['time']}",
            "speaker": turn.name,
            "text": spoken(turn).removeprefix(f"{turn.name}: "),
        }
        for turn in turns
    )
    return "".join(json.dumps(line) + "\n" for line in lines)


def by_library(log: Path) -> None:
    open_strategy("lookup", log, cache=log.parent / "cache")


def by_study(log: Path) -> None:
    """The steps of a run, from reading the log to opening the strategy in the home's `indexes`."""
    suite = ConversationsSuite(kind="conversations", data=log, tasks=log.with_name("tasks.yaml"))
    home = SuiteFolder(log.parent / "suite")
    home.capture(suite)
    home.promote(suite)
    (store,) = map(home.store, home.build(suite, 0).stores)
    built_in("conversations", "lookup").open(store, log.parent / "indexes")


def growth(data: Path) -> None:
    """The first history as a user's log, without its last conversation and then with it."""
    turns = [turn for turn, _ in next(read_dataset(data)).history.turns]
    earlier = [turn for turn in turns if turn.fields["conversation"] != turns[-1].fields["conversation"]]
    header("Through", "Log", "Tokens", "Conversations indexed", "CPU-s to read, index and open")
    for through, opened in (("library", by_library), ("study", by_study)):
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "chats.jsonl")
            log.with_name("tasks.yaml").write_text("- {id: q, type: text, question: Name it, answer: Nobody}")
            for state, held in (("new", earlier), ("one conversation added", turns)):
                log.write_text(as_log(held), encoding="utf-8")
                with patch.object(index, "piece", wraps=index.piece) as made:
                    start = time.process_time()
                    opened(log)
                    spent = time.process_time() - start
                tokens = sum(count_tokens(turn.shown) for turn in held)
                row(through, state, f"{tokens:,}", made.call_count, f"{spent:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--also", nargs="+", choices=EMBEDDING, default=[])
    parser.add_argument("--histories", type=int, help="measure only so many of each part")
    parser.add_argument("--budget", type=int, default=2000)
    parser.add_argument("--growth", action="store_true", help="measure only the cost of a growing log")
    given = parser.parse_args()
    if given.growth:
        growth(given.data[0])
        return
    for data in given.data:
        for part in given.parts:
            tasks, found = measure(data, part, ["bm25", *given.also, "lookup"], given.budget, given.histories)
            if tasks:
                print(f"\n{data.name}, {part}: all the evidence within {given.budget:,} tokens\n")
                report(tasks, found)


if __name__ == "__main__":
    main()
