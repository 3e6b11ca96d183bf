"""A schedule refreshes each live source, and one sensor rebuilds what a new snapshot has left behind."""

from pathlib import Path

import dagster as dg

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline import order
from benchmark_assets.pipeline.data import accept_job
from benchmark_assets.pipeline.instance import UNFINISHED, clear_killed_runs
from benchmark_assets.pipeline.jobs import Measuring, as_remembered, calling, conclude
from benchmark_assets.pipeline.stages import group_of, key_of, plainly
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.origin import Live

SECONDS_BETWEEN_LOOKS = 15

_STEP = "ctxbench/step"


def _live(experiment: Experiment) -> dict[str, Live]:
    suites = experiment.study.suites
    return {name: suite.data for name, suite in suites.items() if isinstance(suite.data, Live)}


def _mark(experiment: Experiment, name: str) -> Path:
    return experiment.home.suite(name).rebuilding


def _due(experiment: Experiment) -> list[str]:
    return [
        name
        for name, suite in experiment.study.suites.items()
        if isinstance(suite.data, Live)
        and not suite.snapshot
        and (experiment.home.suite(name).is_behind(suite) or _mark(experiment, name).exists())
    ]


def _rebuild_job(loaded: Experiment) -> dg.JobDefinition:
    @dg.op
    def rebuild_in_order(context: dg.OpExecutionContext) -> None:
        """Asks for the same as `ctxbench run --only suite=...`, of the study that the home remembers."""
        with plainly(), calling(context, loaded, loaded, "sensor") as caller:
            names = _due(experiment := as_remembered(loaded))
            context.log.info(f"Suites to rebuild: {', '.join(names) or 'none'}.")
            if not names:
                return
            try:
                for name in names:
                    _mark(experiment, name).touch()
                if no_models := not order.has_run_with_models(loaded.home):
                    context.log.info("No model is called until you have run the study once with models.")
                only = [f"suite={name}" for name in names]
                order.check(scope := Measuring(only=only, no_models=no_models).scope(experiment))
                conclude(context, experiment, order.measure(scope, caller))
            finally:
                for name in names:
                    _mark(experiment, name).unlink(missing_ok=True)

    @dg.job(executor_def=dg.in_process_executor, run_tags={_STEP: "rebuild"})
    def rebuild() -> None:
        """The stores, retrieval, answers and grades of each suite with a new snapshot, then the report."""
        rebuild_in_order()

    return rebuild


def _schedule(name: str, source: Live) -> dg.ScheduleDefinition:
    job = dg.define_asset_job(
        f"refresh_{group_of(name)}",
        dg.AssetSelection.assets(key_of(name, "candidate"), key_of(name, "snapshot")),
        run_tags={_STEP: "refresh"},
        description="Fetches the source, and keeps a snapshot of it if it passes its checks.",
    )

    def none_is_waiting(context: dg.ScheduleEvaluationContext) -> bool:
        return not context.instance.get_runs_count(dg.RunsFilter(job_name=job.name, statuses=UNFINISHED))

    return dg.ScheduleDefinition(
        job=job,
        cron_schedule=source.schedule,
        execution_timezone="UTC",
        should_execute=none_is_waiting,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def _sensor(loaded: Experiment) -> dg.SensorDefinition:
    @dg.sensor(
        job=_rebuild_job(loaded),
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def new_snapshot(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Compares each live suite's latest snapshot with the one that its stores were built from."""
        experiment, instance = as_remembered(loaded), context.instance
        clear_killed_runs(experiment.home, instance)
        if not (names := _due(experiment)):
            return dg.SkipReason("No suite has a snapshot that is newer than its stores.")
        # Refreshes that are due together then end in one report.
        if instance.get_runs_count(dg.RunsFilter(tags={_STEP: ["refresh", "rebuild"]}, statuses=UNFINISHED)):
            return dg.SkipReason("Waiting for a refresh or a rebuild to end.")
        with experiment.home.if_idle() as idle:
            if not idle:
                return dg.SkipReason("Waiting for `ctxbench run` to end.")
        # Dagster launches a key once. So a rebuild that fails is not repeated, and a killed one is, once.
        state = {}
        for name in names:
            history = experiment.home.suite(name).history(experiment.study.suites[name])
            state[name] = [[each.sha256 for each in history], _mark(experiment, name).exists()]
        return dg.RunRequest(run_key=digest(state)[:16])

    return new_snapshot


def refreshing(experiment: Experiment) -> dg.Definitions:
    if not (live := _live(experiment)):
        return dg.Definitions()
    schedules = [_schedule(name, source) for name, source in live.items()]
    return dg.Definitions(
        jobs=[accept_job(name) for name in live], schedules=schedules, sensors=[_sensor(experiment)]
    )
