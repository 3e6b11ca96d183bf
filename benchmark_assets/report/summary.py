"""Everything that the report says, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark_assets.experiment import Experiment
from benchmark_assets.report.answers import Answers
from benchmark_assets.report.coverage import (
    coverage_line,
    coverage_table,
    problems,
    provenance_table,
    spending_line,
)
from benchmark_assets.report.groups import Group, Results
from benchmark_assets.report.retrieval import retrieval_groups, retrieval_table
from benchmark_assets.report.table import Table
from benchmark_assets.results.views import Connection
from benchmark_tasks.suite_folder import Manifest


@dataclass(frozen=True)
class SuiteSummary:
    name: str
    manifest: Manifest
    warnings: Sequence[str]
    problems: Sequence[str]
    answers: Answers
    retrieval_groups: Sequence[Group]
    accuracy: Table
    retrieval: Table
    details: Sequence[Table]


@dataclass(frozen=True)
class Summary:
    name: str
    coverage: str
    complete: bool
    spending: str
    suites: Sequence[SuiteSummary]

    @property
    def measured(self) -> bool:
        return any(suite.accuracy.rows or suite.retrieval.rows for suite in self.suites)


def _of_suite(experiment: Experiment, connection: Connection, name: str) -> SuiteSummary:
    folder = experiment.home.suite(name)
    manifest, snapshot = folder.manifest(), folder.snapshot()
    warnings = list(manifest.warnings)
    if snapshot and snapshot.sha256 != manifest.snapshot.sha256:
        warnings.append(f"There is a newer snapshot, of {snapshot.source}. These results are from before it.")
    answers, retrieval = Answers(Results.attempts(connection, name)), Results.retrieval(connection, name)
    groups = retrieval_groups(retrieval)
    details = [
        answers.by_behaviour(),
        answers.time(),
        answers.cost(),
        coverage_table(connection, name),
        provenance_table(manifest),
    ]
    return SuiteSummary(
        name=name,
        manifest=manifest,
        warnings=warnings,
        problems=problems(connection, name),
        answers=answers,
        retrieval_groups=groups,
        accuracy=answers.accuracy(),
        retrieval=retrieval_table(retrieval, groups),
        details=[table for table in details if table.rows],
    )


def summarise(experiment: Experiment, connection: Connection) -> Summary:
    built = [name for name in experiment.study.suites if experiment.home.suite(name).is_built()]
    missing = connection.execute("from coverage where measured < planned").fetchall()
    return Summary(
        name=experiment.name,
        coverage=coverage_line(connection),
        complete=not missing and len(built) == len(experiment.study.suites),
        spending=spending_line(connection, experiment.study),
        suites=[_of_suite(experiment, connection, name) for name in built],
    )
