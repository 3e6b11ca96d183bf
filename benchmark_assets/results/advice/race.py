"""Which cells clearly lose, by a test that may be looked at after every cluster of tasks.

For each cell, a gambler bets on the others against it, one cluster at a time, in a random order. The earlier
clusters alone settle which rivals are backed. If the cell is truly the best, no such bet gains on average, so
the capital ever reaches twenty times its start with a chance of at most 5% (Ville's inequality), however many
rivals there are and however often it is looked at.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmark_assets.results.statistics import ALPHA

Floats = NDArray[np.float64]

FIRST_LOOK = 8
GROWTH = 1.2
ENOUGH = 1 / ALPHA

# The capital is split evenly among these shares to stake. Small ones suit a narrow gap, and large a wide one.
_STAKES = np.array([0.2, 0.4, 0.6, 0.8])


def looks(clusters: int) -> Iterator[int]:
    """The clusters that have run at each look. Rounds grow, since each one starts every cell again."""
    size = FIRST_LOOK
    while size < clusters:
        yield size
        size = max(size + FIRST_LOOK // 2, round(size * GROWTH))
    yield clusters


def odds_against(right: Floats, scored: Floats, sizes: Floats, allowed: Floats) -> Floats:
    """The gambler's capital for each cell, which is `ENOUGH` if it clearly loses.

    `right` and `scored` count a cell's trials in each cluster so far, in the order of running. `sizes` has
    the trials of every cluster of the race, those still to come too. `allowed[cell, rival]` is how far the
    cell may trail that rival and still be worth having. A trial with no score counts for the cell on trial.
    """
    cells, clusters = right.shape
    if cells < 2:
        return np.ones(cells)
    largest, sizes = sizes.max(), sizes[:clusters]
    earlier, seen = (np.cumsum(each, axis=-1) - each for each in (right, sizes))
    # About two standard errors behind the leader, a rival gets a twentieth of the leader's backing.
    standing = 3 * earlier / np.sqrt(largest * (seen + 4 * largest))
    capital = np.empty(cells)
    for cell in range(cells):
        others = np.arange(cells) != cell
        backing = np.exp(standing[others] - standing[others].max(axis=0))
        backing /= backing.sum(axis=0)
        theirs = (backing * (right[others] - allowed[cell, others, None] * sizes)).sum(axis=0)
        gains = (theirs - (right[cell] + sizes - scored[cell])) / largest / (1 + allowed[cell].max())
        logs = np.log1p(np.outer(_STAKES, gains)).sum(axis=1)
        capital[cell] = np.exp(np.minimum(logs, 100)).mean()
    return capital
