"""Materializes assets as Dagster runs, here or on workers, so that they show in the UI."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import dagster as dg

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.fleet.settings import Fleet
from benchmark_assets.pipeline.graph import assets_of, resources_of
from benchmark_assets.pipeline.instance import (
    BATCH,
    FRESH_SINCE,
    LAUNCHED_BY,
    fail_launched_runs,
    open_instance,
)
from benchmark_assets.pipeline.reporting import REPORT, audited
from benchmark_assets.pipeline.stages import ROWS_KEPT, key_of
from benchmark_assets.pipeline.storage import reuse_engines
from benchmark_assets.runner.workload import Run
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger.postgres import Postgres
from benchmark_resources.progress import Progress
from benchmark_tasks.data.errors import CtxbenchError

_INTERRUPTS = ("KeyboardInterrupt", "DagsterExecutionInterruptedError")
_QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


def _stage_at_fault(result: dg.ExecuteInProcessResult) -> str:
    """The stage that failed and still wrote its rows. Any other failure is raised."""
    checks = (each for each in result.get_asset_check_evaluations() if not each.passed)
    if failed := [each.description for each in checks if each.asset_key.path[-1] not in ("audits", "report")]:
        raise CtxbenchError(" ".join(map(str, failed)))
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        if failure.user_failure_data and ROWS_KEPT in failure.user_failure_data.metadata:
            return str(event.step_key).rpartition("__")[2]
        if failure.user_failure_data:
            raise CtxbenchError(failure.user_failure_data.description)
        if failure.error and failure.error.cls_name not in _INTERRUPTS:
            raise RuntimeError(failure.error.to_string())
    if result.dagster_run.status == dg.DagsterRunStatus.FAILURE and not result.get_step_failure_events():
        raise RuntimeError("\n".join(str(event.event_specific_data) for event in result.all_events[-2:]))
    raise KeyboardInterrupt


def _run_config(key: dg.AssetKey, config: Mapping[str, Any] | None) -> dict[str, Any]:
    return {"ops": {key.to_python_identifier(): {"config": config}} if config else {}, "loggers": _QUIET}


class Materializer:
    """All its runs share one set of resources, and so one ledger, one gateway and one loaded model."""

    def __init__(
        self,
        experiment: Experiment,
        instance: dg.DagsterInstance,
        tags: Mapping[str, str],
        resources: Mapping[str, Any],
        settings: Mapping[str, Any],
    ) -> None:
        self._experiment, self._assets, self._instance = experiment, assets_of(experiment), instance
        self._tags, self._resources, self._settings = tags, resources, settings
        self.last_fault = ""

    def _materialize(
        self,
        keys: Sequence[dg.AssetKey],
        partition: str | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> bool:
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
        self.last_fault = "" if result.success else _stage_at_fault(result)
        return result.success

    def launch(
        self,
        suite: str,
        stages: Sequence[str],
        partition: str | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> bool:
        """False if `last_fault` failed, and still wrote its rows. `config` is that of the first stage."""
        return self._materialize([key_of(suite, stage) for stage in stages], partition, config)

    def report(self) -> bool:
        return self._materialize([*(key_of(name, "audits") for name in audited(self._experiment)), REPORT])

    def dispatch(
        self,
        cells: Sequence[tuple[str, Cell]],
        config: Mapping[str, Any],
        meanwhile: Sequence[Callable[[], None]],
        ended: Callable[[str, Cell, bool], None],
    ) -> list[str]:
        """Has workers answer the cells, and returns what kept them from it. `ended` hears if one failed."""
        from benchmark_assets.pipeline.dispatch import Dispatcher, Order  # needs the extra

        experiment, progress = self._experiment, self._resources["progress"]
        waiting, problems = list(meanwhile), Counter[str]()
        with (
            closing(Postgres(Fleet.of(experiment.home).postgres)) as database,
            closing(Dispatcher(experiment, self._instance, database, self._tags, progress)) as dispatcher,
        ):
            dispatcher.unsent = [
                Order(
                    suite, cell, _run_config(key_of(suite, "answers"), config) | {"resources": self._settings}
                )
                for suite, cell in cells
            ]
            while dispatcher.busy or waiting:
                for order, ending in dispatcher.ended():
                    if ending.problem:
                        problems[ending.problem] += 1
                        progress.say(f"{order.suite}/answers {order.cell.key}: {ending.problem}")
                    ended(order.suite, order.cell, ending.failed)
                if waiting:
                    waiting.pop(0)()
                else:
                    time.sleep(0.25)
        return [f"{problem} Cells left unfinished: {count:,}." for problem, count in problems.items()]


@contextmanager
def materializing(
    experiment: Experiment,
    run: Run,
    by: str,
    progress: Progress,
    instance: dg.DagsterInstance | None,
    settings: Mapping[str, Any],
) -> Iterator[Materializer]:
    """`settings` is the resources' part of a run's config."""
    reuse_engines()
    tags = {LAUNCHED_BY: by, BATCH: run.id} | ({FRESH_SINCE: run.fresh_since} if run.fresh_since else {})
    with ExitStack() as opened:
        instance = instance or opened.enter_context(open_instance(experiment.home))
        fail_launched_runs(instance)
        defined = resources_of(experiment) | {"progress": progress}
        built = opened.enter_context(dg.build_resources(defined, instance, settings))
        yield Materializer(
            experiment, instance, tags, {key: getattr(built, key) for key in defined}, settings
        )
