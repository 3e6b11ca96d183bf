"""The advice for one suite, as data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from benchmark_assets.home.experiment import Configured, Experiment
from benchmark_assets.results.advice.choice import MARGIN, Choice, choose
from benchmark_assets.results.advice.costs import QUESTIONS, Cost, Limits, costs_of
from benchmark_assets.results.advice.freshness import why_stale
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT, Outcomes
from benchmark_assets.results.advice.twins import Twins
from benchmark_assets.results.views import Connection, rows
from benchmark_assets.strategies.loading import CEILING, FLOOR, FULL
from benchmark_partitions.cells import Cell, cells_of

_STATES = """
    select cell, count(*) filter (valid and not resumable) as ended, count(*) filter (not valid) as invalid,
        count(*) filter (valid and not judge_reliable) as doubted,
        count(*) filter (valid and (resumable or judge_stop is not null)) as waiting,
        count(*) filter (valid and origin is null) as of_unknown_origin,
        count(*) filter (over_budget) as over_budget, avg(tokens_injected) as tokens,
        bool_or(model_server = 'remote') as remote, count(*) filter (valid and busy) as busy,
        histogram(case
            when status = 'does_not_fit' then 'device' when fault is not null then fault else 'unknown'
        end) filter (valid and not resumable and not correct) as faults
    from stored.current where suite = ? group by cell"""


class Doubt(StrEnum):
    """Why a pick is not sure."""

    STALE = auto()
    NOTHING_RIGHT = auto()
    FEW_BROUGHT = auto()
    NO_RIVAL = auto()
    UNMEASURED = auto()
    OPEN_RIVAL = auto()
    UNRELIABLE_JUDGE = auto()


@dataclass(frozen=True)
class Criteria:
    """What a pick must meet, how far behind the best it may be, and how many questions share a build."""

    limits: Limits = field(default_factory=Limits)
    margin: float = MARGIN
    questions: int = QUESTIONS


@dataclass(frozen=True)
class Advice:
    """A suite's pick, and all that is needed to explain it.

    `left_out` says why a cell is no pick, and `binding` why there is none, if the limits are to blame.

    `unmeasured` cells might beat the pick, even those that a race `dropped` by their retrieval.
    With `doubted` an unreliable judge graded some that were compared.
    `faults` counts the pick's failures by cause. `stale` says what is newer than the results.
    `unbudgeted` is the pick's mean tokens and the budget that it ignores, if it does. `busy` counts its
    attempts that shared the machine with other work. `picked` is its strategy, with the settings.
    """

    suite: str
    criteria: Criteria
    outcomes: Outcomes
    costs: Mapping[str, Cost]
    choice: Choice | None
    left_out: Mapping[str, str]
    binding: Mapping[str, str]
    unmeasured: tuple[str, ...]
    doubted: bool
    remote: bool
    busy: int
    faults: Mapping[str, int]
    by_behaviour: Mapping[str, Choice]
    stale: Sequence[str]
    dropped: frozenset[str]
    over_budget: tuple[str, ...]
    unbudgeted: tuple[float, int] | None
    picked: Configured | None
    origins_known: bool
    takes_tasks: bool

    @property
    def behaviours(self) -> dict[str, Choice]:
        """The choice for each behaviour where another cell beats the suite's pick."""
        pick = self.choice and self.choice.pick
        return {
            name: own
            for name, own in self.by_behaviour.items()
            if own.pick != pick and own.outcomes.any_right(own.best)
        }

    def doubts(self, choice: Choice) -> list[Doubt]:
        """Why a pick is not sure. `none` is no rival: beating it shows only that context helps."""
        found = {
            Doubt.STALE: self.stale,
            Doubt.NOTHING_RIGHT: not choice.outcomes.any_right(choice.best),
            Doubt.FEW_BROUGHT: choice.outcomes.brought_tasks(choice.pick) < ENOUGH_BROUGHT,
            Doubt.NO_RIVAL: all(rival.twin or _is_floor(rival.cell) for rival in choice.rivals),
            Doubt.UNMEASURED: self.unmeasured or choice.unpaired,
            Doubt.OPEN_RIVAL: choice.open_rivals,
            Doubt.UNRELIABLE_JUDGE: self.doubted,
        }
        return [doubt for doubt, holds in found.items() if holds]

    def confidence_of(self, choice: Choice) -> str:
        """The one confidence, for every command and page."""
        return "provisional" if self.doubts(choice) else "sure"

    @property
    def limited_by(self) -> str | None:
        """The commonest cause of the pick's failures: `retrieval`, `model` or `device`."""
        cause = max(sorted(self.faults), key=self.faults.__getitem__, default=None)
        return None if cause == "unknown" else cause


def _is_floor(cell: str) -> bool:
    return Cell.from_key(cell).base == FLOOR


def _causes(outcomes: Outcomes, pick: str, faults: Mapping[str, int]) -> Mapping[str, int]:
    """Counts failures by cause. `oracle`'s lead shows how often evidence was lost among the rest."""
    ceiling = Cell.from_key(pick).counterpart(CEILING, outcomes.cells)
    if not ceiling or not (lead := outcomes.paired(ceiling, pick)):
        return faults
    causes = Counter(faults)
    lost = max(0, min(causes["model"], lead.gained - lead.lost - causes["retrieval"] - causes["device"]))
    return causes + Counter(retrieval=lost) - Counter(model=lost)


def _why_unanswered(faults: Mapping[str, int] | None) -> str:
    return "it does not fit" if set(faults or ()) == {"device"} else "it got no reply"


def _why_unmeasured(drop: Mapping[str, Any] | None) -> str:
    if drop and not drop["look"]:
        return f"weeded out with no model asked: {drop['reason']}"
    return "it is not measured"


def advise(
    experiment: Experiment, connection: Connection, suite: str, criteria: Criteria, device: str | None = None
) -> Advice:
    on_device = [cell for cell in cells_of(experiment.study, suite) if device in (None, cell.device)]
    cells = [cell.key for cell in on_device if cell.base != CEILING]
    outcomes = Outcomes.read(connection, suite, [cell.key for cell in on_device])
    states = {row["cell"]: row for row in rows(connection, _STATES, suite)}
    costs = costs_of(connection, suite, criteria.questions)
    drops = {row["cell"]: row for row in rows(connection, "from dropped where suite = ?", suite)}
    dropped = set(drops)

    invalid = {cell for cell in cells if cell in states and states[cell]["invalid"]}
    ended = {cell for cell in cells if cell in states and states[cell]["ended"]}
    unmeasured = tuple(cell for cell in cells if cell not in ended | invalid)
    over = tuple(cell for cell in cells if cell in states and states[cell]["over_budget"])
    priced = {cell: costs[cell] for cell in cells if cell in costs and cell not in over}
    missed = {cell: names for cell, cost in priced.items() if (names := criteria.limits.missed_by(cost))}
    fitting = sorted((cell for cell in priced if cell not in missed), key=lambda cell: priced[cell].rank)
    # A limit may rule out every cell that finished the race, and then one that was dropped has to do.
    barred = invalid | (dropped if set(fitting) - invalid - dropped else set())
    twins = Twins.read(connection, suite)
    barred |= (cramped := twins.cramped(set(fitting) - barred))

    left_out = {
        **{cell: "it has no score" for cell in fitting if not outcomes.tasks(cell)},
        **dict.fromkeys(barred, "the race dropped it"),
        **dict.fromkeys(cramped, "some of its attempts fit only on another device"),
        **{cell: _why_unanswered(states[cell]["faults"]) for cell in ended if cell not in priced},
        **{cell: f"it misses --{' and --'.join(names)}" for cell, names in missed.items()},
        **dict.fromkeys(over, "it passes the context budget"),
        **dict.fromkeys(invalid, "it has invalid attempts"),
        **{cell: _why_unmeasured(drops.get(cell)) for cell in unmeasured},
    }
    compared, floors = {cell: priced[cell] for cell in fitting}, set(filter(_is_floor, fitting))
    choice = choose(outcomes, compared, criteria.margin, barred, floors)
    left_out |= dict.fromkeys(choice.declining if choice else (), "it keeps up only by declining")
    names = sorted(set(outcomes.behaviour.tolist())) if choice else []
    apart = {
        name: choose(outcomes.of(name), compared, criteria.margin, barred, floors, len(names))
        for name in names
    }
    stale = why_stale(experiment, suite)
    if waiting := sum(states[cell]["waiting"] for cell in cells if cell in states):
        stale.append(f"A run failed or was stopped in {waiting:,} attempt{'s' * (waiting != 1)}.")
    settings = experiment.study.suites[suite]
    picked = experiment.configured(suite, Cell.from_key(choice.pick).strategy) if choice else None
    whole = states[choice.pick]["tokens"] if choice and Cell.from_key(choice.pick).base == FULL else None
    valid = {cell: cost for cell, cost in priced.items() if cell not in invalid}
    return Advice(
        suite=suite,
        criteria=criteria,
        outcomes=outcomes,
        costs=costs,
        choice=choice and twins.marked(choice),
        left_out={cell: left_out[cell] for cell in cells if cell in left_out},
        binding=criteria.limits.binding(valid) if valid.keys() <= missed.keys() else {},
        unmeasured=unmeasured,
        doubted=any(states[cell]["doubted"] for cell in fitting),
        remote=bool(choice and states[choice.pick]["remote"]),
        busy=states[choice.pick]["busy"] if choice else 0,
        faults=_causes(outcomes, choice.pick, states[choice.pick]["faults"] or {}) if choice else {},
        by_behaviour={name: twins.marked(own) for name, own in apart.items() if own},
        stale=stale,
        dropped=frozenset(dropped),
        over_budget=over,
        unbudgeted=(whole, picked.context_budget) if picked and whole is not None else None,
        picked=picked,
        origins_known=not any(state["of_unknown_origin"] for state in states.values()),
        takes_tasks="tasks" in settings.takes,
    )
