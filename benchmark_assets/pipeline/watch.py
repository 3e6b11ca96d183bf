"""Fails the runs that no worker will finish. Celery neither sends them again nor says that they are lost."""

import time
from collections import defaultdict
from contextlib import suppress

import dagster as dg

from benchmark_assets.pipeline.fleet.settings import Fleet, command_for, named
from benchmark_assets.pipeline.instance import SESSION, WORKER
from benchmark_assets.pipeline.routing import FleetLauncher
from benchmark_resources.ledger.postgres import Postgres

SECONDS_BETWEEN_LOOKS = 2
SECONDS_TO_START = 180

_SENT = dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED])


class Watch:
    def __init__(self, fleet: Fleet, database: Postgres, instance: dg.DagsterInstance) -> None:
        assert isinstance(instance.run_launcher, FleetLauncher)
        self._fleet, self._database, self._instance = fleet, database, instance
        self._launcher = instance.run_launcher
        self._next_since: dict[str, tuple[str, float]] = {}
        self._looked = 0.0

    def _fail(self, runs: list[dg.DagsterRun], reason: str) -> None:
        for run in runs:
            if (now := self._instance.get_run_by_id(run.run_id)) and not now.is_finished:
                self._instance.report_run_failed(run, reason)
                self._launcher.kill(run)

    def _look_at(self, worker: str, session: str, runs: list[dg.DagsterRun]) -> None:
        if str(self._database.session_of(self._fleet.queue(worker))) != session:
            cure = f"Start it again with {command_for(worker)}"
            self._fail(runs, f"{named(worker)} has died, was stopped or is cut off. {cure}.")
            return
        first = next((run for run in runs if run.status == dg.DagsterRunStatus.STARTED), runs[0])
        if self._next_since.get(worker, ("",))[0] != first.run_id:
            self._next_since[worker] = (first.run_id, time.monotonic())
        waited = time.monotonic() - self._next_since[worker][1]
        if self._launcher.state_of(first) in ("SUCCESS", "FAILURE", "REVOKED"):
            self._fail([first], f"{named(worker)} lost the process of a run. It may be short of memory.")
        elif first.status == dg.DagsterRunStatus.STARTING and waited > SECONDS_TO_START:
            self._fail(runs, f"{named(worker)} took no run for {waited:.0f} s. Check that it reaches Redis.")

    def look(self) -> None:
        if time.monotonic() - self._looked < SECONDS_BETWEEN_LOOKS:
            return
        sent = defaultdict(list)
        for run in self._instance.get_runs(_SENT, ascending=True):
            with suppress(KeyError):  # one that runs in the command's own process
                sent[run.tags[WORKER], run.tags[SESSION]].append(run)
        for (worker, session), runs in sent.items():
            self._look_at(worker, session, runs)
        self._looked = time.monotonic()
