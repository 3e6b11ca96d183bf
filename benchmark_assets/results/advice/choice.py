"""The cheapest cell that is about as accurate as the best, and whether the data shows that it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import comb

from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.advice.verdicts import Verdict, tasks_to_be_sure, tasks_to_settle, verdict
from benchmark_assets.results.statistics import Difference

ROUNDING = 1e-9


@dataclass(frozen=True)
class Rival:
    """The pick less another cell.

    The pick comes from the data, so any cell could have been it. To show that it is not far behind, its
    `difference` allows for every cell. To show that it is better, `strict` allows for every pair.
    """

    cell: str
    difference: Difference
    strict: Difference
    margin: float

    @property
    def ruled_out(self) -> bool:
        """Whether the rival is shown not to lead by more than the margin."""
        return self.difference.low >= -self.margin

    @property
    def verdict(self) -> Verdict:
        return verdict(self.strict, self.margin)

    @property
    def tasks_to_settle(self) -> int | None:
        return tasks_to_settle(self.strict, self.margin)

    @property
    def tasks_to_rule_out(self) -> int | None:
        return tasks_to_be_sure(self.difference, self.margin)


@dataclass(frozen=True)
class Choice:
    """`unpaired` are the rivals that have no trial in common with the pick."""

    pick: str
    best: str
    runner_up: str | None
    rivals: Sequence[Rival]
    unpaired: Sequence[str]

    @property
    def sure(self) -> bool:
        return not self.unpaired and all(rival.ruled_out for rival in self.rivals)

    @property
    def tasks_to_be_sure(self) -> int | None:
        needed = [rival.tasks_to_rule_out for rival in self.rivals if not rival.ruled_out]
        return max(filter(None, needed)) if needed and all(needed) and not self.unpaired else None


def _cheapest_near_the_best(outcomes: Outcomes, cells: Sequence[str], margin: float) -> tuple[str, str]:
    """A cell with under half the tasks of another is too little known to be either."""
    tasks = {cell: outcomes.tasks(cell) for cell in cells}
    known = [cell for cell in cells if 2 * tasks[cell] >= max(tasks.values())]
    best = max(known, key=lambda cell: found.value if (found := outcomes.accuracy(cell)) else 0)
    behind = ((cell, outcomes.paired(cell, best)) for cell in known)
    return next(cell for cell, found in behind if found and found.value >= -margin - ROUNDING), best


def choose(
    outcomes: Outcomes, cells: Sequence[str], margin: float, barred: Collection[str] = (), choices: int = 1
) -> Choice | None:
    """`cells` come cheapest first. Those that are `barred` are rivals, but no pick.

    `choices` counts those that are made side by side, as for each behaviour, and widens the intervals.
    """
    if not (able := [cell for cell in cells if cell not in barred and outcomes.tasks(cell)]):
        return None
    pick, best = _cheapest_near_the_best(outcomes, able, margin)
    others = [cell for cell in cells if cell != pick]
    rivals, unpaired = [], []
    for cell in others:
        each = outcomes.paired(pick, cell, choices * len(cells))
        strict = outcomes.paired(pick, cell, choices * max(len(cells), comb(len(cells), 2)))
        if each and strict:
            rivals.append(Rival(cell, each, strict, margin))
        else:
            unpaired.append(cell)
    rest = [cell for cell in able if cell != pick] or [cell for cell in others if outcomes.tasks(cell)]
    runner_up = _cheapest_near_the_best(outcomes, rest, margin)[0] if rest else None
    return Choice(pick, best, runner_up, rivals, unpaired)
