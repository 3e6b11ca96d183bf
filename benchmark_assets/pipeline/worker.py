"""A Celery worker that takes one run at a time from one queue. `serving` starts it, and outlives it."""

import gc
import importlib
import os
import tempfile
from pathlib import Path
from typing import Any

from celery import signals
from dagster_celery.tasks import create_execute_job_task

from benchmark_assets.home.folder import VARIABLE, Home
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, WORKER, Fleet, named
from benchmark_assets.pipeline.instance import MODULE
from benchmark_assets.pipeline.routing import FleetLauncher
from benchmark_resources.models.endpoints.library import litellm
from benchmark_resources.sandbox.child import Parent


def main() -> None:
    parent = Parent()
    home, worker = Home(Path(parent.settings["home"])), parent.settings["worker"]
    tempfile.tempdir = parent.settings["scratch"]
    os.environ.update({VARIABLE: str(home.path), "DAGSTER_HOME": str(home.dagster), WORKER: worker})
    fleet = Fleet.of(home)
    queue = fleet.queue(worker)
    # Each run is a fork of this process, so that it reads the study afresh and imports nothing again.
    importlib.import_module(MODULE)
    if worker != COORDINATOR:
        litellm()
    app = FleetLauncher(fleet.redis, default_queue=queue).celery
    app.conf.update(broker_connection_max_retries=None, broker_connection_retry_on_startup=True)
    create_execute_job_task(app)

    def ready(**_: Any) -> None:
        parent.announce(f"{named(worker)} is ready.")

    signals.worker_ready.connect(ready)
    gc.freeze()  # or each fork would copy these pages as it collects
    app.Worker(
        hostname=f"{worker}@{fleet.postgres.name}",
        queues=[queue],
        concurrency=1,
        max_tasks_per_child=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


if __name__ == "__main__":
    main()
