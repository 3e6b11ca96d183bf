"""Grades a cell's stored replies. It calls no model, so a corrected answer or grader costs nothing."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

from benchmark_assets.results.contract import AttemptRow
from benchmark_assets.results.parquet import Row, write_rows
from benchmark_assets.runner.delivery import Evidence, needs_nothing
from benchmark_assets.runner.planned import plan_answers
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_assets.strategies.protocol import Context
from benchmark_partitions.cells import Cell
from benchmark_resources.gateway import Gateway
from benchmark_resources.ledger import Ledger
from benchmark_resources.progress import Progress
from benchmark_resources.tracing import Tracer
from benchmark_tasks.suite_folder import StoreEntry
from benchmark_tasks.task import Task

BATCH = 500


def fault(task: Task, row: Row) -> str | None:
    """Who failed, for a wrong reply. For a question with no answer, any record is a false lead."""
    if task.evidence and row["recall_all"] is not None:
        return "model" if row["recall_all"] else "retrieval"
    if needs_nothing(task) and row["records_selected"] is not None:
        return "retrieval" if row["records_selected"] else "model"
    return None


def _against_new_evidence(task: Task, row: Row, evidence: Evidence, ledger: Ledger) -> Row:
    """The task's evidence was edited after the reply, so the recorded prompt is measured again."""
    changed = {**row, "evidence": list(task.evidence), "recall": None, "recall_all": None, "precision": None}
    if calls := ledger.calls.owned_by(row["attempt_id"], row["round"]):
        found = evidence.delivery(task, Context(json.loads(calls[-1]["request"])["messages"][-1]["content"]))
        changed |= {"recall": found.recall, "recall_all": found.recall_all}
        if found.recall is not None and row["records_selected"]:
            changed["precision"] = min(
                1.0, round(found.recall * len(task.evidence)) / row["records_selected"]
            )
    return changed


def _graded(work: Workload, attempt: Attempt, row: Row) -> AttemptRow:
    task = attempt.task
    correct = row["status"] == "answered" and work.suite.grade(task, row["reply"], work.manifest.snapshot)
    return AttemptRow(
        **row,
        grade_id=attempt.grade_id,
        cluster=task.cluster,
        behaviour=task.behaviour,
        wording=task.wording,
        task_type=task.type,
        expected=list(task.answer),
        score=float(correct),
        correct=correct,
        valid=True,
        fault=fault(task, row) if row["reply"] is not None and not correct else None,
    )


def grade_cell(
    work: Workload, cell: Cell, gateway: Gateway, tracer: Tracer, progress: Progress
) -> Counter[str]:
    """Returns the number of attempts, of correct ones, and of each status."""
    counts, ledger = Counter[str](), gateway.ledger

    @cache
    def evidence(store: StoreEntry) -> Evidence:
        return Evidence(work.folder.store(store), work.tasks_of(store))

    def rows() -> Iterator[Row]:
        attempts = work.attempts(cell)
        while batch := list(islice(attempts, BATCH)):
            stored = ledger.attempts.latest([attempt.id for attempt in batch])
            for attempt in (each for each in batch if each.id in stored):
                row = stored[attempt.id]
                if row["evidence"] != list(attempt.task.evidence):
                    row = _against_new_evidence(attempt.task, row, evidence(attempt.store), ledger)
                graded = _graded(work, attempt, row)
                counts.update({"attempts": 1, "correct": int(graded.correct), graded.status: 1})
                tracer.score(vars(graded))
                yield vars(graded)

    plan_answers(work, cell)
    write_rows(work.home.partition("grades", work.name, cell.key), AttemptRow, rows())
    return counts
