"""Launches a study's assets as Dagster runs, here or on workers, so that they show in the UI."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any, Literal

import dagster as dg

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.fleet.settings import Fleet
from benchmark_assets.pipeline.graph import assets_of, audited, resources_of
from benchmark_assets.pipeline.instance import BATCH, FRESH_SINCE, LAUNCHED_BY, fail_launched_runs
from benchmark_assets.pipeline.measures import Answering
from benchmark_assets.pipeline.stages import key_of
from benchmark_assets.runner.scenarios import due_in
from benchmark_assets.runner.workload import Part, Run, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.postgres import Postgres
from benchmark_tasks.data.errors import CtxbenchError

Placed = tuple[str, Cell]  # a cell and its suite

_INTERRUPTS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")


def _raise_failure(result: dg.ExecuteInProcessResult) -> None:
    checks = (check for check in result.get_asset_check_evaluations() if check.asset_key.path[-1] != "audits")
    if failed := [check.description for check in checks if not check.passed]:
        raise CtxbenchError(" ".join(map(str, failed)))
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data:
            raise CtxbenchError(failure.user_failure_data.description)
        if failure.error and failure.error.cls_name not in _INTERRUPTS:
            raise RuntimeError(failure.error.to_string())
    if result.dagster_run.status == dg.DagsterRunStatus.FAILURE and not result.get_step_failure_events():
        raise RuntimeError("\n".join(str(event.event_specific_data) for event in result.all_events[-2:]))
    raise KeyboardInterrupt


def _run_config(key: dg.AssetKey, config: Mapping[str, Any]) -> dict[str, Any]:
    steps = {key.to_python_identifier(): {"config": config}} if config else {}
    return {"ops": steps, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Launcher:
    """Make one only while holding the home's run lock: it takes unfinished runs of its kind for dead."""

    def __init__(
        self,
        experiment: Experiment,
        instance: dg.DagsterInstance,
        resources: Mapping[str, object],
        by: Literal["command line", "sensor"] = "command line",
        fresh_since: str = "",
    ) -> None:
        self._experiment, self._assets, self._instance = experiment, assets_of(experiment), instance
        self._resources = {**resources_of(experiment), **resources}
        self._tags = {LAUNCHED_BY: by, BATCH: uuid.uuid4().hex[:12]}
        self._tags |= {FRESH_SINCE: fresh_since} if fresh_since else {}
        self.run = Run(self._tags[BATCH], fresh_since)
        self._audits = [key_of(name, "audits") for name in audited(experiment)]
        fail_launched_runs(instance)

    def _launch(self, keys: Sequence[dg.AssetKey], partition: str | None = None, **config: Any) -> None:
        """`config` is that of the first asset."""
        result = dg.materialize(
            self._assets,
            selection=dg.AssetSelection.assets(*keys),
            partition_key=partition,
            instance=self._instance,
            resources=self._resources,
            run_config=_run_config(keys[0], config),
            raise_on_error=False,
            tags=self._tags,
        )
        if not result.success:
            _raise_failure(result)

    def snapshot(self, suite: str) -> None:
        self._launch([key_of(suite, "candidate"), key_of(suite, "snapshot")])

    def store(self, suite: str) -> None:
        self._launch([key_of(suite, "store")])

    def retrieval(self, suite: str, strategy: str, limit: int | None) -> None:
        self._launch([key_of(suite, "retrieval")], strategy, limit=limit)

    def _cell(self, suite: str, cell: Cell, asked: Answering) -> None:
        self._launch([key_of(suite, "answers"), key_of(suite, "grades")], cell.key, **asked.model_dump())

    def _grades(self, suite: str, cell: Cell) -> None:
        self._launch([key_of(suite, "grades")], cell.key)

    def _lacking(self, cells: Sequence[Placed], asked: Answering) -> list[Placed]:
        experiment = self._experiment
        with closing(Ledger(experiment.home.ledger, experiment.study.budget.usd)) as ledger:
            works = {suite: Workload(experiment, suite, ledger, run=self.run) for suite in dict(cells)}
            return [
                (suite, cell)
                for suite, cell in cells
                if any(due_in(works[suite], cell, ledger, asked.part, asked.retry_failed))
            ]

    def _in_a_fleet(self, cells: Sequence[Placed], asked: Answering, say: Callable[[str], None]) -> list[str]:
        """Workers only answer. One judge grades for all, here, and a finished cell needs no worker."""
        from benchmark_assets.pipeline.dispatch import Dispatcher, Order  # needs the extra

        experiment, problems = self._experiment, Counter[str]()
        away = [(suite, cell) for suite, cell in cells if experiment.study.devices[cell.device].machine]
        lacking = self._lacking(away, asked)
        here = [each for each in cells if each not in lacking]
        with (
            closing(Postgres(Fleet.of(experiment.home).postgres)) as database,
            closing(Dispatcher(experiment, self._instance, database, self._tags, say)) as dispatcher,
        ):
            dispatcher.unsent = [
                Order(suite, cell, _run_config(key_of(suite, "answers"), asked.model_dump()))
                for suite, cell in lacking
            ]
            while dispatcher.busy or here:
                for order, problem in dispatcher.ended():
                    if problem:
                        problems[problem] += 1
                        say(f"{order.suite}/answers {order.cell.key}: {problem}")
                    self._grades(order.suite, order.cell)
                if not here:
                    time.sleep(0.25)
                elif (first := here.pop(0)) in away:
                    say(f"{first[0]}/answers {first[1].key}: up to date.")
                    self._grades(*first)
                else:
                    self._cell(*first, asked)
        return [f"{problem} Cells left unfinished: {count:,}." for problem, count in problems.items()]

    def cells(
        self, cells: Sequence[Placed], limit: Part, retry_failed: bool, say: Callable[[str], None]
    ) -> list[str]:
        """Returns what kept workers from finishing theirs."""
        first, tasks = (None, sorted(limit)) if isinstance(limit, frozenset) else (limit, None)
        asked = Answering(limit=first, tasks=tasks, retry_failed=retry_failed)
        if cells and self._experiment.home.fleet.exists():
            return self._in_a_fleet(cells, asked, say)
        for suite, cell in cells:
            self._cell(suite, cell, asked)
        return []

    def report(self) -> None:
        self._launch([*self._audits, dg.AssetKey("report")])
