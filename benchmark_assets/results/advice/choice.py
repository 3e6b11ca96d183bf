"""The cheapest cell that is about as accurate as the best, and whether the data shows that it is."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal

from benchmark_assets.results.advice.costs import Cost, cheapest
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT, Outcomes
from benchmark_assets.results.statistics import Difference

MARGIN = 0.05
MOST_TASKS = 100_000
ROUNDING = 1e-9

# Below this accuracy the margin shrinks in step. 0.03 is within 5 points of 0.08, and plainly worse.
LOW_ACCURACY = 0.25

Verdict = Literal["better", "worse", "equivalent", "not enough data"]


def verdict(found: Difference, margin: float) -> Verdict:
    """How a comparison ends. It is equivalent only if the whole interval is inside the margin."""
    low, high = found.low, found.high
    if -margin <= low and high <= margin:
        return "equivalent"
    return "better" if low > 0 else "worse" if high < 0 else "not enough data"


def tasks_to_be_sure(found: Difference, margin: float) -> int | None:
    """The tasks in all that would show the first to be no more than the margin behind the second.

    It supposes that new ones go as these did, and so is rounded up to two significant digits. None if even
    `MOST_TASKS` would not do.
    """
    counts = range(found.tasks, MOST_TASKS + 1)
    at = bisect_left(counts, True, key=lambda tasks: found.bounds(tasks)[0] >= -margin)
    if at == len(counts):
        return None
    step: int = 10 ** max(0, len(str(counts[at])) - 2)
    return -(-counts[at] // step) * step


@dataclass(frozen=True)
class Rival:
    """The pick less another cell.

    The pick comes from the data, so any cell could have been it. To show that it is not far behind, its
    `difference` allows for every cell. To show that it is better, `strict` allows for every pair.
    A `twin` is the pick on another device, where it can do no better.
    """

    cell: str
    difference: Difference
    strict: Difference
    margin: float
    twin: bool = False

    @property
    def ruled_out(self) -> bool:
        """Whether the rival is shown not to lead by more than the margin."""
        return self.twin or self.difference.low >= -self.margin

    @property
    def verdict(self) -> Verdict:
        return verdict(self.strict, self.margin)

    @property
    def tasks_to_rule_out(self) -> int | None:
        """The tasks in all that would rule the rival out. None if that is done already, or out of reach."""
        tasks = None if self.ruled_out else tasks_to_be_sure(self.difference, self.margin)
        return tasks and max(tasks, ENOUGH_BROUGHT)


@dataclass(frozen=True)
class Choice:
    """The pick among some cells, and how it stands against each of the others.

    `outcomes` are those that it rests on, and `unpaired` the rivals with no trial in common with the pick.
    The `declining` are no rivals: they get no context, and keep up only on questions that have no answer.

    `near` are the cells that were accurate enough. `decided_by` is the measure of cost that left the pick
    alone among them, and is None if it took accuracy to do that.
    """

    outcomes: Outcomes
    pick: str
    best: str
    near: Sequence[str]
    decided_by: str | None
    runner_up: str | None
    rivals: Sequence[Rival]
    unpaired: Sequence[str]
    declining: Sequence[str]

    @property
    def open_rivals(self) -> list[Rival]:
        return [rival for rival in self.rivals if not rival.ruled_out]

    @property
    def tasks_to_be_sure(self) -> int | None:
        needed = [rival.tasks_to_rule_out for rival in self.open_rivals]
        return max(filter(None, needed)) if needed and all(needed) and not self.unpaired else None


@dataclass(frozen=True)
class _Contest:
    outcomes: Outcomes
    costs: Mapping[str, Cost]
    margin: float
    floors: Collection[str]
    family: int

    def accuracy(self, cell: str) -> float:
        return found.value if (found := self.outcomes.accuracy(cell)) else 0

    def _earns_its_place(self, floor: str, others: Sequence[str]) -> bool:
        """Whether `none` may be picked. It is always cheapest, so it gets no benefit of the doubt."""
        leads = (self.outcomes.paired(floor, cell, self.family) for cell in others)
        return all(
            lead and (lead.value > self.margin + ROUNDING or (lead.value >= 0 and lead.low >= -self.margin))
            for lead in leads
        )

    def near_the_best(self, cells: Sequence[str]) -> tuple[list[str], str]:
        """The cells near the best, and the best. One with under half another's tasks is too little known."""
        tasks = {cell: self.outcomes.tasks(cell) for cell in cells}
        known = [cell for cell in cells if 2 * tasks[cell] >= max(tasks.values())]
        real = [cell for cell in known if cell not in self.floors]
        known = [cell for cell in known if cell in real or self._earns_its_place(cell, real)]
        best = max(known, key=self.accuracy)
        allowed = self.margin * min(1, self.accuracy(best) / LOW_ACCURACY) + ROUNDING
        behind = ((cell, self.outcomes.paired(cell, best)) for cell in known)
        return [cell for cell, found in behind if found and found.value >= -allowed], best

    def cheapest_of(self, near: Sequence[str]) -> tuple[str, str | None]:
        """The cheapest cell and what decided it. A tie goes to the most accurate, then by `Cost.steady`."""
        tied, measure = cheapest(self.costs, sorted(near, key=self.outcomes.cells.index))
        pick = min(tied, key=lambda cell: (-self.accuracy(cell), self.costs[cell].steady))
        return pick, measure if len(tied) == 1 else None


def _only_declines(outcomes: Outcomes, floor: str, real: Sequence[str], margin: float) -> bool:
    """Whether `none` trails another cell where there is an answer, and none of them overall."""

    def trails(among: Outcomes) -> bool:
        leads = (among.paired(cell, floor) for cell in real)
        return any(lead and lead.value > margin + ROUNDING for lead in leads)

    return trails(outcomes.with_answers()) and not trails(outcomes)


def choose(
    outcomes: Outcomes,
    costs: Mapping[str, Cost],
    margin: float,
    barred: Collection[str] = (),
    floors: Collection[str] = (),
    choices: int = 1,
) -> Choice | None:
    """Picks among the cells in `costs`. The `barred` are rivals but no pick, and `floors` get no context.

    `choices` counts those that are made side by side, as for each behaviour, and widens the intervals.
    """
    outcomes = outcomes.deciding([cell for cell in costs if cell not in barred])
    real = [cell for cell in costs if cell not in barred and cell not in floors]
    declining = [cell for cell in costs if cell in floors and _only_declines(outcomes, cell, real, margin)]
    cells = [cell for cell in costs if cell not in declining]
    if not (able := [cell for cell in cells if cell not in barred and outcomes.tasks(cell)]):
        return None
    contest = _Contest(outcomes, costs, margin, floors, choices * len(cells))
    near, best = contest.near_the_best(able)
    pick, decided_by = contest.cheapest_of(near)
    others = [cell for cell in cells if cell != pick]
    rivals, unpaired = [], []
    for cell in others:
        each = outcomes.paired(pick, cell, contest.family)
        strict = outcomes.paired(pick, cell, choices * max(len(cells), comb(len(cells), 2)))
        if each and strict:
            rivals.append(Rival(cell, each, strict, margin))
        else:
            unpaired.append(cell)
    rest = [cell for cell in able if cell != pick] or [cell for cell in others if outcomes.tasks(cell)]
    runner_up = contest.cheapest_of(contest.near_the_best(rest)[0])[0] if rest else None
    return Choice(outcomes, pick, best, near, decided_by, runner_up, rivals, unpaired, declining)
