"""What to use for each kind of data, question and device. The report has this table too."""

from collections.abc import Sequence

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.guide.measured import Measured
from benchmark_assets.report.guide.names import Names, strategy_name
from benchmark_assets.report.guide.questions import (
    IN_THE_DATA,
    LEAST_QUESTIONS,
    MOST_SHARE,
    SMALL_NUMBER,
    WORKED_OUT,
    Questions,
)
from benchmark_assets.report.table import UNKNOWN, Table
from benchmark_assets.results.advice.advice import Advice
from benchmark_assets.results.advice.choice import LOW_ACCURACY, MARGIN, ROUNDING, Choice
from benchmark_assets.results.advice.costs import cheapest
from benchmark_assets.results.views import Connection
from benchmark_assets.strategies.loading import FULL
from benchmark_partitions.cells import Cell

_POINTS = f"{MARGIN * 100:g} points"
_NOTE = (
    f"An entry is the pick (the cheapest strategy within {_POINTS} of the best), its accuracy, 95% interval, "
    "sample size and confidence. Provisional is a hint."
)
_CHEAPER = (
    f" “Cheaper” is within {_POINTS} too, but the margin shrinks under {LOW_ACCURACY}, and `none` must prove "
    "itself."
)
_KINDS = f" Kinds with under {LEAST_QUESTIONS} questions, or over {MOST_SHARE:.0%} of them, are left out."
_MEANINGS = {
    IN_THE_DATA: f"“{IN_THE_DATA}” if it stands there",
    WORKED_OUT: f"“{WORKED_OUT}” if it is not in the data",
    SMALL_NUMBER: f"a “{SMALL_NUMBER}” if whole and under 100, as counts are",
}
_WRITERS = {"brought": "people's", "drafted": "model-written", "generated": "generated"}


def _cheaper(advice: Advice, choice: Choice) -> str | None:
    """The cheapest cell within the whole margin of the best, if that is not the pick."""
    cells = (choice.pick, *(rival.cell for rival in choice.rivals if rival.cell not in advice.left_out))
    behind = ((cell, choice.outcomes.paired(cell, choice.best)) for cell in cells)
    near = [cell for cell, found in behind if found and found.value >= -advice.criteria.margin - ROUNDING]
    tied = cheapest(advice.costs, near)[0]
    return next((cell for cell in tied if cell not in choice.near and choice.pick not in tied), None)


class _Picks:
    """One suite's entries on one device. With `alone`, the column's heading names the model."""

    def __init__(self, suite: Measured, questions: Questions, advice: Advice, names: Names, alone: bool):
        self._suite, self._questions, self._advice = suite, questions, advice
        self._names, self._alone = names, alone

    def _name(self, key: str) -> str:
        cell = Cell.from_key(key)
        model = f" with {self._names.model(self._suite, cell.model)}"
        return strategy_name(self._suite, cell) + model * (not self._alone)

    def _entry(self, choice: Choice, overall: Choice | None) -> str:
        advice, outcomes = self._advice, choice.outcomes
        if not outcomes.any_right(choice.best):
            return "nothing was right"
        confidence = advice.confidence_of(choice)
        # With fewer rivals on its own device, the same pick would be surer here than in the advice.
        if overall and overall.pick == choice.pick:
            confidence = self._suite.advice.confidence_of(overall)
        entry = f"{self._name(choice.pick)}: {outcomes.accuracy(choice.pick)}, "
        entry += f"n={outcomes.tasks(choice.pick):,}, {confidence}"
        entry += ", ignores the budget" * (Cell.from_key(choice.pick).base == FULL)
        if (lead := outcomes.paired(choice.best, choice.pick)) and lead.value > 0:
            entry += f"; best: {self._name(choice.best)}"
        if cheaper := _cheaper(advice, choice):
            entry += f"; cheaper: {self._name(cheaper)}"
        return entry

    def entries(self) -> dict[str | None, str]:
        """By kind of question, and under None for all of them."""
        advice, overall = self._advice, self._suite.advice
        if not advice.choice:
            return {None: UNKNOWN if advice.unmeasured else "no pick"}
        kinds = self._questions.choices(advice).items()
        return {
            None: self._entry(advice.choice, overall.choice),
            **{kind: self._entry(own, self._questions.choices(overall).get(kind)) for kind, own in kinds},
        }


def _whose(suites: Sequence[Measured]) -> str:
    origins = {origin for suite in suites for origin in suite.origins}
    return ", ".join(["all", *(writer for origin, writer in _WRITERS.items() if origin in origins)])


def _models(names: Names) -> dict[str, set[str]]:
    """The models on each device."""
    found: dict[str, set[str]] = {}
    for suite in (suite for same in names.together().values() for suite in same):
        for device, advice in suite.by_device.items():
            models = (names.model(suite, Cell.from_key(key).model) for key in advice.outcomes.cells)
            found.setdefault(names.device(suite, device), set()).update(models)
    return found


def _note(listed: Sequence[Sequence[str]]) -> str:
    kinds = {row[1] for row in listed}
    meanings = "; ".join(meaning for kind, meaning in _MEANINGS.items() if kind in kinds)
    cheaper = any("; cheaper: " in entry for row in listed for entry in row[2:])
    return _NOTE + _CHEAPER * cheaper + _KINDS + f" An answer is {meanings}." * bool(meanings)


def picks_table(names: Names) -> Table:
    models, listed = _models(names), []
    for name, same in names.together().items():
        found = {}
        for suite in same:
            questions = Questions(suite)
            for device, advice in suite.by_device.items():
                column = names.device(suite, device)
                found[column] = _Picks(suite, questions, advice, names, len(models[column]) == 1).entries()
        label = name if name == same[0].data else f"{name} ({same[0].data})"
        for kind in dict.fromkeys(kind for entries in found.values() for kind in entries):
            entries = (found.get(column, {}).get(kind, UNKNOWN) for column in models)
            listed.append([name, kind, *entries] if kind else [label, _whose(same), *entries])
    devices = (f"On {device}" + f" with {min(own)}" * (len(own) == 1) for device, own in models.items())
    header = ["Data", "Questions", *devices]
    return Table("Guide", header, listed, len(header), _note(listed))


def guide_table(experiment: Experiment, connection: Connection, advice: Sequence[Advice]) -> Table:
    """The table for one home."""
    return picks_table(Names([Measured(experiment, connection, each) for each in advice if each.choice]))
