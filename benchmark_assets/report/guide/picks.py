"""What to use for each kind of data, task and device."""

from collections.abc import Mapping, Sequence

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.advice import AdviceText
from benchmark_assets.report.table import UNKNOWN, Table
from benchmark_assets.results.advice.advice import Advice, advise
from benchmark_assets.results.advice.choice import Choice
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT
from benchmark_assets.results.views import Connection
from benchmark_assets.strategies.loading import FULL
from benchmark_partitions.cells import Cell

_NOTE = (
    "Each entry is the cheapest cell on that device within 5 points of the most accurate, with its accuracy, "
    "the 95% interval and the confidence. Few tasks have any one behaviour, and the best of many cells is "
    "flattered by luck, so take a provisional entry as a hint. Where `none` leads, no context helped. "
    f"A sure one needs {ENOUGH_BROUGHT} questions that people wrote."
)


def _choice(advice: Advice, behaviour: str | None) -> Choice | None:
    return advice.by_behaviour.get(behaviour) if behaviour else advice.choice


def _entry(overall: Advice, advice: Advice, behaviour: str | None) -> str:
    if not (choice := _choice(advice, behaviour)):
        return UNKNOWN if advice.unmeasured or advice.choice else "no pick"
    if not choice.outcomes.any_right(choice.best):
        return "nothing was right"
    # With fewer rivals on its own device, the same pick would be surer here than in the advice.
    if (same := _choice(overall, behaviour)) and same.pick == choice.pick:
        advice, choice = overall, same
    cell = Cell.from_key(choice.pick)
    name = AdviceText(overall).plain_name(cell.key).removesuffix(f" on {cell.device}")
    unbudgeted = ", ignores the budget" * (cell.base == FULL)
    return f"{name}: {choice.outcomes.accuracy(cell.key)}, {advice.confidence_of(choice)}{unbudgeted}"


def _by_device(experiment: Experiment, connection: Connection, overall: Advice) -> Mapping[str, Advice]:
    devices = dict.fromkeys(Cell.from_key(key).device for key in overall.outcomes.cells)
    if len(devices) == 1:
        return dict.fromkeys(devices, overall)
    return {name: advise(experiment, connection, overall.suite, overall.criteria, name) for name in devices}


def guide_table(experiment: Experiment, connection: Connection, advice: Sequence[Advice]) -> Table:
    suites = [(each, _by_device(experiment, connection, each)) for each in advice if each.choice]
    devices = list(dict.fromkeys(device for _, found in suites for device in found))
    listed = []
    for overall, found in suites:
        name, kind = overall.suite, experiment.study.suites[overall.suite].kind
        behaviours = list(overall.by_behaviour) if len(overall.by_behaviour) > 1 else []
        for behaviour in (None, *behaviours):
            choice = _choice(overall, behaviour)
            assert choice
            outcomes = choice.outcomes
            tasks = f"{behaviour or 'all'} ({max(map(outcomes.tasks, outcomes.cells)):,})"
            entries = (
                _entry(overall, found[each], behaviour) if each in found else UNKNOWN for each in devices
            )
            listed.append([name if name == kind else f"{name} ({kind})", tasks, *entries])
    header = ["Data", "Tasks", *(f"On {device}" for device in devices)]
    return Table("Guide", header, listed, len(header), _NOTE)
