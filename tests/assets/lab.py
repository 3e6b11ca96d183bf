"""A study's steps in this process, without the start-up that the command and Dagster cost."""

from contextlib import closing

from benchmark_assets.home.experiment import choose
from benchmark_assets.report.summary import summarise
from benchmark_assets.report.write import write_report
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_assets.results.views import results_of
from benchmark_assets.runner.cell import answer_cell
from benchmark_assets.runner.grades import grade_cell
from benchmark_assets.runner.planned import plan_all
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer


def measure(project, report=False, limit=None, retry_failed=False, run=None):
    """Answers, grades and audits what the project's study lacks, and returns the report's summary."""
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    study, home, progress = experiment.study, experiment.home, Progress(print)
    home.create()
    with (
        closing(Ledger(home.ledger, study.budget.usd)) as ledger,
        closing(Gateway(ledger, study.every_model, print, lambda seconds: None)) as gateway,
    ):
        for name, suite in study.suites.items():
            folder = home.suite(name)
            folder.capture(suite)
            folder.promote(suite)
            folder.build(suite, study.seed)
            plan_all(work := Workload(experiment, name, ledger, run=run))
            for cell in cells_of(study, name):
                answer_cell(work, cell, gateway, Tracer(), progress, limit, retry_failed)
                grade_cell(work, cell, gateway, Tracer(), progress)
            audit_suite(experiment, name)
    with results_of(home) as connection:
        return (write_report if report else summarise)(experiment, connection)


def table(summary, title):
    """Its rows, each by column."""
    [suite] = summary.suites
    [found] = [each for each in suite.tables if each.title == title]
    return [dict(zip(found.header, row, strict=True)) for row in found.rows]
