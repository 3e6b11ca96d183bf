"""Measures what a strategy would hand the model, with no model."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

from benchmark_assets.results.contract import RetrievalRow
from benchmark_assets.results.earlier import replace_partition
from benchmark_assets.results.parquet import Row, read_rows
from benchmark_assets.runner.cell_process import CellProcess
from benchmark_assets.runner.delivery import Evidence, evidence_only
from benchmark_assets.runner.messages import Done, Job, unreadable
from benchmark_assets.runner.planned import plan_retrieval
from benchmark_assets.runner.retiming import has_moved
from benchmark_assets.runner.workload import Measurement, Workload
from benchmark_resources.progress import Progress
from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.suites.variants import base_of


def _measured(work: Workload, strategy: str, wanted: Sequence[Measurement]) -> Iterator[RetrievalRow]:
    redact, budget = Redactor.of(work.study.models), work.experiment.budget_of(work.name, strategy)
    if not wanted:
        return
    # One process serves every store: starting one takes longer than most strategies need for a history.
    with closing(
        CellProcess(work.setup(strategy, wanted[0].store), 1, work.study.strategy_timeout)
    ) as process:
        for store, measurements in groupby(wanted, lambda each: each.store):
            evidence = Evidence(work.folder.store(store), work.tasks_of(store))
            process.move_to(work.setup(strategy, store))
            for measurement in measurements:
                task = measurement.task
                done = Done(unreadable(task)) if task.unreadable else process.run(Job(measurement.query))
                delivery = evidence.delivery(task, done.context)
                tokens = delivery.tokens_injected
                yield RetrievalRow(
                    **vars(delivery),
                    **vars(process.preparation),
                    retrieval_id=measurement.id,
                    suite=work.name,
                    task_id=task.id,
                    cluster=task.cluster,
                    behaviour=task.behaviour,
                    wording=task.wording,
                    scale=store.scale,
                    strategy=strategy,
                    records_in_store=store.size,
                    records_examined=done.context.examined if done.context else None,
                    evidence_only=evidence_only(task, delivery),
                    over_budget=None if budget is None or tokens is None else tokens > budget,
                    seconds=done.seconds if done.context else None,
                    error=redact(done.result.reason) if isinstance(done.result, Stopped) else None,
                    snapshot_sha256=work.manifest.snapshot.sha256,
                    store_sha256=store.sha256,
                )


def _same(old: Row, new: Row) -> bool:
    """Whether two rows differ in nothing but their memory and the drift of their timings."""
    if has_moved(old.get("seconds"), new["seconds"]):
        return False
    return all(old.get(name) == value for name, value in new.items() if not name.endswith(("seconds", "_mb")))


def measure_retrieval(work: Workload, strategy: str, limit: int | None, progress: Progress) -> list[Row]:
    """Measures what is missing or failed, and all of a plug-in's, since we cannot see what that reads."""
    plan_retrieval(work, strategy)
    file = work.home.partition("retrieval", work.name, strategy)
    rows = {row["retrieval_id"]: row for row in read_rows(file)}
    again = work.run.fresh_since or base_of(strategy) in work.study.plugins
    wanted = [
        each
        for each in work.measurements(strategy, limit)
        if again or rows.get(each.id, {}).get("error", "new")
    ]
    with progress.counting(f"{work.name}/retrieval {strategy}", len(wanted)) as advance:
        for row in _measured(work, strategy, wanted):
            if work.run.fresh_since or not _same(rows.get(row.retrieval_id, {}), vars(row)):
                rows[row.retrieval_id] = vars(row)
            advance()
    current = [rows[each.id] for each in work.measurements(strategy) if each.id in rows]
    replace_partition(work.home, "retrieval", work.name, strategy, current)
    return current
