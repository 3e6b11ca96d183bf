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
