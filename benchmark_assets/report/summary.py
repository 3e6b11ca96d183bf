"""Everything that the report says, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark_assets.experiment import Experiment
from benchmark_assets.judge.family import kinship
from benchmark_assets.report.advice import Explained, dropped_table
from benchmark_assets.report.answers import ALL_TOKENS, Answers
from benchmark_assets.report.audits import Audits
from benchmark_assets.report.baseline import Baseline
from benchmark_assets.report.break_even import BREAK_EVEN, BreakEven
from benchmark_assets.report.code import BRIEF_COSTS, COSTS, code_section
from benchmark_assets.report.costs import cost_table, time_table, tokens_per_question
from benchmark_assets.report.coverage import (
    coverage_line,
    coverage_table,
    problems,
    provenance_table,
    spending_line,
    unit_of,
)
from benchmark_assets.report.device_costs import preparation_table, speed_table
from benchmark_assets.report.devices import FITS, Devices
from benchmark_assets.report.groups import Group, Results
from benchmark_assets.report.harnesses import DIFFERENCES, harness_tables
from benchmark_assets.report.judging import Judging
from benchmark_assets.report.layers import Layers
from benchmark_assets.report.retention import BRIEF, BY_DIFFICULTY, Retention
from benchmark_assets.report.retrieval import evidence_by_behaviour, retrieval_groups, retrieval_table
from benchmark_assets.report.scores import AGREEMENT
from benchmark_assets.report.table import Table
from benchmark_assets.results.advice.advice import Wishes, advise
from benchmark_assets.results.views import Connection
from benchmark_tasks.suite_folder import Manifest

_BRIEF_RETRIEVAL = ("Tasks", "Tokens", "Recall", "Precision", "Errors")
_BRIEF_ACCURACY = (
    "Attempts",
    "Unscored",
    "Accuracy (95%)",
    *BRIEF,
    AGREEMENT,
    "Context tokens",
    ALL_TOKENS,
    "Not answered",
    "Median s",
)


@dataclass(frozen=True)
class SuiteSummary:
    """`warnings` are about the data, and `cautions` about how to read the accuracies.

    `audited` counts the audits' outcomes, and `alarms` say what failed and what is left out.
    """

    name: str
    unit: str
    manifest: Manifest
    warnings: Sequence[str]
    cautions: Sequence[str]
    problems: Sequence[str]
    audited: str
    alarms: Sequence[str]
    advice: Explained
    answers: Answers
    devices: Devices
    retrieval_groups: Sequence[Group]
    accuracy: Table
    breakdowns: Sequence[Table]
    retrieval: Table
    details: Sequence[Table]

    @property
    def brief(self) -> list[Table]:
        """What a terminal has room for."""
        title = ", ".join(filter(None, [f"Accuracy in {self.name}", self.answers.shared]))
        tables = (
            self.retrieval.only(_BRIEF_RETRIEVAL, f"Retrieval in {self.name}"),
            self.accuracy.only(_BRIEF_ACCURACY, title),
            *(table.only(table.header, FITS) for table in self.breakdowns if table.title == FITS),
            *(
                table.only(table.header, f"{BREAK_EVEN} in {self.name}")
                for table in self.breakdowns
                if table.title == BREAK_EVEN
            ),
            *(table.only(BRIEF_COSTS, table.title) for table in self.breakdowns if table.title == COSTS),
            *(table.only(BRIEF, table.title) for table in self.breakdowns if table.title == BY_DIFFICULTY),
            *(
                table.only(("Pairs", "Difference (95%)"), f"Harnesses in {self.name}, paired")
                for table in self.breakdowns
                if table.title == DIFFERENCES
            ),
        )
        return [table for table in tables if table.rows]


@dataclass(frozen=True)
class Summary:
    name: str
    coverage: str
    complete: bool
    spending: str
    suites: Sequence[SuiteSummary]

    @property
    def measured(self) -> bool:
        return any(suite.accuracy.rows or suite.retrieval.rows or suite.alarms for suite in self.suites)


def _kin(experiment: Experiment, connection: Connection, suite: str) -> list[str]:
    """Only for a role that had a part in the suite's results."""
    sql = """select count(judge) > 0, count(*) filter (
            attempt_id in (select attempt_id from calls where stage = 'select')
            or preparation_id in (select owner from calls where stage = 'prepare')
        ) > 0 from stored.current where suite = ?"""
    [[judged, selected]] = connection.execute(sql, [suite]).fetchall()
    study = experiment.study
    lines = (judged and kinship(study, "judge"), selected and kinship(study, "selector"))
    return [line for line in lines if line]


def _of_suite(experiment: Experiment, connection: Connection, name: str) -> SuiteSummary:
    folder = experiment.home.suite(name)
    manifest, snapshot = folder.manifest(), folder.snapshot()
    warnings = list(manifest.warnings)
    if snapshot and snapshot.sha256 != manifest.snapshot.sha256:
        warnings.append(f"There is a newer snapshot, of {snapshot.source}. These results are from before it.")
    kind = experiment.study.suites[name].kind
    unit = unit_of(kind)
    apart = all(store.name and store.scale == manifest.stores[0].scale for store in manifest.stores)
    scale_unit = None if apart else experiment.study.suites[name].scale_unit or unit
    answers = Answers(Results.attempts(connection, name, scale_unit))
    retrieval = Results.retrieval(connection, name, scale_unit)
    groups, judging = retrieval_groups(retrieval), Judging(connection, name)
    baseline = Baseline(answers, "document" if kind == "documents" else "data")
    breakdowns = [answers.by_type(), answers.by_behaviour(), baseline.on_the_rest(), baseline.preferences()]
    findings: list[str] = []
    accuracy = answers.accuracy(tokens_per_question(answers))
    if kind == "retention":
        games = Retention(answers, experiment.study.suites[name].gives_feedback())
        accuracy, breakdowns, findings = games.overall(accuracy), [games.by_difficulty()], games.findings()
    if kind == "code":
        tables, findings = code_section(experiment, connection, name)
        breakdowns = [answers.by_behaviour(), *tables]
    if kind == "layers":
        layers = Layers(connection, name)
        breakdowns, findings = layers.tables(), layers.findings()
    if (costs := BreakEven(answers)).any_built or kind == "conversations":
        breakdowns += costs.tables()
    breakdowns += harness_tables(answers.results)
    devices = Devices(answers)
    breakdowns = [devices.trade(), devices.fits(), *breakdowns]
    findings += devices.cautions()
    advice = Explained(advise(experiment, connection, name, Wishes()))
    breakdowns += [advice.rivals(), advice.behaviours(), dropped_table(connection, name)]
    audits = Audits(connection, name)
    details = [
        evidence_by_behaviour(retrieval, groups),
        *audits.tables(),
        devices.limits(),
        time_table(answers),
        speed_table(answers),
        preparation_table(answers),
        cost_table(answers),
        judging.calibration(),
        judging.cost(),
        baseline.flagged(),
        coverage_table(connection, name),
        provenance_table(manifest, unit),
    ]
    return SuiteSummary(
        name=name,
        unit=unit,
        manifest=manifest,
        warnings=warnings,
        cautions=[*findings, *judging.cautions(), *_kin(experiment, connection, name), *baseline.cautions()],
        problems=problems(connection, name),
        audited=audits.line,
        alarms=audits.alarms(),
        advice=advice,
        answers=answers,
        devices=devices,
        retrieval_groups=groups,
        accuracy=accuracy,
        breakdowns=[table for table in breakdowns if table.rows],
        retrieval=retrieval_table(retrieval, groups),
        details=[table for table in details if table.rows],
    )


def summarise(experiment: Experiment, connection: Connection) -> Summary:
    built = [name for name in experiment.study.suites if experiment.home.suite(name).is_built()]
    missing = connection.execute("from coverage where measured < planned and stage <> 'verdicts'").fetchall()
    return Summary(
        name=experiment.name,
        coverage=coverage_line(connection),
        complete=not missing and len(built) == len(experiment.study.suites),
        spending=spending_line(connection, experiment.study),
        suites=[_of_suite(experiment, connection, name) for name in built],
    )
