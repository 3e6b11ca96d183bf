"""Everything that the report says, before it is laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.advice import AdviceText
from benchmark_assets.report.answers import ALL_TOKENS, OVER_BUDGET, Answers
from benchmark_assets.report.audits import Audits
from benchmark_assets.report.baseline import Baseline
from benchmark_assets.report.break_even import BREAK_EVEN, BreakEven
from benchmark_assets.report.causes import causes_table
from benchmark_assets.report.costs import cost_table, time_table, tokens_per_question
from benchmark_assets.report.coverage import (
    coverage_line,
    coverage_table,
    problems,
    provenance_table,
    spending_line,
)
from benchmark_assets.report.device_costs import preparation_table, speed_table
from benchmark_assets.report.devices import FITS, Devices
from benchmark_assets.report.groups import ATTEMPTS, RETRIEVAL, Group, Results
from benchmark_assets.report.harnesses import DIFFERENCES, harness_tables
from benchmark_assets.report.judging import Judging
from benchmark_assets.report.retrieval import (
    DELIVERED,
    UNTOLD,
    evidence_by_behaviour,
    overruns,
    retrieval_groups,
    retrieval_table,
)
from benchmark_assets.report.scores import AGREEMENT
from benchmark_assets.report.section import Section
from benchmark_assets.report.table import Table
from benchmark_assets.results.advice.advice import Criteria, advise
from benchmark_assets.results.views import Connection
from benchmark_assets.runner.judge.family import kinship
from benchmark_tasks.suites.folder import Manifest
from benchmark_tasks.suites.kinds import part_of

_BRIEF_RETRIEVAL = ("Tasks", "Tokens", OVER_BUDGET, "Recall", "Precision", DELIVERED, UNTOLD, "Errors")
_BRIEF_ACCURACY = (
    "Attempts",
    "Unscored",
    "Accuracy (95%)",
    AGREEMENT,
    "Context tokens",
    OVER_BUDGET,
    ALL_TOKENS,
    "Not answered",
    "Median s",
)
# A cell that a race dropped is finished with.
_MISSING = """
    from coverage where measured < planned and stage <> 'verdicts'
    and (suite, key) not in (select suite, cell from dropped)"""


class Part(StrEnum):
    """What follows the recommendation and the guide, in order."""

    TRADE = "Trade-offs"
    COST = "Cost by stage"
    CAUSES = "Causes of wrong answers"
    AUDITS = "Audits"
    COVERAGE = "Coverage"
    PROVENANCE = "Provenance"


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
    advice: AdviceText
    answers: Answers
    retrieval_groups: Sequence[Group]
    accuracy: Table
    own_brief: Mapping[str, Sequence[str]]
    retrieval: Table
    parts: Mapping[Part, Sequence[Table]]

    @property
    def tables(self) -> list[Table]:
        return [table for tables in self.parts.values() for table in tables]

    @property
    def notices(self) -> list[str]:
        return [*self.alarms, *self.problems, *self.warnings]

    @property
    def brief(self) -> list[Table]:
        """What a terminal has room for."""
        title = ", ".join(filter(None, [f"Accuracy in {self.name}", self.answers.shared]))
        own = dict(self.own_brief)
        accuracy = self.accuracy.only([*_BRIEF_ACCURACY, *own.pop(self.accuracy.title, ())], title)
        # By a table's title: its columns, or None for all, and its title here.
        shown: dict[str, tuple[Sequence[str] | None, str]] = {
            FITS: (None, FITS),
            BREAK_EVEN: (None, f"{BREAK_EVEN} in {self.name}"),
            **{name: (columns, name) for name, columns in own.items()},
            DIFFERENCES: (("Pairs", "Difference (95%)"), f"Harnesses in {self.name}, paired"),
        }
        tables = [self.retrieval.only(_BRIEF_RETRIEVAL, f"Retrieval in {self.name}"), accuracy]
        for name, (columns, here) in shown.items():
            tables += [each.only(columns or each.header, here) for each in self.tables if each.title == name]
        return [table for table in tables if table.rows]


@dataclass(frozen=True)
class Summary:
    name: str
    coverage: str
    complete: bool
    spending: str
    suites: Sequence[SuiteSummary]

    @property
    def parts(self) -> list[Part]:
        return [part for part in Part if any(suite.parts[part] for suite in self.suites)]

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
    alone = selected and study.answering() == (study.role("selector"),)  # so no rival is at a disadvantage
    lines = (judged and kinship(study, "judge"), selected and not alone and kinship(study, "selector"))
    return [line for line in lines if line]


def _of_suite(experiment: Experiment, connection: Connection, name: str) -> SuiteSummary:
    folder = experiment.home.suite(name)
    manifest, snapshot = folder.manifest(), folder.snapshot()
    warnings = list(manifest.warnings)
    if snapshot and snapshot.sha256 != manifest.snapshot.sha256:
        warnings.append(f"There is a newer snapshot, of {snapshot.source}. These results are from before it.")
    suite = experiment.study.suites[name]
    unit = suite.record_unit
    apart = all(store.name and store.scale == manifest.stores[0].scale for store in manifest.stores)
    scale_unit = None if apart else suite.scale_unit or unit
    padded = {store.scale for store in manifest.stores if not store.name}
    unpadded = next((store.scale for store in manifest.stores if padded and store.scale not in padded), None)
    answers = Answers(Results(connection, name, ATTEMPTS, scale_unit, unpadded))
    retrieval = Results(connection, name, RETRIEVAL, scale_unit, unpadded)
    groups, judging = retrieval_groups(retrieval), Judging(answers.results)
    baseline = Baseline(answers, suite.context_noun)
    accuracy = answers.accuracy(tokens_per_question(answers))
    if section := part_of(suite.kind, "report:section"):
        own: Section = section(experiment, answers, accuracy)
    else:
        general = [answers.by_type(), answers.by_behaviour(), baseline.on_the_rest(), baseline.preferences()]
        own = Section(accuracy, general)
    built, devices, audits = BreakEven(answers), Devices(answers), Audits(connection, name)
    advice = AdviceText(advise(experiment, connection, name, Criteria()))
    handed_over = retrieval_table(retrieval, groups)
    parts = {
        Part.TRADE: [
            *(own.accuracy, advice.rivals(), advice.behaviours(), advice.dropped(connection)),
            *(devices.trade(), devices.fits(), *own.breakdowns, *harness_tables(answers.results)),
            *(handed_over, evidence_by_behaviour(retrieval, groups)),
        ],
        Part.COST: [
            *(cost_table(answers), *(built.tables() if built.any_built or suite.weighs_building else ())),
            *(time_table(answers), speed_table(answers), preparation_table(answers), judging.cost()),
        ],
        Part.CAUSES: [causes_table(answers), baseline.flagged()],
        Part.AUDITS: [*audits.tables(), judging.calibration()],
        Part.COVERAGE: [coverage_table(connection, name)],
        Part.PROVENANCE: [provenance_table(manifest, unit), devices.limits()],
    }
    over = overruns(connection, name, partial(experiment.context_budget, name))
    findings = [*over, *own.findings, *judging.cautions(), *devices.cautions()]
    return SuiteSummary(
        name=name,
        unit=unit,
        manifest=manifest,
        warnings=warnings,
        cautions=[*findings, *_kin(experiment, connection, name), *baseline.cautions()],
        problems=problems(connection, name),
        audited=audits.line,
        alarms=audits.alarms(),
        advice=advice,
        answers=answers,
        retrieval_groups=[group for group in groups if group["scale"] != unpadded],
        accuracy=own.accuracy,
        own_brief=own.brief,
        retrieval=handed_over,
        parts={part: [table for table in tables if table.rows] for part, tables in parts.items()},
    )


def summarise(experiment: Experiment, connection: Connection) -> Summary:
    built = [name for name in experiment.study.suites if experiment.home.suite(name).is_built()]
    missing = connection.execute(_MISSING).fetchall()
    return Summary(
        name=experiment.name,
        coverage=coverage_line(connection),
        complete=not missing and len(built) == len(experiment.study.suites),
        spending=spending_line(connection, experiment.study),
        suites=[_of_suite(experiment, connection, name) for name in built],
    )
