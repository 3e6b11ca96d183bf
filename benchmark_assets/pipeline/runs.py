"""Which attempts a Dagster run made."""

from collections.abc import Sequence
from datetime import datetime

import dagster as dg

from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.instance import BATCH, PARTITION, open_instance
from benchmark_assets.results.parquet import Row
from benchmark_tasks.data.errors import CtxbenchError

SHORTEST_ID = 6


def _made_in(runs: Sequence[dg.RunRecord], attempt: Row) -> bool:
    ended = datetime.fromisoformat(attempt["finished_at"]).timestamp()
    return any(
        run.dagster_run.tags.get(PARTITION, attempt["cell"]) == attempt["cell"]
        and run.start_time
        and run.start_time <= ended <= (run.end_time or ended)
        for run in runs
    )


def _runs(instance: dg.DagsterInstance, named: str, attempts: Sequence[Row]) -> Sequence[dg.RunRecord]:
    """A command launches a Dagster run for each cell, and `last` stands for all of them."""
    runs = instance.get_run_records()
    if named == "last":
        latest = max(attempts, key=lambda attempt: attempt["finished_at"])
        making = [run for run in runs if _made_in([run], latest)][:1]
        batch = making and making[0].dagster_run.tags.get(BATCH)
        return [run for run in runs if run.dagster_run.tags.get(BATCH) == batch] if batch else making
    found = [run for run in runs if run.dagster_run.run_id.startswith(named)]
    if len(named) < SHORTEST_ID or len(found) != 1:
        raise CtxbenchError(
            f"--run {named} names no single Dagster run of this home. Give `last`, or an ID from "
            "the Runs page of `ctxbench ui`."
        )
    return found


def made_by(home: Home, run: str, attempts: Sequence[Row]) -> list[Row]:
    with open_instance(home) as instance:
        runs = _runs(instance, run.strip().casefold(), attempts)
    return [attempt for attempt in attempts if _made_in(runs, attempt)]
