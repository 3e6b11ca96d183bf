"""Two sensors keep the report true to what is materialized, and to what has changed since."""

from datetime import UTC, datetime

import dagster as dg
from dagster._core.execution.backfill import BulkActionStatus

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.instance import LAUNCHED_BY, UNFINISHED, clear_killed_runs
from benchmark_assets.pipeline.jobs import as_remembered, finish_job
from benchmark_assets.pipeline.reporting import REPORT, UP_TO_DATE, staleness, verdict_on
from benchmark_tasks.data.files import digest

SECONDS_BETWEEN_LOOKS = 10

_MEASURES = {"store", "retrieval", "answers", "grades"}


def _by_itself(run: dg.DagsterRun) -> bool:
    """Whether a run changed results with nothing to see them through to the report."""
    stages = {key.path[-1] for key in run.asset_selection or ()}
    return bool(stages & _MEASURES) and (LAUNCHED_BY not in run.tags or bool(run.parent_run_id))


def new_results_sensor(loaded: Experiment) -> dg.SensorDefinition:
    @dg.sensor(
        job=finish_job(loaded),
        minimum_interval_seconds=SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def new_results(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Launches `finish` once the partitions from an asset's page or a backfill have all ended."""
        instance = context.instance
        clear_killed_runs(loaded.home, instance)
        backfills = instance.get_backfills(status=BulkActionStatus.REQUESTED, limit=1)
        if backfills or instance.get_runs_count(dg.RunsFilter(statuses=UNFINISHED)):
            return dg.SkipReason("Waiting for the runs and backfills to end.")
        if context.cursor:
            since: datetime | None = datetime.fromisoformat(context.cursor)
        else:  # what came before the last report is done with
            written = instance.get_latest_materialization_event(REPORT)
            since = written and datetime.fromtimestamp(written.timestamp, UTC)
        if not (ended := instance.get_run_records(dg.RunsFilter(updated_after=since))):
            return dg.SkipReason("No run has ended since the last look.")
        context.update_cursor(max(each.update_timestamp for each in ended).isoformat())
        if alone := [each.dagster_run for each in ended if _by_itself(each.dagster_run)]:
            return dg.RunRequest(run_key=alone[0].run_id)
        return dg.SkipReason("No partition was materialized by itself.")

    return new_results


def stale_results_sensor(loaded: Experiment) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=SECONDS_BETWEEN_LOOKS, default_status=dg.DefaultSensorStatus.RUNNING)
    def stale_results(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Fails the report's check `up_to_date` when something is newer than it. It launches nothing."""
        if not (written := context.instance.get_latest_materialization_event(REPORT)):
            return dg.SensorResult(skip_reason="There is no report yet.")
        if context.instance.get_runs_count(dg.RunsFilter(statuses=UNFINISHED)):
            return dg.SensorResult(skip_reason="Waiting for the runs to end.")
        stale = staleness(as_remembered(loaded))
        if (state := digest([written.run_id, stale])) == context.cursor:
            return dg.SensorResult(skip_reason="Nothing has changed since the last look.")
        check = dg.AssetCheckEvaluation(asset_key=REPORT, check_name=UP_TO_DATE, **verdict_on(stale))
        return dg.SensorResult(asset_events=[check], cursor=state)

    return stale_results
