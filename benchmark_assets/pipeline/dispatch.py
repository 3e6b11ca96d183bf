"""Hands cells to their workers' queues, and tells how each one ends."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableRepository
from dagster_postgres.utils import DagsterPostgresException

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.fleet.checks import check_results, worker_of
from benchmark_assets.pipeline.fleet.settings import Fleet, check_redis, named
from benchmark_assets.pipeline.graph import definitions_of
from benchmark_assets.pipeline.instance import MODULE, PARTITION
from benchmark_assets.pipeline.routing import REDIS_DOWN, absence, send
from benchmark_assets.pipeline.stages import ROWS_KEPT, key_of
from benchmark_assets.pipeline.watch import Watch
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger.postgres import Postgres
from benchmark_resources.progress import Progress
from benchmark_tasks.data.errors import CtxbenchError

# So that a worker may be started in the same breath as the run.
SECONDS_TO_APPEAR = 10
SECONDS_BETWEEN_LINES = 30

_ENDED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
_ENDINGS = {
    dg.DagsterEventType.STEP_FAILURE,
    dg.DagsterEventType.RESOURCE_INIT_FAILURE,
    dg.DagsterEventType.RUN_FAILURE,
    dg.DagsterEventType.RUN_CANCELED,
}


@dataclass(frozen=True)
class Order:
    suite: str
    cell: Cell
    run_config: Mapping[str, object]


@dataclass(frozen=True)
class Ending:
    """`problem` kept the worker from finishing. A cell that it finished may still have `failed` attempts."""

    problem: str = ""
    failed: bool = False


def _cause(event: dg.DagsterEvent, worker: str) -> str:
    data = event.event_specific_data
    if failure := getattr(data, "user_failure_data", None):
        return f"{named(worker)} failed: {failure.description}"
    if error := getattr(data, "error", None):
        return f"{named(worker)} failed: {(error.cause or error).message.strip()}"
    message = event.message or ""
    return message if message.startswith(named(worker)) else f"{named(worker)}: {message}"


class Dispatcher:
    def __init__(
        self,
        experiment: Experiment,
        instance: dg.DagsterInstance,
        database: Postgres,
        tags: Mapping[str, str],
        progress: Progress,
    ) -> None:
        self._experiment, self._instance, self._database = experiment, instance, database
        self._fleet, self._tags = Fleet.of(experiment.home), tags
        self._progress, self._say = progress, progress.say
        check_redis(self._fleet.redis)
        self._job = definitions_of(experiment).resolve_implicit_global_asset_job_def()
        self._watch = Watch(self._fleet, database, instance)
        self._began = self._said = time.monotonic()
        self._sent: dict[str, Order] = {}
        self.unsent: list[Order] = []

    @property
    def busy(self) -> bool:
        return bool(self.unsent or self._sent)

    def _worker(self, order: Order) -> str:
        return worker_of(self._experiment.study, order.cell)

    def _send(self, order: Order, worker: str, session: int) -> None:
        repository = ReconstructableRepository.for_module(MODULE, "defs", str(self._experiment.home.path))
        run = self._instance.create_run_for_job(
            self._job,
            asset_selection=frozenset([key_of(order.suite, "answers")]),
            run_config=order.run_config,
            tags={**self._tags, PARTITION: order.cell.key},
            job_code_origin=repository.get_python_origin().get_job_origin(self._job.name),
        )
        self._sent[run.run_id] = order
        try:
            send(self._instance, run, self._fleet.queue(worker), worker, session)
        except REDIS_DOWN:
            check_redis(self._fleet.redis)
            raise
        self._say(f"{order.suite}/answers {order.cell.key}: sent to `{worker}`.")

    def _ending(self, order: Order, run: dg.DagsterRun) -> Ending:
        worker, events = self._worker(order), _ENDINGS | {dg.DagsterEventType.ASSET_MATERIALIZATION}
        logged = [entry.get_dagster_event() for entry in self._instance.all_logs(run.run_id, events)]
        if run.is_success:
            metadata = logged[0].step_materialization_data.materialization.metadata
        else:
            event = next(event for event in logged if event.event_type in _ENDINGS)
            failure = getattr(event.event_specific_data, "user_failure_data", None)
            if not (failure and ROWS_KEPT in (metadata := failure.metadata)):
                return Ending(_cause(event, worker))
        try:
            check_results(self._experiment.home, order.suite, order.cell, str(metadata["rows_sha256"].value))
        except CtxbenchError as error:
            return Ending(f"{named(worker)}: {error}")
        self._say(f"{order.suite}/answers {order.cell.key}: finished on `{worker}`.")
        return Ending(failed=not run.is_success)

    def _say_left(self) -> None:
        if self._sent and time.monotonic() - self._said > SECONDS_BETWEEN_LINES:
            left = Counter(map(self._worker, self._sent.values()))
            listed = ", ".join(f"{count:,} on `{name}`" for name, count in left.items())
            self._progress.say_with_time_left(f"Cells left: {listed}")
            self._said = time.monotonic()

    def ended(self) -> Iterator[tuple[Order, Ending]]:
        """The cells that have ended since the last call, and how. It waits for none."""
        self._database.check()  # says what is wrong more plainly than Dagster
        waiting, self.unsent = self.unsent, []
        for order in waiting:
            if session := self._database.session_of(self._fleet.queue(worker := self._worker(order))):
                self._send(order, worker, session)
            elif time.monotonic() - self._began > SECONDS_TO_APPEAR:
                yield order, Ending(absence(worker))
            else:
                self.unsent.append(order)
        self._watch.look()
        finished = self._sent and dg.RunsFilter(run_ids=list(self._sent), statuses=_ENDED)
        for run in self._instance.get_runs(finished, ascending=True) if finished else ():
            order = self._sent.pop(run.run_id)
            yield order, self._ending(order, run)
        self._say_left()

    def close(self) -> None:
        """The last first, so that no worker starts on one that is about to be stopped."""
        with suppress(DagsterPostgresException):  # without Postgres, the workers stop by themselves
            for run_id in reversed(self._sent):
                self._instance.run_launcher.terminate(run_id)
