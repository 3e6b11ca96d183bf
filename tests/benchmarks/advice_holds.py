"""Does advice from 40 questions hold on other questions? Reads a finished home, and asks no model.

    python tests/benchmarks/advice_holds.py HOME [SUITE ...]

The advice is the product's own, from the first 40 of a suite's seeded sample, which is what `limit: 40` asks.
The gap is the best cell's accuracy on the other questions, less the pick's. The best of several is flattered
by luck, so the gap tends to be too wide. The re-draws take any 40 of the same questions, so they show what
the first draw owes to luck, and are no new evidence. Questions on one table may fall on both sides.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import Home
from benchmark_assets.results.advice.advice import Criteria, advise
from benchmark_assets.results.advice.choice import MARGIN, ROUNDING
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.statistics import Difference
from benchmark_assets.results.views import results_of
from benchmark_assets.strategies.loading import CEILING
from benchmark_partitions.cells import Cell, cells_of
from benchmark_tasks.suites.ordering import shuffled

SETS = ("wikisql", "wtq", "spider", "databench", "hotpotqa", "nq")
ADVISED_FROM = 40
DRAWS = 20
HEADER = (
    *("Set", "Pick", "Confidence", "Other questions", "Pick's accuracy", "Best", "Best's accuracy"),
    *("Gap in points (95%)", "Re-draws within 5 points", "`sure` re-draws further off"),
)


@dataclass(frozen=True)
class Trial:
    """Advice from some questions, and how it did on the others."""

    pick: str
    confidence: str
    best: str
    others: Outcomes
    gap: Difference

    @property
    def held(self):
        return self.gap.value <= MARGIN + ROUNDING


class Views:
    """A home's views in memory, narrowed to some of a suite's tasks. The home is only read."""

    NARROWED = ("current", "valid")

    def __init__(self, connection):
        self.connection = connection
        for name in self.NARROWED:
            connection.execute(f"create table whole_{name} as from stored.{name}")
        for name in self.NARROWED:
            connection.execute(f"drop view stored.{name}; create table stored.{name} as from whole_{name}")

    def of(self, suite, tasks):
        for name in self.NARROWED:
            sql = f"from whole_{name} where suite = ? and list_contains(?, task_id)"
            self.connection.execute(f"create or replace table stored.{name} as {sql}", [suite, tasks])
        return self.connection

    def finished_tasks(self, suite, cells):
        """The suite's tasks in order, or none unless every cell has a valid score for each."""
        sql = "select task_id from tasks where suite = ? order by position"
        tasks = [task for [task] in self.connection.execute(sql, [suite]).fetchall()]
        outcomes = Outcomes.read(self.of(suite, tasks), suite, cells) if tasks else None
        return tasks if all(outcomes and outcomes.tasks(cell) == len(tasks) for cell in cells) else []


def trial(experiment, views, suite, cells, tasks):
    """Takes advice from the first of the tasks, and measures it on the rest."""
    advice = advise(experiment, views.of(suite, tasks[:ADVISED_FROM]), suite, Criteria())
    pick = advice.choice.pick
    assert advice.outcomes.tasks(pick) == ADVISED_FROM
    others = Outcomes.read(views.of(suite, tasks[ADVISED_FROM:]), suite, cells)
    rivals = [cell for cell in cells if cell not in advice.over_budget]
    best = max([pick, *rivals], key=lambda cell: others.accuracy(cell).value)
    # In a home that was moved or is still running, no pick would be sure, and so none could fail.
    confidence = replace(advice, stale=()).confidence_of(advice.choice)
    return Trial(pick, confidence, best, others, others.paired(best, pick))


def figures(first, drawn):
    gap, sure = first.gap, [each for each in drawn if each.confidence == "sure"]
    interval = f" ({gap.low * 100:.0f} to {gap.high * 100:.0f})" * (first.best != first.pick)
    return (
        f"`{Cell.from_key(first.pick).strategy}`",
        first.confidence,
        str(gap.tasks),
        f"{first.others.accuracy(first.pick).value:.2f}",
        f"`{Cell.from_key(first.best).strategy}`",
        f"{first.others.accuracy(first.best).value:.2f}",
        f"{gap.value * 100:.1f}{interval}",
        f"{sum(each.held for each in drawn)} of {len(drawn)}",
        f"{sum(not each.held for each in sure)} of {len(sure)}",
    )


def main(home, suites=SETS, draws=DRAWS):
    experiment, firsts, redrawn, missing = recall(Home.for_reading(home)), [], [], []
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    with results_of(experiment.home) as connection:
        views = Views(connection)
        for suite in suites:
            listed = cells_of(experiment.study, suite) if suite in experiment.study.suites else []
            cells = [cell.key for cell in listed if cell.base != CEILING]
            if len(tasks := views.finished_tasks(suite, cells)) <= ADVISED_FROM:
                missing.append(suite)
                continue
            orders = (tasks, *(shuffled(tasks, seed) for seed in range(1001, 1001 + draws)))
            first, *drawn = (trial(experiment, views, suite, cells, order) for order in orders)
            print(f"| {suite} | {' | '.join(figures(first, drawn))} |", flush=True)
            firsts.append(first)
            redrawn += drawn
    for name, trials in {f"The first {ADVISED_FROM}": firsts, "Re-draws": redrawn}.items():
        sure = [each for each in trials if each.confidence == "sure"]
        print(
            f"\n{name}: {sum(each.held for each in trials)} of {len(trials)} picks were within 5 points. "
            f"Of {len(sure)} `sure` picks, {sum(not each.held for each in sure)} were further off."
        )
    if missing:
        sys.exit(f"Not measured whole on over {ADVISED_FROM} questions, and left out: {', '.join(missing)}.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:] or SETS)
