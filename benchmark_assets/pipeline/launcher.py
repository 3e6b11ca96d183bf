"""Launches a Dagster run for each step that is not up to date. Until one is not, it imports no Dagster."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, Self

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.receipts import Receipts, Step
from benchmark_assets.results.calls import export_calls
from benchmark_assets.runner.scenarios import due_in
from benchmark_assets.runner.workload import Part, Run
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.progress import Progress
from benchmark_tasks.data.origin import Live
from benchmark_tasks.suites.variants import base_of

if TYPE_CHECKING:
    import dagster as dg

    from benchmark_assets.pipeline.materializer import Materializer

Placed = tuple[str, Cell]  # a cell and its suite


@dataclass(frozen=True)
class Caller:
    """Who asks for work. A job of Dagster's also gives its instance, and its settings for the resources."""

    progress: Progress
    name: Literal["command line", "UI", "sensor"] = "command line"
    instance: "dg.DagsterInstance | None" = None
    resources: Mapping[str, Any] = field(default_factory=dict)


class Launcher:
    """Use one only while holding the home's run lock: it takes unfinished runs of its kind for dead.

    `faults` counts the runs that failed and still left rows, as when an attempt ended in an error.
    """

    def __init__(self, experiment: Experiment, caller: Caller, fresh_since: str = "") -> None:
        self.experiment, self._caller = experiment, caller
        self.progress, self.say = caller.progress, caller.progress.say
        self.run, self.faults = Run(uuid.uuid4().hex[:12], fresh_since), 0
        self._opened = ExitStack()
        ledger = Ledger(experiment.home.ledger, experiment.study.budget.usd)
        self._ledger = self._opened.enter_context(closing(ledger))
        self.receipts = Receipts(experiment, ledger, self.run)
        self._due: dict[tuple[str, Cell], tuple[Part, int]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @cached_property
    def _dagster(self) -> "Materializer":
        from benchmark_assets.pipeline.materializer import materializing

        caller = self._caller
        opening = materializing(
            self.experiment, self.run, caller.name, caller.progress, caller.instance, caller.resources
        )
        return self._opened.enter_context(opening)

    def _take(self, step: Step, launch: Callable[[], bool]) -> None:
        sign = self.receipts.begin(step)
        if launch():
            sign()
        else:
            self.faults += 1

    def snapshot(self, suite: str, **config: Any) -> None:
        """Reads the source, changed or not. `config` is the candidate's."""
        if isinstance(data := self.experiment.study.suites[suite].data, Live) and not config.get("accept"):
            self.say(f"{suite}/candidate: fetching {data}.")
        launch = partial(self._dagster.launch, suite, ["candidate", "snapshot"], config=config)
        self._take(self.receipts.snapshot(suite), launch)

    def snapshot_if_due(self, name: str) -> None:
        suite, folder = self.experiment.study.suites[name], self.experiment.home.suite(name)
        if folder.needs_capture(suite) and not self.receipts.holds(self.receipts.snapshot(name)):
            self.snapshot(name)

    def store(self, suite: str) -> None:
        if not self.receipts.holds(step := self.receipts.store(suite)):
            self.receipts.forget_plans()
            self._take(step, lambda: self._dagster.launch(suite, ["store"]))

    def _retrieval_is_due(self, suite: str, strategy: str, limit: int | None) -> bool:
        again = self.run.fresh_since or base_of(strategy) in self.experiment.study.plugins
        return bool(again) or not self.receipts.holds(self.receipts.retrieval(suite, strategy, limit))

    def expect_retrieval(self, suite: str, strategy: str, limit: int | None) -> None:
        if self._retrieval_is_due(suite, strategy, limit):
            work = self.receipts.work(suite)
            count = sum(len(work.tasks_of(store, limit)) for store in work.manifest.stores)
            self.progress.forecast.expect(f"{suite}/retrieval {strategy}", count, "retrieval")

    def retrieval(self, suite: str, strategy: str, limit: int | None) -> None:
        step = self.receipts.retrieval(suite, strategy, limit)
        if self._retrieval_is_due(suite, strategy, limit):
            self._take(step, lambda: self._dagster.launch(suite, ["retrieval"], strategy, {"limit": limit}))
        else:
            self.say(f"{step.name}: up to date.")
        self.progress.forecast.settle(step.name)

    def _count_due(self, suite: str, cell: Cell, part: Part, retry_failed: bool) -> int:
        """A count holds until the cell is launched."""
        if (known := self._due.get((suite, cell))) is None or known[0] != part:
            due = due_in(self.receipts.work(suite), cell, self._ledger, part, retry_failed)
            known = self._due[suite, cell] = part, sum(len(left.due) for left in due)
        return known[1]

    def expect_cell(
        self, suite: str, cell: Cell, limit: int | None, retry_failed: bool, racing: bool
    ) -> None:
        count = self._count_due(suite, cell, limit, retry_failed)
        label = f"{suite}/answers {cell.key}"
        self.progress.forecast.expect(label, count, "answers", cell.model, at_most=racing)

    def has_attempts(self, suite: str, cell: Cell) -> bool:
        return bool(self._ledger.attempts.standings(suite, cell.key))

    def _grade(self, suite: str, cell: Cell) -> None:
        self._take(self.receipts.cell(suite, cell), lambda: self._dagster.launch(suite, ["grades"], cell.key))

    def grades(self, suite: str, cell: Cell) -> None:
        if not self.receipts.holds(self.receipts.cell(suite, cell)):
            self._grade(suite, cell)

    def _cell(self, suite: str, cell: Cell, asked: Mapping[str, Any]) -> None:
        """Attempts that failed are rows too, so they are graded though `answers` has failed."""
        faults, step = self.faults, self.receipts.cell(suite, cell)
        self._take(step, lambda: self._dagster.launch(suite, ["answers", "grades"], cell.key, asked))
        if self.faults > faults and self._dagster.last_fault == "answers":
            self._grade(suite, cell)

    def cells(self, cells: Sequence[Placed], part: Part, retry_failed: bool) -> list[str]:
        """Answers and grades each cell. Returns what kept workers from finishing theirs."""
        first, tasks = (None, sorted(part)) if isinstance(part, frozenset) else (part, None)
        asked = {"limit": first, "tasks": tasks, "retry_failed": retry_failed}
        lacking = {each: count for each in cells if (count := self._count_due(*each, part, retry_failed))}
        for each in lacking:
            del self._due[each]

        def is_away(cell: Cell) -> bool:
            return bool(self.experiment.study.devices[cell.device].machine)

        def here(suite: str, cell: Cell) -> None:
            step = self.receipts.cell(suite, cell)
            if is_away(cell):  # a cell that lacks nothing needs no worker
                self.grades(suite, cell)
            elif (suite, cell) in lacking or not self.receipts.holds(step):
                self._cell(suite, cell, asked)
                return
            if tasks is None:  # a race would say it at every look
                self.say(f"{step.name}: up to date.")

        last = time.monotonic()

        def graded(suite: str, cell: Cell, failed: bool) -> None:
            """Workers only answer. One judge grades for all, here."""
            nonlocal last
            before, last = last, time.monotonic()  # so the pace is that of all the workers together
            self.progress.forecast.advance(f"{suite}/answers {cell.key}", last - before, lacking[suite, cell])
            self.faults += failed
            self._grade(suite, cell)  # even with no new row: the calls of a worker that died are written off

        away = [(suite, cell) for suite, cell in lacking if is_away(cell)]
        own = [partial(here, *each) for each in cells if each not in away]
        if away:
            return self._dagster.dispatch(away, asked, own, graded)
        for work in own:
            work()
        return []

    def report(self) -> None:
        export_calls(self._ledger, self.experiment.home)
        if not self.receipts.holds(step := self.receipts.report()):
            self._take(step, lambda: self._dagster.report())
