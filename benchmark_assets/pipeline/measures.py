"""From the stores to the results: retrieval by strategy, and answers and grades by cell."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline import figures
from benchmark_assets.pipeline.placing import on_its_machine, take_over_rows
from benchmark_assets.pipeline.receipts import code_version
from benchmark_assets.pipeline.stages import ROWS_KEPT, group_of, hashes_of, key_of, plainly, run_of
from benchmark_assets.runner.cell import answer_cell
from benchmark_assets.runner.grades import grade_cell
from benchmark_assets.runner.retrieval import measure_retrieval
from benchmark_assets.runner.workload import Part, Workload
from benchmark_partitions.cells import Cell, cells_of
from benchmark_partitions.partitions import cell_partitions, strategy_partitions
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from benchmark_tasks.data.files import digest, file_digest
from benchmark_tasks.suites.folder import StoreEntry

Prepare = Callable[[dg.AssetExecutionContext, str], None]


class Sample(dg.Config):
    limit: int | None = Field(default=None, gt=0, description="Only the first so many tasks.")


class Answering(Sample):
    retry_failed: bool = Field(default=False, description="Run failed and invalid attempts again.")
    tasks: list[str] | None = Field(default=None, description="Only the tasks with these IDs.")

    @property
    def part(self) -> Part:
        return self.limit if self.tasks is None else frozenset(self.tasks)


def _result(
    work: Workload, stores: Sequence[StoreEntry], file: Path, faults: str, **more: Any
) -> dg.MaterializeResult[Any]:
    """Rows with errors are kept and counted, but the partition that has them is no success."""
    sha256 = file_digest(file)
    metadata = {**more, **hashes_of(work.manifest, stores), "rows_sha256": sha256}
    if faults:
        raise dg.Failure(faults, metadata={**metadata, ROWS_KEPT: True}, allow_retries=False)
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(sha256))


def _retrieval_assets(experiment: Experiment, name: str) -> list[dg.AssetsDefinition]:
    if not (strategies := experiment.retrieved(name)):
        return []

    @dg.asset(
        key=key_of(name, "retrieval"),
        group_name=group_of(name),
        deps=[key_of(name, "store")],
        partitions_def=strategy_partitions(strategies),
        code_version=code_version(experiment),
    )
    def retrieval(
        context: dg.AssetExecutionContext,
        config: Sample,
        ledger: dg.ResourceParam[Ledger],
        progress: dg.ResourceParam[Progress],
        prepare: dg.ResourceParam[Prepare],
    ) -> dg.MaterializeResult[Any]:
        """What a strategy hands over, one row per task and scale. No model is called."""
        with plainly():
            prepare(context, name)
            work, strategy = (
                Workload(experiment, name, ledger, run=run_of(context.run)),
                context.partition_key,
            )
            rows = measure_retrieval(work, strategy, config.limit, progress)
        return _result(
            work,
            work.manifest.stores,
            work.home.partition("retrieval", name, strategy),
            figures.of_retrieval(rows),
            measurements=len(rows),
            errors=sum(row["error"] is not None for row in rows),
            strategy_sha256=digest([work.strategy(strategy).sha256, work.strategy(strategy).version]),
        )

    return [retrieval]


def _cell_assets(experiment: Experiment, name: str) -> list[dg.AssetsDefinition]:
    study, group, store = experiment.study, group_of(name), key_of(name, "store")
    if not cells_of(study, name):
        return []
    cells, version = cell_partitions(study, name), code_version(experiment)

    @dg.asset(
        key=key_of(name, "answers"),
        deps=[store],
        group_name=group,
        partitions_def=cells,
        code_version=version,
    )
    def answers(
        context: dg.AssetExecutionContext,
        config: Answering,
        gateway: dg.ResourceParam[Gateway],
        langfuse: dg.ResourceParam[Tracer],
        progress: dg.ResourceParam[Progress],
        prepare: dg.ResourceParam[Prepare],
    ) -> dg.MaterializeResult[Any]:
        """One row per attempt at a task. A cell is a model, a strategy, a harness and a device."""
        cell = Cell.from_key(context.partition_key)
        with plainly():
            prepare(context, name)
        with plainly(), on_its_machine(experiment, name, cell, gateway.ledger, context.run) as work:
            ended = answer_cell(work, cell, gateway, langfuse, progress, config.part, config.retry_failed)
            spent, faults = figures.of_answers(work, cell, gateway.ledger, config.part)
        file, sha256 = work.home.partition("answers", name, cell.key), work.cell_digest(cell)
        return _result(
            work, work.answered_stores, file, faults, **spent, this_run=dict(ended), cell_sha256=sha256
        )

    @dg.asset(
        key=key_of(name, "grades"),
        deps=[answers],
        group_name=group,
        partitions_def=cells,
        code_version=version,
    )
    def grades(
        context: dg.AssetExecutionContext,
        gateway: dg.ResourceParam[Gateway],
        langfuse: dg.ResourceParam[Tracer],
        progress: dg.ResourceParam[Progress],
    ) -> dg.MaterializeResult[Any]:
        """One row per attempt, with its grade. Only open answers go to a model, the judge."""
        with plainly():
            work, cell = Workload(experiment, name, gateway.ledger), Cell.from_key(context.partition_key)
            if answers.key not in (context.run.asset_selection or ()):
                take_over_rows(work, cell, gateway.ledger)
            counts = grade_cell(work, cell, gateway, langfuse, progress)
            found, faults = figures.of_grades(work, cell)
        file, sha256 = work.home.partition("grades", name, cell.key), work.cell_digest(cell)
        return _result(work, work.answered_stores, file, faults, **found, **counts, cell_sha256=sha256)

    return [answers, grades]


def measure_assets(experiment: Experiment, name: str) -> list[dg.AssetsDefinition]:
    return [*_retrieval_assets(experiment, name), *_cell_assets(experiment, name)]
