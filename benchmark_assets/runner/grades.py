"""Grades a cell's stored replies. Only the judge is called, so a new grader or judge costs no answer."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import fields
from functools import cache
from itertools import islice

from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.contract import BY_STRATEGY, AttemptRow, Judged
from benchmark_assets.results.earlier import replace_partition
from benchmark_assets.results.parquet import Row
from benchmark_assets.runner.answer_delivery import answer_delivered
from benchmark_assets.runner.delivery import Evidence, needs_nothing
from benchmark_assets.runner.judge.grading import judge_answers
from benchmark_assets.runner.judge.prompt import answer_in
from benchmark_assets.runner.judge.verdict import Verdict
from benchmark_assets.runner.planned import plan_answers
from benchmark_assets.runner.workload import Attempt, Workload
from benchmark_assets.strategies.protocol import Context
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from benchmark_tasks.suites.folder import StoreEntry
from benchmark_tasks.suites.suite import NA
from benchmark_tasks.suites.task import Task

BATCH = 500

_GENERAL = {column.name for column in fields(AttemptRow)}
_GAP = "\0context\0"


def fault(task: Task, row: Row) -> str | None:
    """Who failed, for a wrong reply. For a question with no answer, any record is a false lead."""
    if row.get("answered_by") == BY_STRATEGY:
        return "retrieval"
    if task.evidence and row["recall_all"] is not None:
        return "model" if row["recall_all"] else "retrieval"
    if needs_nothing(task) and row["records_selected"] is not None:
        return "retrieval" if row["records_selected"] else "model"
    return None


def chance(task: Task) -> float | None:
    """How often a blind guess is right, where the answers can be listed."""
    return 1 / len(task.choices) if task.choices else 0.5 if task.type == "boolean" else None


def _against_new_evidence(attempt: Attempt, row: Row, evidence: Evidence, ledger: Ledger) -> Row:
    """The task's evidence was edited after the reply, so the recorded context is measured again."""
    task = attempt.task
    changed = {**row, "evidence": list(task.evidence), "quotes": list(task.quotes)}
    changed |= {"recall": None, "recall_all": None, "precision": None}
    calls = ledger.calls.owned_by(row["attempt_id"], row["round"])
    if row["harness"] != NA and (sent := [call["request"] for call in calls if call["stage"] == "answer"]):
        # The question may hold a quote too, and is no part of the context.
        before, _, after = attempt.prompt.request(_GAP).messages[-1]["content"].partition(_GAP)
        text = json.loads(sent[-1])["messages"][-1]["content"].removeprefix(before).removesuffix(after)
        derived = row["recall"] is None and bool(row["evidence"] or row["records_selected"] is None)
        found = evidence.delivery(task, Context(text, derived=derived))
        changed |= {"recall": found.recall, "recall_all": found.recall_all}
        if found.recall is not None and row["records_selected"]:
            changed["precision"] = min(
                1.0, round(found.recall * len(task.evidence)) / row["records_selected"]
            )
    return changed


def _of_context(work: Workload, task: Task, row: Row) -> Row:
    """Worked out anew, since the task's answer may have been corrected after the reply."""
    budget, tokens = work.experiment.budget_of(work.name, row["strategy"]), row["tokens_injected"]
    found = {"over_budget": None if budget is None or tokens is None else tokens > budget}
    if (sha256 := row.get("context_sha256")) and (file := work.home.context(sha256)).exists():
        own_reply = row["reply"] if row.get("answered_by") == BY_STRATEGY else None
        found["answer_delivered"] = answer_delivered(task, file.read_text("utf-8"), own_reply)
    return found


def _graded(work: Workload, attempt: Attempt, row: Row, ruling: tuple[Verdict, Judged] | None) -> Row:
    task = attempt.task
    marks: Row = {"score": 0.0, "correct": False}
    if ruling:
        correct = ruling[0].correct
        marks = {"score": None if correct is None else float(correct), "correct": correct, **vars(ruling[1])}
        row = {**row, "reason": row["reason"] or (ruling[0].reason if correct is None else None)}
    elif task.type != "open":
        marks = work.suite.mark(task, row, work.manifest.snapshot)
    blamed = row["reply"] is not None and marks["correct"] is False
    row = {**row, **_of_context(work, task, row), "fault": fault(task, row) if blamed else None, **marks}
    general = AttemptRow(
        **{name: value for name, value in row.items() if name in _GENERAL},
        grade_id=attempt.grade_id,
        cluster=task.cluster,
        behaviour=task.behaviour,
        wording=task.wording,
        origin=task.origin,
        task_type=task.type,
        expected=list(task.answer),
        rubric=task.rubric or None,
        chance=chance(task),
        valid=True,
    )
    return {**row, **vars(general)}


def _stored(attempts: Iterator[Attempt], ledger: Ledger) -> Iterator[tuple[Attempt, Row]]:
    while batch := list(islice(attempts, BATCH)):
        stored = ledger.attempts.latest([attempt.id for attempt in batch])
        yield from ((attempt, stored[attempt.id]) for attempt in batch if attempt.id in stored)


def _rulings(
    work: Workload, cell: Cell, gateway: Gateway, progress: Progress
) -> dict[str, tuple[Verdict, Judged]]:
    """By attempt."""
    attempts = (attempt for attempt in work.attempts(cell) if attempt.task.type == "open")
    answers = {
        attempt.id: (attempt.task, answer_in(row["reply"]) if row["status"] == "answered" else "")
        for attempt, row in _stored(attempts, gateway.ledger)
    }
    if not answers:
        return {}
    rulings = judge_answers(
        work.experiment, work.name, answers, gateway, progress, f"{work.name}/grades {cell.key}"
    )
    export_calls(gateway.ledger, work.home)
    return rulings


def grade_cell(
    work: Workload, cell: Cell, gateway: Gateway, tracer: Tracer, progress: Progress
) -> Counter[str]:
    """Returns the number of attempts, of correct ones, of those with no verdict, and of each status."""
    counts, ledger = Counter[str](), gateway.ledger

    @cache
    def evidence(store: StoreEntry) -> Evidence:
        return Evidence(work.folder.store(store), work.tasks_of(store))

    def rows(rulings: Mapping[str, tuple[Verdict, Judged]]) -> Iterator[Row]:
        for attempt, row in _stored(work.attempts(cell), ledger):
            task = attempt.task
            if (row["evidence"], row.get("quotes", [])) != (list(task.evidence), list(task.quotes)):
                row = _against_new_evidence(attempt, row, evidence(attempt.store), ledger)
            graded = _graded(work, attempt, row, rulings.get(attempt.id))
            counts.update({"attempts": 1, "correct": int(graded["correct"] is True), graded["status"]: 1})
            if graded["correct"] is None and not task.scenario:
                counts["unscored"] += 1
            tracer.score(graded)
            yield graded

    plan_answers(work, cell)
    judged = any(task.type == "open" for task in work.tasks)
    # Under the cells' lock, no verdict is bought twice, and the judge slows no cell that is being timed.
    with work.home.cell_lock(None) if judged else nullcontext():
        rulings = _rulings(work, cell, gateway, progress) if judged else {}
        replace_partition(work.home, "grades", work.name, cell.key, rows(rulings))
    return counts
