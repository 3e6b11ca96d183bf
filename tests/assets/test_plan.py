import json
from contextlib import closing

import pytest

from assets.lab import measure
from benchmark_assets.home.experiment import choose
from benchmark_assets.runner.estimate import estimate
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from project import served


@pytest.mark.slow
def test_a_plan_leaves_preparing_to_the_run_that_measures_it(project, model, tmp_path):
    project.study(models={"m": served(model)}, strategies=["none"])
    measure(project)
    project.study(models={"m": served(model)}, strategies=["lookup"])
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    study, home = experiment.study, experiment.home
    with closing(Ledger(home.ledger, study.budget.usd)) as ledger:
        [cell], work = cells_of(study, "records"), Workload(experiment, "records", ledger)
        assert estimate(work, cell, ledger, None, False, tmp_path / "rehearsed").calls > 0
    measure(project)
    [cost] = project.rows("select distinct prepare_seconds, prepare_cpu_seconds from attempts")
    assert None not in cost.values()


TELLING = """
import os
from pathlib import Path

from benchmark_assets.api import Context, Strategy

class Telling(Strategy):
    def open(self, store, folder):
        self.size = store.size
        if self.size == 4:
            raise ValueError("four rows")

    def select(self, query):
        with Path(__file__).with_name("told").open("a") as file:
            print(os.getpid(), self.size, query.question, file=file)
        return Context("")
"""


def test_a_plan_opens_a_sets_stores_in_one_process_and_goes_on_after_one_that_fails(project, model):
    sizes = range(2, 7)
    for size in sizes:
        project.write(f"{size}.csv", "name,mass\n" + "".join(f"Bolt {row},{row}\n" for row in range(size)))
    lines = ({"id": str(n), "data": f"{n}.csv", "question": f"q{n}", "answers": ["1"]} for n in sizes)
    project.write("questions.jsonl", "\n".join(map(json.dumps, lines)))
    project.write("mine.py", TELLING)
    own = {"strategies": ["mine"], "plugins": {"mine": "mine.py:Telling"}}
    project.study({"data": "questions.jsonl"}, models={"m": served(model)}, **own)
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    study, home = experiment.study, experiment.home
    home.create()
    folder, suite, [cell] = home.suite("records"), study.suites["records"], cells_of(study, "records")
    folder.capture(suite)
    folder.promote(suite)
    folder.build(suite, study.seed)
    with closing(Ledger(home.ledger, study.budget.usd)) as ledger:
        work = Workload(experiment, "records", ledger)
        found = estimate(work, cell, ledger, None, False, project.path / "rehearsed")
    told = [line.split() for line in (project.path / "told").read_text().splitlines()]
    assert sorted(each[1:] for each in told) == [[str(size), f"q{size}"] for size in (2, 3, 5, 6)]
    assert len({pid for pid, *_ in told}) <= 2
    assert (found.calls, found.not_sent) == (4, 1) and "four rows" in found.problem
