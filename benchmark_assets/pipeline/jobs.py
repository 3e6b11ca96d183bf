"""The jobs that do a whole study. Each asks `order` for it, as the command line does."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

import dagster as dg
from pydantic import Field

from benchmark_assets.home.experiment import Experiment, choose, recall
from benchmark_assets.pipeline import order
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, this_worker
from benchmark_assets.pipeline.launcher import Caller
from benchmark_assets.pipeline.locking import taking_turns
from benchmark_assets.pipeline.report_link import report_url
from benchmark_assets.pipeline.scope import MOST_POINTS, Scope, read_only
from benchmark_assets.pipeline.stages import plainly
from benchmark_partitions.cells import cells_of
from benchmark_resources.dagster_resources import settings_of
from benchmark_resources.progress import Progress
from benchmark_tasks.data.errors import CtxbenchError, some

CONFIGURABLE = {"endpoints", "ledger", "langfuse"}


class Measuring(dg.Config):
    cells: list[str] = Field(default=[], description="Only these cells, by their partitions' keys.")
    only: list[str] = Field(default=[], description="As --only, such as strategy=lookup or suite=buses.")
    limit: int | None = Field(default=None, description="Only each suite's first so many tasks.")
    race: bool | None = Field(default=None, description="Stop cells that clearly lose. Else as in the study.")
    margin: float = Field(default=5, description="The race's margin, in points of accuracy or as a share.")
    no_models: bool = Field(default=False, description="Retrieval alone. No language model is called.")
    retry_failed: bool = Field(default=False, description="Run failed and invalid attempts again.")
    fresh: bool = Field(default=False, description="Measure again, and reuse no stored answer.")

    def scope(self, experiment: Experiment) -> Scope:
        study, margin = experiment.study, self.margin / 100 if self.margin >= 1 else self.margin
        if self.limit is not None and self.limit < 1:
            raise CtxbenchError("Give a `limit` of 1 or more, or none.")
        if not 0 <= margin <= MOST_POINTS / 100:
            raise CtxbenchError(f"Give a `margin` of up to {MOST_POINTS} points of accuracy, as 5 or 0.05.")
        known = list(dict.fromkeys(cell.key for name in study.suites for cell in cells_of(study, name)))
        if unknown := [key for key in self.cells if key not in known]:
            raise CtxbenchError(f"The study has no cell `{unknown[0]}`. It has {some(known, 12) or 'none'}.")
        race = margin if (study.race if self.race is None else self.race) else None
        asked = (not self.no_models, self.limit, self.retry_failed, race, self.fresh, frozenset(self.cells))
        return Scope(experiment, read_only(study, self.only), *asked)


def as_remembered(loaded: Experiment) -> Experiment:
    """Definitions stay loaded for days, and `ctxbench run` may have pinned or changed a suite since."""
    return recall(loaded.home) if loaded.home.study.exists() else loaded


def _changes(given: Mapping[str, Any], usual: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _changes(value, usual[name], known[name]) if isinstance(value, dict) else value
        for name, value in given.items()
        if name in known and name in usual and value != usual[name]
    }


@contextmanager
def calling(
    context: dg.OpExecutionContext, loaded: Experiment, now: Experiment, name: Literal["UI", "sensor"]
) -> Iterator[Caller]:
    """Holds the run lock. The launchpad sends every setting, and only those that it changed are passed on."""
    usual, known = (
        {key: {"config": each} for key, each in settings_of(experiment.study).items()}
        for experiment in (loaded, now)
    )
    settings = _changes(context.run.run_config.get("resources", {}), usual, known)  # type: ignore[arg-type]
    now.home.create()
    with taking_turns(now.home, context.log.info):
        yield Caller(Progress(context.log.info), name, context.instance, settings)


def conclude(context: dg.OpExecutionContext, experiment: Experiment, outcome: order.Outcome) -> None:
    """Fails the run wherever the command line would exit with 1."""
    link = {"report": dg.MetadataValue.url(report_url(experiment.home))}
    context.log.info("\n".join(line.strip() for line in outcome.closing.shown if isinstance(line, str)))
    if causes := outcome.causes:
        raise dg.Failure(" ".join(causes), metadata=link, allow_retries=False)
    context.add_output_metadata(link)


def prepare_if_missing(experiment: Experiment, context: dg.AssetExecutionContext, suite: str) -> None:
    """So that a cell of a study that has never run can be materialized. A worker builds no store."""
    if not experiment.home.suite(suite).is_built() and this_worker() == COORDINATOR:
        with calling(context.op_execution_context, experiment, experiment, "UI") as caller:
            order.prepare(experiment, suite, caller)


def measure_job(loaded: Experiment) -> dg.JobDefinition:
    @dg.op(required_resource_keys=CONFIGURABLE)
    def study(context: dg.OpExecutionContext, config: Measuring) -> None:
        """Reads the study's file again, as `ctxbench run` does. Each step is a run of its own."""
        with plainly():
            experiment = choose(str(loaded.file), loaded.home.path) if loaded.file else loaded
            if experiment.study != loaded.study:
                context.log.info("The study has changed. After this run, use Reload definitions.")
            order.check(scope := config.scope(experiment))
            with calling(context, loaded, experiment, "UI") as caller:
                conclude(context, experiment, order.measure(scope, caller))

    @dg.job(executor_def=dg.in_process_executor)
    def measure() -> None:
        """Measures what is not yet measured, in every cell or the chosen ones, and writes the report."""
        study()

    return measure


def finish_job(loaded: Experiment) -> dg.JobDefinition:
    @dg.op
    def grade_and_report(context: dg.OpExecutionContext) -> None:
        with plainly(), calling(context, loaded, loaded, "sensor") as caller:
            order.finish(as_remembered(loaded), caller)

    @dg.job(executor_def=dg.in_process_executor)
    def finish() -> None:
        """Grades what has been answered, and writes the report. It asks no question."""
        grade_and_report()

    return finish
