"""`lookup` on padded feeds, scored as a study scores it."""

from pathlib import Path
from statistics import fmean

import pytest

from benchmarks.retrieval_setup import build, outcomes
from tasks.feeds import HARBORVIEW, shared


def test_delivers_the_evidence_of_generated_tasks(tmp_path: Path) -> None:
    [store], tasks = build(tmp_path, HARBORVIEW, 0, scales=[2000], tasks_per_behaviour=10, reworded=True)
    found = list(outcomes("lookup", store, tasks, tmp_path))
    verbatim = [each for each in found if each.task.wording == "verbatim"]
    reworded = [each for each in found if each.task.wording == "reworded" and each.task.evidence]
    assert fmean(each.exact for each in verbatim) >= 0.95
    assert fmean(bool(each.delivery.recall_all) for each in reworded) >= 0.9


@pytest.mark.parametrize("scales", [None, [2000]])
def test_understands_questions_as_people_type_them(tmp_path: Path, scales: list[int] | None) -> None:
    feed, questions = shared("data/gtfs/rutgers-2025"), shared("cases/reworded.jsonl")
    [store], tasks = build(tmp_path, feed, 0, scales=scales, tasks=questions)
    assert [each.task.question for each in outcomes("lookup", store, tasks, tmp_path) if not each.exact] == []
