"""The Dagster instance inside a home."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import dagster as dg
from filelock import FileLock

from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.settings import Fleet
from benchmark_resources.ledger.postgres import Postgres
from benchmark_tasks.data.files import write_text

MODULE = "benchmark_assets.pipeline.definitions"
PARTITION = "dagster/partition"
LAUNCHED_BY = "ctxbench/launched_by"
BATCH = "ctxbench/batch"  # the same on all the runs that one command or rebuild launches
FRESH_SINCE = "ctxbench/fresh_since"
WORKER = "ctxbench/worker"
SESSION = "ctxbench/worker_session"  # a worker that is started again has another
VERSION = "ctxbench/version"
UNDER_WAY = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
UNFINISHED = [dg.DagsterRunStatus.QUEUED, *UNDER_WAY]

_UNDER_THE_RUN_LOCK = dg.RunsFilter(tags={LAUNCHED_BY: ["command line", "UI", "sensor"]}, statuses=UNDER_WAY)
_SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs: {module: dagster.core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
"""
_ALONE = "concurrency: {runs: {max_concurrent_runs: 1}}\n"
_IN_A_FLEET = """\
storage:
  postgres: {{postgres_url: {postgres}, should_autocreate_tables: {new}}}
run_coordinator: {{module: benchmark_assets.pipeline.routing, class: FleetCoordinator}}
run_launcher:
  module: benchmark_assets.pipeline.routing
  class: FleetLauncher
  config: {{broker: {redis}}}
"""


def make_instance(home: Home) -> None:
    """Built aside and then moved, since Dagster cannot open databases that a kill left half made."""
    home.create()
    with FileLock(home.path / "dagster.lock"):
        if home.dagster.exists():
            return
        with tempfile.TemporaryDirectory(dir=home.path, prefix=".dagster") as aside:
            draft = Path(aside) / "dagster"
            draft.mkdir()
            (draft / "dagster.yaml").write_text(_SETTINGS + _ALONE, encoding="utf-8")
            with dg.DagsterInstance.from_config(str(draft)) as instance:
                instance.get_runs(limit=1)
                instance.get_asset_keys()
            draft.rename(home.dagster)


def make_fleet_instance(home: Home, fleet: Fleet) -> None:
    """Dagster's tables are made here, once, since workers that all made them would race."""
    servers = {"postgres": json.dumps(str(fleet.postgres.address)), "redis": json.dumps(fleet.redis)}
    with tempfile.TemporaryDirectory() as aside:
        write_text(Path(aside, "dagster.yaml"), _SETTINGS + _IN_A_FLEET.format(**servers, new=True))
        dg.DagsterInstance.from_config(aside).dispose()
    write_text(home.dagster / "dagster.yaml", _SETTINGS + _IN_A_FLEET.format(**servers, new=False))


def open_instance(home: Home) -> dg.DagsterInstance:
    if home.fleet.exists():
        recall(home).load_keys()
        with closing(Postgres(Fleet.of(home).postgres)):  # says what is wrong more plainly than Dagster
            return dg.DagsterInstance.from_config(str(home.dagster))
    make_instance(home)
    return dg.DagsterInstance.from_config(str(home.dagster))


def fail_launched_runs(instance: dg.DagsterInstance) -> None:
    """For the holder of the run lock, who knows that they are dead."""
    for run in instance.get_runs(_UNDER_THE_RUN_LOCK):
        if WORKER in run.tags:
            instance.run_launcher.terminate(run.run_id)
        else:
            instance.report_run_failed(run, "The command was killed. Running it again carries on.")


def clear_killed_runs(home: Home, instance: dg.DagsterInstance) -> None:
    """To Dagster a killed run goes on for ever, and no queued run starts before it ends."""
    if instance.get_runs_count(_UNDER_THE_RUN_LOCK):
        with home.if_idle() as idle:
            if idle:
                fail_launched_runs(instance)


def clear_last_ui(home: Home) -> None:
    """Likewise for the runs that ended with the UI that launched them."""
    with open_instance(home) as instance:
        clear_killed_runs(home, instance)
        for run in instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY)):
            if run.remote_job_origin and WORKER not in run.tags:
                instance.report_run_failed(run, "The UI was stopped during this run.")
