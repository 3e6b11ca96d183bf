"""Each suite's pick on each device that a reader can choose: the study's own, the presets, and any."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.report.advice import AdviceText, amount
from benchmark_assets.report.devices import size
from benchmark_assets.report.table import counted
from benchmark_assets.results.advice.advice import advise
from benchmark_assets.results.advice.costs import Limits
from benchmark_assets.results.views import Connection
from benchmark_partitions.cells import Cell
from benchmark_partitions.devices import PRESETS, Device
from benchmark_resources.devices.limiter import NOT_ENFORCED
from benchmark_tasks.suites.suite import NA

ANY = "*"  # no device can have this name
MEASURED, BY_MEMORY = "Measured", "Not measured: memory limit only"

_UNENFORCED = "select distinct device from stored.valid where contains(enforcement, ?)"


@dataclass(frozen=True)
class Fact:
    """A figure, the word or two that it needs, and more for where there is room."""

    value: str
    name: str
    detail: str


@dataclass(frozen=True)
class Pick:
    """One suite's advice on one device. `confidence` is None, and there are no facts, if nothing worked."""

    headline: str
    sentences: Sequence[str]
    cell: str | None = None
    confidence: str | None = None
    facts: Sequence[Fact] = ()
    remote: bool = False


@dataclass(frozen=True)
class DeviceChoice:
    """An entry in the list of devices, with its picks by suite. `note` says what its figures rest on."""

    name: str
    label: str
    group: str
    note: str
    picks: Mapping[str, Pick]

    @property
    def remote(self) -> bool:
        return any(pick.remote for pick in self.picks.values())


def _facts(words: AdviceText, device: str) -> Iterator[Fact]:
    """A time is that of the device where it was taken, and names it unless it is the chosen one."""
    assert words.choice
    cell, outcomes = words.choice.pick, words.choice.outcomes
    cost, rate, timed_on = words.advice.costs[cell], outcomes.accuracy(cell), Cell.from_key(cell).device
    assert rate
    tasks = counted(outcomes.tasks(cell), "task")
    yield Fact(f"{rate.value:.0%}", "right", f"of {tasks}; 95% interval {rate.low:.0%} to {rate.high:.0%}")
    if cost.ram is not None:
        yield Fact(amount("ram", cost.ram), "", "peak memory")
    if cost.seconds is not None:
        yield Fact(amount("seconds", cost.seconds), f"on {timed_on}" * (timed_on != device), "a question")
    if cost.usd:
        yield Fact(amount("usd", float(f"{cost.usd:.2g}")), "", "a question")


def _pick(words: AdviceText, overall: AdviceText, device: str) -> Pick:
    sentences = list(words.sentences)
    if overall.choice and overall.worked and not (words.choice and words.choice.pick == overall.choice.pick):
        sentences.append(f"With any device, the pick is {overall.name(overall.choice.pick)}.")
    if not (words.choice and words.worked):
        return Pick(words.headline, sentences)
    cell = Cell.from_key(words.choice.pick)
    sentences[0] += f" That was{f' with {cell.model}' * (cell.model != NA)} on {cell.device}."
    name = overall.name(cell.key).removesuffix(f" on {cell.device}")  # the time names it
    facts = list(_facts(words, device))
    return Pick(f"Use {name}", sentences, cell.key, words.confidence, facts, words.advice.remote)


class _Suite:
    """Advises on one suite, once for each set of cells that some device leaves."""

    def __init__(self, experiment: Experiment, connection: Connection, overall: AdviceText) -> None:
        self._experiment, self._connection, self.overall = experiment, connection, overall
        self._without = {frozenset[str](): overall}

    def _advise(self, limits: Limits, device: str | None = None) -> AdviceText:
        advice = self.overall.advice
        criteria = replace(advice.criteria, limits=limits)
        found = advise(self._experiment, self._connection, advice.suite, criteria, device)
        return AdviceText(found, flags=False)

    def on(self, device: str) -> Pick:
        overall = self.overall
        devices = {Cell.from_key(cell).device for cell in overall.advice.outcomes.cells}
        if device not in devices:
            return Pick("Not run on this device", [])
        words = self._advise(Limits(), device) if len(devices) > 1 else overall
        # With fewer rivals on its own device, the same pick would be surer here than in the advice.
        same = words.choice and overall.choice and words.choice.pick == overall.choice.pick
        return _pick(overall if same else words, overall, device)

    def within(self, ram: int) -> Pick:
        """As `ctxbench advise --ram`."""
        overall, limits = self.overall, Limits(ram=ram)
        missed = frozenset(cell for cell, cost in overall.advice.costs.items() if limits.missed_by(cost))
        if missed not in self._without:
            self._without[missed] = self._advise(limits)
        words = self._without[missed]
        if nearest := words.advice.binding.get("ram"):
            peak = amount("ram", words.advice.costs[nearest].ram)
            return Pick(
                f"Nothing fits in {size(ram)}", [f"The nearest, {words.name(nearest)}, takes {peak}."]
            )
        return _pick(words, overall, ANY)


def _limits(device: Device) -> str:
    cores = counted(device.cores, "core") if device.cores else ""
    window = f"a window of {device.context_window:,} tokens" if device.context_window else ""
    return ", ".join(filter(None, [cores, size(device.ram), window]))


def _measured(name: str, device: Device, enforced: bool, suites: Mapping[str, _Suite]) -> DeviceChoice:
    note = f"Measured on {device.machine or 'the machine that ran the study'}"
    note += f", held to {limits}." if (limits := _limits(device)) else "."
    note += " Not every limit could be enforced there." * (not enforced)
    return DeviceChoice(name, name, MEASURED, note, {key: suite.on(name) for key, suite in suites.items()})


def _preset(name: str, suites: Mapping[str, _Suite]) -> DeviceChoice:
    ram = Device.model_validate(name).ram
    assert ram
    note = f"What fitted in {size(ram)}. Nothing was timed on {name}."
    picks = {key: suite.within(ram) for key, suite in suites.items()}
    return DeviceChoice(name, f"{name} (by memory)", BY_MEMORY, note, picks)


def _opening(choices: Mapping[str, DeviceChoice], own: Mapping[str, Device]) -> str:
    """The smallest of the study's limited devices on which no suite is left without a pick.

    Failing that, it is the smallest preset that changes no pick and no confidence.
    """
    wanted = {suite: pick for suite, pick in choices[ANY].picks.items() if pick.cell}
    limited = [name for name, device in own.items() if device.ram or device.cores]
    for name in sorted(limited, key=lambda name: (own[name].ram or inf, own[name].cores or inf)):
        if all(choices[name].picks[suite].cell for suite in wanted):
            return name
    for name in (name for name in PRESETS if name in choices and name not in own):
        pairs = ((choices[name].picks[suite], pick) for suite, pick in wanted.items())
        if all((here.cell, here.confidence) == (pick.cell, pick.confidence) for here, pick in pairs):
            return name
    return ANY


def device_choices(
    experiment: Experiment, connection: Connection, advice: Sequence[AdviceText]
) -> tuple[list[DeviceChoice], str]:
    """The devices to choose from, and the name of the one that the report opens on."""
    suites = {words.advice.suite: _Suite(experiment, connection, words) for words in advice}
    picks = {name: _pick(suite.overall, suite.overall, ANY) for name, suite in suites.items()}
    choices = {
        ANY: DeviceChoice(ANY, "Any device", MEASURED, "The picks among all that was measured.", picks)
    }
    if not any(words.choice for words in advice):
        return list(choices.values()), ANY
    own = experiment.study.devices
    unenforced = {name for [name] in connection.execute(_UNENFORCED, [NOT_ENFORCED]).fetchall()}
    choices |= {name: _measured(name, device, name not in unenforced, suites) for name, device in own.items()}
    choices |= {name: _preset(name, suites) for name in PRESETS if name not in own}
    return list(choices.values()), _opening(choices, own)
