"""What the report says of some kinds of suite only."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.kinds.code.report import code_section
from benchmark_assets.kinds.layers.report import Layers
from benchmark_assets.kinds.retention.report import Retention
from benchmark_assets.report.answers import Answers
from benchmark_assets.report.table import Table


@dataclass(frozen=True)
class Particulars:
    """`breakdowns` stand in for the general ones, and `findings` say how to read them."""

    accuracy: Table
    breakdowns: Sequence[Table]
    findings: Sequence[str] = ()


def _retention(experiment: Experiment, answers: Answers, accuracy: Table) -> Particulars:
    games = Retention(answers, experiment.study.suites[answers.results.suite].gives_feedback())
    return Particulars(games.overall(accuracy), [games.by_difficulty()], games.findings())


def _code(experiment: Experiment, answers: Answers, accuracy: Table) -> Particulars:
    tables, findings = code_section(experiment, answers.results.connection, answers.results.suite)
    return Particulars(accuracy, [answers.by_behaviour(), *tables], findings)


def _layers(experiment: Experiment, answers: Answers, accuracy: Table) -> Particulars:
    layers = Layers(answers.results.connection, answers.results.suite)
    return Particulars(accuracy, layers.tables(), layers.findings())


PARTICULARS: Mapping[str, Callable[[Experiment, Answers, Table], Particulars]] = {
    "retention": _retention,
    "code": _code,
    "layers": _layers,
}
