"""Writes down what the study now asks for. Views show the results that match, and count the missing."""

import json
from collections.abc import Iterable, Sequence

from benchmark_assets.results.contract import PlannedRow, TaskRow
from benchmark_assets.results.parquet import write_rows
from benchmark_assets.runner.workload import Attempt, Measurement, Workload
from benchmark_partitions.cells import Cell, cells_of
from benchmark_tasks.data.files import write_text


def _write(
    work: Workload, table: str, key: str, keys: Sequence[str], pieces: Iterable[Attempt | Measurement]
) -> None:
    rank = keys.index(key)
    rows = (
        PlannedRow(
            id=piece.grade_id if isinstance(piece, Attempt) else piece.id,
            suite=work.name,
            key=key,
            rank=rank,
            position=position,
            scale=piece.store.scale,
            wording=piece.task.wording,
        )
        for position, piece in enumerate(pieces)
    )
    write_rows(work.home.partition(table, work.name, key), PlannedRow, map(vars, rows))
    for file in (work.home.results / table / work.name).glob("*.parquet"):
        if file.stem not in keys:
            file.unlink(missing_ok=True)


def plan_retrieval(work: Workload, strategy: str) -> None:
    keys = work.experiment.retrieved(work.name)
    _write(work, "planned_retrieval", strategy, keys, work.measurements(strategy))


def plan_answers(work: Workload, cell: Cell) -> None:
    keys = [each.key for each in cells_of(work.study, work.name)]
    _write(work, "planned_answers", cell.key, keys, work.attempts(cell))
    write_text(work.folder.prompts, json.dumps(work.prompts.texts))


def _plan_tasks(work: Workload) -> None:
    rows = (
        TaskRow(
            suite=work.name,
            task_id=task.id,
            position=position,
            question=task.question,
            task_type=task.type,
            expected=list(task.answer),
            choices=list(task.choices),
            sql=task.sql or None,
            evidence=list(task.evidence),
            behaviour=task.behaviour,
            origin=task.origin,
            wording=task.wording,
            cluster=task.cluster,
            data=task.store or None,
        )
        for position, task in enumerate(work.tasks)
    )
    write_rows(work.home.partition("planned_tasks", work.name, "all"), TaskRow, map(vars, rows))


def plan_all(work: Workload) -> None:
    _plan_tasks(work)
    cells, strategies = cells_of(work.study, work.name), work.experiment.retrieved(work.name)
    for cell in cells:
        plan_answers(work, cell)
    for strategy in strategies:
        plan_retrieval(work, strategy)
    for table, planned in (("planned_answers", cells), ("planned_retrieval", strategies)):
        for file in () if planned else (work.home.results / table / work.name).glob("*.parquet"):
            file.unlink()
