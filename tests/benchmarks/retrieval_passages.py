"""Recall and tokens of the strategies for passages, with no language model.

python tests/benchmarks/retrieval_passages.py ../shared/data/documents/xquad.en.json
python tests/benchmarks/retrieval_passages.py ../shared/data/documents/qasper.jsonl --stores each
python tests/benchmarks/retrieval_passages.py manuals/ --tasks tasks.yaml --also dense hybrid extract

A question is served if its evidence arrives whole. Intervals are paired, from drawing whole clusters again.
`lookup` was tuned on every third article of XQuAD (Google DeepMind, CC BY-SA 4.0) by name, and the 785
questions on the other 32 are held out. XQuAD suits it: the questions share their passage's words, and the
evidence is one sentence, cut by its own rule. In QASPER (CC BY 4.0), an answer of three or more words that is
found verbatim stands in for evidence. Neither that nor tests/strategies/manuals is held out, and neither
showed a clear gain over `bm25`.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from retrieval_setup import header, row

from benchmark_assets.results.contract import Delivery
from benchmark_assets.runner.delivery import Evidence
from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.documents.quotes import Quotes
from benchmark_tasks.suites.documents.suite import DocumentsSuite
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.task import Task

Asked = list[tuple[Store, list[Task]]]


def _quoting_answers(tasks: Sequence[Task], store: Store) -> Iterator[Task]:
    """Where a task quotes no evidence, an answer of three words or more that is found verbatim stands in."""
    quotes = Quotes(store.records())
    for task in tasks:
        answers = (answer for answer in task.answer if len(answer.split()) >= 3)
        if task.quotes:
            yield task
        elif found := next(filter(None, map(quotes.locate, answers)), None):
            yield task.model_copy(update={"evidence": found.evidence, "quotes": found.quotes})


def build(folder: Path, data: Path, tasks: Path | None, stores: str) -> Asked:
    suite, home = DocumentsSuite(kind="documents", data=data, tasks=tasks, stores=stores), SuiteFolder(folder)
    home.capture(suite)
    home.promote(suite)
    manifest = home.build(suite, 0)
    every, asked = home.tasks(manifest), []
    for entry in manifest.stores:
        own = [task for task in every if task.store == entry.name]
        asked.append((home.store(entry), list(_quoting_answers(own, home.store(entry)))))
    return asked


def document_of(task: Task) -> str:
    return task.evidence[0].rpartition("#")[0]


def tuning_documents(asked: Asked) -> set[str]:
    """Every third in the order of their names. On XQuAD, `lookup` was tuned on these."""
    return set(sorted({document_of(task) for _, tasks in asked for task in tasks})[::3])


def deliveries(name: str, asked: Asked, budget: int, indexes: Path) -> Iterator[Delivery]:
    for store, tasks in asked:
        strategy, evidence = built_in("documents", name).open(store, indexes), Evidence(store, tasks)
        for task in tasks:
            yield evidence.delivery(task, select(strategy, Query(task.question, budget)))


def paired(differences: Sequence[float], tasks: Sequence[Task], digits: int) -> str:
    """The mean, and a 95% interval from drawing whole clusters again."""
    clusters = defaultdict(list)
    for difference, task in zip(differences, tasks, strict=True):
        clusters[task.cluster].append(difference)
    totals = np.array([(sum(each), len(each)) for each in clusters.values()])
    drawn = totals[np.random.default_rng(0).integers(len(totals), size=(5000, len(totals)))].sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    return f"{fmean(differences):+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"


def compare(names: Sequence[str], asked: Asked, budget: int, indexes: Path, *labels: str) -> None:
    tasks, tuned_on = [task for _, own in asked for task in own], tuning_documents(asked)
    found = {
        name: np.array(
            [(each.recall_all, each.tokens_injected) for each in deliveries(name, asked, budget, indexes)]
        )
        for name in names
    }
    held_out = [at for at, task in enumerate(tasks) if document_of(task) not in tuned_on]
    for part, places in (("all", list(range(len(tasks)))), ("held out", held_out)):
        if places:
            means = ["{:.3f} in {:,.0f}".format(*found[name][places].mean(axis=0)) for name in names]
            recall, tokens = (found["lookup"] - found["bm25"])[places].T
            own = [tasks[at] for at in places]
            gains = paired(recall, own, 3), paired(tokens, own, 0)
            row(*labels, f"{budget:,}", f"{len(own):,} {part}", *means, *gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tasks", type=Path)
    parser.add_argument("--stores", nargs="+", choices=["one", "each"], default=["one", "each"])
    parser.add_argument("--budgets", nargs="+", type=int, default=[300, 1200])
    parser.add_argument("--also", nargs="+", choices=["dense", "hybrid", "extract"], default=[])
    given = parser.parse_args()
    names = ["keyword", "bm25", *given.also, "lookup"]
    print("The share of tasks whose evidence arrived whole, in mean tokens.\n")
    header("Stores", "Budget", "Tasks", *names, "lookup − bm25: recall", "tokens")
    with tempfile.TemporaryDirectory() as folder:
        for stores in given.stores:
            asked = build(Path(folder, stores), given.data, given.tasks, stores)
            for budget in given.budgets:
                compare(names, asked, budget, Path(folder), stores)


if __name__ == "__main__":
    main()
