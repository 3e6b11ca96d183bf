"""Grades a task of a scenario from its row alone, so that grading again runs no tool."""

import json
from typing import Any

from benchmark_assets.results.parquet import Row
from benchmark_tasks.suites.scenario import Effect
from benchmark_tasks.suites.suite import Suite
from benchmark_tasks.suites.task import Task

# Saving a note is never asked for and never wrong.
_FREE_TO_CALL = {"remember"}


def marks(suite: Suite, task: Task, row: Row) -> dict[str, Any]:
    if not task.part.scored:
        return dict.fromkeys(("correct", "score", "fault", "impossible", "right_tools"))
    effects = [Effect(**each) for each in json.loads(row["effects"] or "[]")]
    correct = row["status"] == "answered" and suite.grade_acts(task, row["reply"], effects)
    impossible = suite.is_beyond(task, row["strategy"])
    blamed = not (correct or impossible) and row["reply"] is not None
    called = set(row["tools_called"]) - _FREE_TO_CALL
    return {
        "correct": correct,
        "score": float(correct),
        "fault": ("retrieval" if row["recall_all"] is False else "model") if blamed else None,
        "impossible": impossible,
        "right_tools": called == set(task.part.tools) if row["tools"] and row["steps"] else None,
    }
