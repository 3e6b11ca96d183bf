from pathlib import Path

import pytest

from benchmark_assets.home.experiment import choose
from benchmark_tasks.data.snapshot import write_capture


def test_its_questions_have_answers_and_are_not_taken_for_peoples(tmp_path):
    [suite] = choose("default", tmp_path).study.suites.values()
    capture = suite.capture()
    built = suite.build(write_capture(capture, "trails", "", tmp_path, None), capture.records, 0)
    assert len(built.tasks) == 24 and not built.warnings
    assert all(task.answer and task.origin == "drafted" for task in built.tasks)


@pytest.mark.parametrize(
    ("data", "tasks", "scales", "best"),
    [
        ("sample:harborview", None, (250, 1000, 5000), "auto"),
        ("sample:harborview", "mine.csv", None, "auto"),
        ("sample:manuals", "mine.csv", None, "rerank"),
    ],
)
def test_other_data_gets_nothing_that_suits_only_the_sample(tmp_path, data, tasks, scales, best):
    experiment = choose(None, tmp_path, Path(data), tasks and Path(tasks))
    [(name, suite)] = experiment.study.suites.items()
    assert experiment.name == "default" and list(experiment.study.devices) == ["local"]
    assert (suite.tasks and suite.tasks.name, getattr(suite, "scales", None)) == (tasks, scales)
    assert suite.context_budget == 1200 and {"lookup", best} <= set(experiment.study.strategies_of(name))
