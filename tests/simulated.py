"""Studies whose true accuracies are known, and the product's own rules applied to them."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from benchmark_assets.results.advice.choice import MARGIN, choose
from benchmark_assets.results.advice.costs import Cost
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.advice.race import looks, losers


def study(rng, truth, tasks, size, together=0.4, shared=0.4):
    """A cell is right where a normal draw is low enough.

    `together` is the share of that draw's variance that a cluster has in common, and `shared` the share that
    all cells have. Uneven clusters hold from one to five tasks.
    """
    sizes = rng.integers(1, 6, tasks) if size == "uneven" else np.full(tasks, size)
    cluster = np.repeat(np.arange(tasks), sizes)[:tasks]

    def draw(rows):
        of_cluster, own = rng.normal(size=(2, rows, tasks))
        return np.sqrt(together) * of_cluster[:, cluster] + np.sqrt(1 - together) * own

    right = np.sqrt(shared) * draw(1) + np.sqrt(1 - shared) * draw(len(truth)) < ndtri(truth)[:, None]
    cells = [str(cell) for cell in range(len(truth))]
    by_trial = np.arange(tasks), cluster, np.full(tasks, "own"), *np.ones((2, tasks), bool)
    return Outcomes(cells, right, np.ones_like(right), *by_trial)


def intervals_hold(outcomes, truth):
    one, both = outcomes.accuracy("0"), outcomes.paired("0", "1")
    return one.low <= truth[0] <= one.high, both.low <= truth[0] - truth[1] <= both.high


def picked(outcomes, dropped=(), floors=()):
    """The cells come cheapest first."""
    costs = {cell: Cost(usd, None, None, None) for usd, cell in enumerate(outcomes.cells)}
    return choose(outcomes, costs, MARGIN, dropped, floors)


def settled(choice):
    """Whether the intervals rule out every rival."""
    return not (choice.unpaired or choice.open_rivals)


def raced(outcomes, cheaper_first=False):
    """What a race would have measured, and the cells that it would have dropped."""
    sizes = np.bincount(outcomes.cluster).astype(float)
    right = np.array([np.bincount(outcomes.cluster, row) for row in outcomes.right])
    alive, counts = np.arange(len(right)), np.array(list(looks(len(sizes))))
    reached = np.full(len(right), len(counts) - 1)
    for look, count in enumerate(counts[:-1]):
        trials, cheaper = np.tile(sizes[:count], (len(alive), 1)), (alive[:, None] < alive) & cheaper_first
        lost = list(losers(right[alive, :count], trials, sizes, cheaper, MARGIN))
        reached[alive[lost]] = look
        alive = np.delete(alive, lost)
    while True:  # dropped cells that alone keep the pick from being sure get more tasks
        part = replace(outcomes, scored=outcomes.cluster < counts[reached, None])
        dropped = [cell for cell in outcomes.cells if reached[int(cell)] < len(counts) - 1]
        rivals = [rival.cell for rival in picked(part, dropped).open_rivals] if dropped else []
        if not rivals or set(rivals) - set(dropped):
            return part, dropped
        reached[list(map(int, rivals))] += 1
