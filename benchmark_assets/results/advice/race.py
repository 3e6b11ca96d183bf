"""Which cells clearly lose, by a test that may be looked at after every cluster of tasks.

For each cell, a gambler bets on the others against it, one cluster at a time, in a random order. The earlier
clusters alone settle which rivals are backed. If the cell would be worth keeping after every task, no such
bet gains on average, so the capital ever reaches twenty times its start with a chance of at most 5% (Ville's
inequality), however many rivals there are and however often it is looked at.

Clusters are drawn without replacement, so a cell that is behind must make that up in those that are left, and
the odds allow for it. That is what lets a race of twenty tasks drop anything.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmark_assets.results.statistics import ALPHA

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

FIRST_LOOK = 8
LEAST_ROUND = 5
GROWTH = 1.2
ENOUGH = 1 / ALPHA

# The capital is split evenly among these shares to stake. Small ones suit a narrow gap, and large a wide one.
_STAKES = np.array([0.15, 0.45, 0.75, 0.95])


def looks(clusters: int) -> Iterator[int]:
    """The clusters that have run at each look. Rounds grow, since each one starts every cell again."""
    size = FIRST_LOOK
    while size + LEAST_ROUND <= clusters:
        yield size
        size = max(size + LEAST_ROUND, round(size * GROWTH))
    yield clusters


def _before(each: Floats) -> Floats:
    return np.cumsum(each, axis=-1) - each


def _capital(right: Floats, scored: Floats, sizes: Floats, allowed: Floats, fair: Flags) -> Floats:
    """The capital won against each cell. It is worth keeping while it trails by `allowed[cell, rival]`."""
    cells, clusters = right.shape
    largest, trials, left = sizes.max(), sizes.sum(), len(sizes) - np.arange(clusters)
    sizes = sizes[:clusters]
    # A standard error behind the leader, a rival gets about a twentieth of the leader's backing.
    standing = 5 * _before(right) / np.sqrt(largest * (_before(sizes) + 4 * largest))
    capital = np.zeros(cells)
    for cell in range(cells):
        if not (others := fair & (np.arange(cells) != cell)).any():
            continue
        backing = np.exp(standing[others] - standing[others].max(axis=0))
        backing /= backing.sum(axis=0)
        leads = right[others] - (right[cell] + sizes - scored[cell])
        # The most that a rival may lead by, on average, in the clusters that are still to come.
        bearable = (allowed[cell, others, None] * trials - _before(leads)) / left
        even = np.maximum((backing * bearable).sum(axis=0), -0.9 * largest)
        gains = ((backing * leads).sum(axis=0) - even) / (largest + even)
        logs = np.log1p(np.outer(_STAKES, gains)).sum(axis=1)
        capital[cell] = np.exp(np.minimum(logs, 100)).mean()
    return capital


def losers(
    right: Floats, scored: Floats, sizes: Floats, cheaper: Flags, margin: float, fair: Flags | None = None
) -> dict[int, float]:
    """The cells that clearly lose, by their place, each with the gambler's capital.

    `right` and `scored` count a cell's trials in each cluster so far, in the order of running. `sizes` has
    the trials of every cluster, those still to come too. A trial with no score counts for the cell on trial.
    Only the cells that are `fair`, by default all, can put another out.

    A cell is worth keeping if it ends within the margin of each rival that it is `cheaper` than, and behind
    none of the others. Even so, only one that has fallen more than the margin behind is dropped.
    """
    fair = np.ones(len(right), bool) if fair is None else fair
    if not fair.any():
        return {}
    capital = _capital(right, scored, sizes, np.where(cheaper, margin, 0), fair)
    wrong, trials = (scored - right).sum(axis=1), sizes[: right.shape[1]].sum()
    behind = right[fair].sum(axis=1).max() - (trials - wrong) > margin * trials
    return {int(cell): float(capital[cell]) for cell in np.flatnonzero(behind & (capital >= ENOUGH))}
