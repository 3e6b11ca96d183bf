"""Which cells clearly lose, by a test that may be looked at after every cluster of tasks.

For each cell, a gambler bets on the others against it, one cluster at a time, in a random order. The earlier
clusters alone settle which rivals are backed. If the cell is worth keeping, no such bet gains on average, so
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
_STAKES = np.array([0.15, 0.45, 0.6, 0.75])


def looks(clusters: int) -> Iterator[int]:
    """The clusters that have run at each look. Rounds grow, since each one starts every cell again."""
    size = FIRST_LOOK
    while size < clusters:
        yield size
        size = max(size + FIRST_LOOK // 2, round(size * GROWTH))
    yield clusters


def _capital(right: Floats, scored: Floats, sizes: Floats, allowed: Floats) -> Floats:
    """`allowed[cell, rival]` is how far the cell may trail that rival and still be worth keeping."""
    cells, clusters = right.shape
    largest, sizes = sizes.max(), sizes[:clusters]
    earlier, seen = (np.cumsum(each, axis=-1) - each for each in (right, sizes))
    # A standard error behind the leader, a rival gets about a twentieth of the leader's backing.
    standing = 5 * earlier / np.sqrt(largest * (seen + 4 * largest))
    capital = np.empty(cells)
    for cell in range(cells):
        others = np.arange(cells) != cell
        backing = np.exp(standing[others] - standing[others].max(axis=0))
        backing /= backing.sum(axis=0)
        theirs = (backing * (right[others] - allowed[cell, others, None] * sizes)).sum(axis=0)
        gains = (theirs - (right[cell] + sizes - scored[cell])) / largest / (1 + abs(allowed).max())
        logs = np.log1p(np.outer(_STAKES, gains)).sum(axis=1)
        capital[cell] = np.exp(np.minimum(logs, 100)).mean()
    return capital


def losers(
    right: Floats, scored: Floats, sizes: Floats, cheaper: NDArray[np.bool_], margin: float
) -> dict[int, float]:
    """The cells that clearly lose, by their place, each with the gambler's capital.

    `right` and `scored` count a cell's trials in each cluster so far, in the order of running. `sizes` has
    the trials of every cluster, those still to come too. A trial with no score counts for the cell on trial.

    A cell is worth keeping if it is within the margin of each rival that it is `cheaper` than, and half the
    margin ahead of the others. Even so, only one that has fallen more than the margin behind is dropped.
    """
    if len(right) < 2:
        return {}
    capital = _capital(right, scored, sizes, np.where(cheaper, margin, -margin / 2))
    wrong, trials = (scored - right).sum(axis=1), sizes[: right.shape[1]].sum()
    behind = right.sum(axis=1).max() - (trials - wrong) > margin * trials
    return {int(cell): float(capital[cell]) for cell in np.flatnonzero(behind & (capital >= ENOUGH))}
