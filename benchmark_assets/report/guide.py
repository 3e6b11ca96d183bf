"""What to use for each kind of data, task and device."""

from collections.abc import Mapping, Sequence

from benchmark_assets.experiment import Experiment
from benchmark_assets.report.advice import Explained
from benchmark_assets.report.table import UNKNOWN, Table
from benchmark_assets.results.advice.advice import Advice, advise
from benchmark_assets.results.views import Connection
from benchmark_partitions.cells import Cell

_NOTE = (
    "Each entry is the cheapest cell on that device within 5 points of the most accurate, with its accuracy, "
    "the 95% interval and the confidence. Few tasks have any one behaviour, and the best of many cells is "
    "flattered by luck, so take a provisional entry as a hint. Where `none` leads, no context helped."
)


def _entry(overall: Advice, advice: Advice, behaviour: str | None) -> str:
    choice = advice.by_behaviour.get(behaviour) if behaviour else advice.choice
    if not choice:
        return UNKNOWN if advice.unmeasured or advice.choice else "no pick"
    outcomes = advice.outcomes.of(behaviour) if behaviour else advice.outcomes
    if not outcomes.any_right(choice.best):
        return "nothing was right"
    name = Explained(overall).name(choice.pick).replace("`", "")
    name = name.removesuffix(f" on {Cell.from_key(choice.pick).device}")
    return f"{name}: {outcomes.accuracy(choice.pick)}, {advice.confidence_of(choice)}"


def _by_device(experiment: Experiment, connection: Connection, overall: Advice) -> Mapping[str, Advice]:
    devices = dict.fromkeys(Cell.from_key(key).device for key in overall.outcomes.cells)
    if len(devices) == 1:
        return dict.fromkeys(devices, overall)
    return {name: advise(experiment, connection, overall.suite, overall.wishes, name) for name in devices}


def guide_table(experiment: Experiment, connection: Connection, advice: Sequence[Advice]) -> Table:
    suites = [(each, _by_device(experiment, connection, each)) for each in advice if each.choice]
    devices = list(dict.fromkeys(device for _, found in suites for device in found))
    listed = []
    for overall, found in suites:
        name, kind = overall.suite, experiment.study.suites[overall.suite].kind
        behaviours = list(overall.by_behaviour) if len(overall.by_behaviour) > 1 else []
        for behaviour in (None, *behaviours):
            outcomes = overall.outcomes.of(behaviour) if behaviour else overall.outcomes
            tasks = f"{behaviour or 'all'} ({max(map(outcomes.tasks, outcomes.cells)):,})"
            entries = (
                _entry(overall, found[each], behaviour) if each in found else UNKNOWN for each in devices
            )
            listed.append([name if name == kind else f"{name} ({kind})", tasks, *entries])
    header = ["Data", "Tasks", *(f"On {device}" for device in devices)]
    return Table("Guide", header, listed, len(header), _NOTE)
