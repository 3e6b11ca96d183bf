"""Launches a study's assets as Dagster runs in this process, so that they show in the UI like any other."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import dagster as dg

from benchmark_assets.experiment import Experiment
from benchmark_assets.pipeline.graph import assets_of, audited, resources_of
from benchmark_assets.pipeline.instance import BATCH, LAUNCHED_BY, fail_launched_runs
from benchmark_assets.pipeline.stages import key_of
from benchmark_partitions.cells import Cell
from benchmark_tasks.errors import CtxbenchError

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


class Launcher:
    """Make one only while holding the home's run lock: it takes unfinished runs of its kind for dead."""

    def __init__(
        self,
        experiment: Experiment,
        instance: dg.DagsterInstance,
        resources: Mapping[str, object],
        by: Literal["command line", "sensor"] = "command line",
    ) -> None:
        self._assets, self._instance = assets_of(experiment), instance
        self._resources = {**resources_of(experiment), **resources}
        self._tags = {LAUNCHED_BY: by, BATCH: uuid.uuid4().hex[:12]}
        self._audits = [key_of(name, "audits") for name in audited(experiment)]
        fail_launched_runs(instance)

    def _launch(self, keys: Sequence[dg.AssetKey], partition: str | None = None, **config: Any) -> None:
        """`config` is that of the first asset."""
        steps = {keys[0].to_python_identifier(): {"config": config}} if config else {}
        result = dg.materialize(
            self._assets,
            selection=dg.AssetSelection.assets(*keys),
            partition_key=partition,
            instance=self._instance,
            resources=self._resources,
            run_config={"ops": steps, "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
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

    def cell(self, suite: str, cell: Cell, limit: int | None, retry_failed: bool) -> None:
        keys = [key_of(suite, "answers"), key_of(suite, "grades")]
        self._launch(keys, cell.key, limit=limit, retry_failed=retry_failed)

    def report(self) -> None:
        self._launch([*self._audits, dg.AssetKey("report")])
