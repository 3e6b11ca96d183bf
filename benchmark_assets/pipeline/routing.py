"""How a fleet's runs reach their workers. The home's dagster.yaml names these two classes."""

from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

import dagster as dg
from dagster._core.run_coordinator import DefaultRunCoordinator
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_QUEUE_TAG, DAGSTER_CELERY_TASK_ID_TAG
from kombu.exceptions import KombuError
from redis import RedisError

from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.addresses import with_password
from benchmark_assets.pipeline.fleet.checks import worker_of
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, Fleet, command_for, named
from benchmark_assets.pipeline.instance import PARTITION, SESSION, VERSION, WORKER
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger.postgres import Postgres

# Celery's result backend gives up with a plain RuntimeError.
REDIS_DOWN = (KombuError, RedisError, RuntimeError)

_BOUNDED = {
    "broker_transport_options": {"max_retries": 2, "socket_timeout": 10, "socket_connect_timeout": 10},
    "result_backend_transport_options": {"retry_policy": {"max_retries": 2}},
    "redis_socket_timeout": 10,
    "redis_socket_connect_timeout": 10,
}


class FleetLauncher(CeleryRunLauncher):
    """Dagster's launcher, with Redis's password from the environment."""

    def __init__(self, broker: str, **settings: Any) -> None:
        address = with_password(broker)
        super().__init__(**{**settings, "broker": address, "backend": address, "config_source": _BOUNDED})

    def state_of(self, run: dg.DagsterRun) -> str:
        with suppress(KeyError, *REDIS_DOWN):  # a run under way needs no Redis
            return str(self.celery.backend.get_state(run.tags[DAGSTER_CELERY_TASK_ID_TAG]))
        return "PENDING"

    def kill(self, run: dg.DagsterRun) -> None:
        """The ledger keeps all that was finished, so nothing is gained by asking gently."""
        with suppress(KeyError, *REDIS_DOWN):
            self.celery.control.revoke(run.tags[DAGSTER_CELERY_TASK_ID_TAG], terminate=True, signal="SIGKILL")

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if not run or run.is_finished or WORKER not in run.tags:
            return False
        self._instance.report_run_canceled(run, "Stopped. Finished attempts are kept.")
        self.kill(run)
        return True


def _worker_for(experiment: Experiment, run: dg.DagsterRun) -> str:
    study = experiment.study
    cells = {cell.key: cell for suite in study.suites for cell in cells_of(study, suite)}
    answers = not run.asset_selection or any(key.path[-1] == "answers" for key in run.asset_selection)
    cell = cells.get(run.tags.get(PARTITION, ""))
    return worker_of(study, cell) if cell and answers else COORDINATOR


def send(instance: dg.DagsterInstance, run: dg.DagsterRun, queue: str, worker: str, session: int) -> None:
    tags = {DAGSTER_CELERY_QUEUE_TAG: queue, WORKER: worker, SESSION: str(session)}
    instance.add_run_tags(run.run_id, {**tags, VERSION: version("ctxbench")})
    instance.launch_run(run.run_id, None)  # type: ignore[arg-type]  # Celery's launcher needs no workspace


def absence(worker: str) -> str:
    return f"{named(worker)} is not running. Start it with {command_for(worker)}."


class FleetCoordinator(DefaultRunCoordinator):
    """For the UI, schedules and sensors. It holds nothing back: each worker's Celery queue does that."""

    def submit_run(self, context: dg.SubmitRunContext) -> dg.DagsterRun:
        home, run = Home.last(), context.dagster_run
        if run.status == dg.DagsterRunStatus.NOT_STARTED:
            fleet, worker = Fleet.of(home), _worker_for(recall(home), run)
            with closing(Postgres(fleet.postgres)) as database:
                session = database.session_of(fleet.queue(worker))
            if session:
                send(self._instance, run, fleet.queue(worker), worker, session)
            else:
                self._instance.report_run_failed(run, absence(worker))
        return self._instance.get_run_by_id(run.run_id) or run
