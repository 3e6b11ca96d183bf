"""Studies whose true accuracies are known, and the product's own rules applied to them."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from benchmark_assets.results.advice.choice import choose
from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.advice.race import looks, losers
from benchmark_assets.results.advice.verdicts import MARGIN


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
    return Outcomes(cells, right, np.ones_like(right), np.arange(tasks), cluster, np.full(tasks, "own"))


def intervals_hold(outcomes, truth):
    one, both = outcomes.accuracy("0"), outcomes.paired("0", "1")
    return one.low <= truth[0] <= one.high, both.low <= truth[0] - truth[1] <= both.high


def picked(outcomes, dropped=()):
    return choose(outcomes, outcomes.cells, MARGIN, dropped)


def raced(outcomes, cheaper_first=False):
    """What a race would have measured, and the cells that it would have dropped."""
    sizes = np.bincount(outcomes.cluster).astype(float)
    right = np.array([np.bincount(outcomes.cluster, row) for row in outcomes.right])
    alive, scored = np.arange(len(right)), np.zeros_like(outcomes.scored)
    for count in looks(len(sizes)):
        scored[np.ix_(alive, outcomes.cluster < count)] = True
        if count == len(sizes):
            break
        trials, cheaper = np.tile(sizes[:count], (len(alive), 1)), (alive[:, None] < alive) & cheaper_first
        lost = losers(right[alive, :count], trials, sizes, cheaper, MARGIN)
        if len(alive := np.delete(alive, list(lost))) == 1:
            break
    return replace(outcomes, scored=scored), [cell for cell in outcomes.cells if int(cell) not in alive]
