"""Stores, tasks and scores for the retrieval benchmarks, all made by the product's own code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark_assets.results.contract import Delivery
from benchmark_assets.runner.delivery import Evidence, evidence_only
from benchmark_assets.strategies.loading import built_in, select
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sources.source import CONTEXT_BUDGET
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.task import Task


@dataclass(frozen=True)
class Outcome:
    task: Task
    context: Context
    delivery: Delivery

    @property
    def exact(self) -> bool:
        return bool(evidence_only(self.task, self.delivery))


def build(folder: Path, data: Path, seed: int, **settings: Any) -> tuple[list[Store], list[Task]]:
    suite, home = RecordsSuite(kind="records", data=data, **settings), SuiteFolder(folder)
    home.capture(suite)
    home.promote(suite)
    manifest = home.build(suite, seed)
    return [home.store(entry) for entry in manifest.stores], home.tasks(manifest)


def query(task: Task) -> Query:
    return Query(task.question, CONTEXT_BUDGET, task.asked_at)


def outcomes(name: str, store: Store, tasks: Sequence[Task], indexes: Path) -> Iterator[Outcome]:
    strategy, evidence = built_in("records", name).open(store, indexes), Evidence(store, tasks)
    for task in tasks:
        context = select(strategy, query(task))
        yield Outcome(task, context, evidence.delivery(task, context))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")
