"""Tells a loss of accuracy from noise, in any number of cells at once.

If nothing has changed, each cluster of tasks is as likely to have gained what it lost. So the chance of a
loss is counted exactly, over every way of flipping the clusters' signs (with one trial in each, this is
McNemar's exact test). Holm's steps correct for the number of cells, in the form for discrete tests: a cell
adds only the chance that it really has of raising a false alarm. One that hardly moved adds none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import floor

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

# The most often that an unchanged system fails. It leaves room for any one series of runs to stay under 5%.
FALSE_ALARMS = 0.04

# With fewer, a whole cluster can break and the test by cluster not see it.
ENOUGH_CLUSTERS = 20


@lru_cache(maxsize=512)
def _heads(coins: int) -> NDArray[np.float64]:
    """The binomial distribution. Importing `scipy.stats` for it would take most of the command's time."""
    ways = gammaln(np.arange(1, coins + 2))
    return np.asarray(np.exp(ways[-1] - ways - ways[::-1] - coins * np.log(2)))


@dataclass(frozen=True)
class Change:
    """How a cell moved: the right answers that each cluster gained (or lost), in `pairs` trials in all."""

    gains: NDArray[np.int64]
    pairs: int

    @cached_property
    def loss(self) -> int:
        return -int(self.gains.sum())

    def least_loss(self, margin: float) -> int:
        """The smallest loss that is beyond the margin."""
        return floor(margin * self.pairs + 1e-9) + 1

    def is_beyond(self, margin: float) -> bool:
        return self.loss >= self.least_loss(margin)

    @cached_property
    def _tail(self) -> NDArray[np.float64]:
        """At each place n, the chance that the clusters which lose have n or more of all the movement."""
        chances = np.ones(1)
        for size, count in enumerate(np.bincount(np.abs(self.gains)).tolist()):
            if size and count:
                spaced = np.zeros(size * count + 1)
                spaced[::size] = _heads(count)
                chances = np.asarray(np.convolve(chances, spaced), np.float64)
        return np.cumsum(chances[::-1])[::-1]

    def chances_from(self, loss: int) -> NDArray[np.float64]:
        """The chance that noise loses at least so much, then that of each larger loss that it could give."""
        return self._tail[(len(self._tail) + loss) // 2 :]


def regressed(changes: Sequence[Change], margin: float) -> list[int]:
    """The places of the cells that lost more than the margin, and more than noise explains."""
    suspects = {
        at: each.chances_from(each.loss)[0] for at, each in enumerate(changes) if each.is_beyond(margin)
    }
    if not suspects:
        return []
    left = {at: each.chances_from(each.least_loss(margin)) for at, each in enumerate(changes)}
    found = []
    for at in sorted(suspects, key=suspects.__getitem__):
        level = suspects[at] * (1 + 1e-9)
        if sum(chances.max(where=chances <= level, initial=0) for chances in left.values()) > FALSE_ALARMS:
            break
        found.append(at)
        del left[at]
    return found


def undecided(by_cluster: Sequence[Change], by_task: Sequence[Change], margin: float) -> list[int]:
    """The places of the cells that have regressed by task, where the test by cluster is too blunt to trust.

    Either it might not see a loss in every cluster, or there are few and no task gained, as noise would.
    """

    def blunt(at: int) -> bool:
        clusters = len(by_cluster[at].gains)
        blind = len(by_cluster) * 0.5**clusters > FALSE_ALARMS
        return bool(blind or (clusters < ENOUGH_CLUSTERS and by_task[at].gains.max() <= 0))

    doubtful = set(filter(blunt, range(len(by_cluster))))
    return [at for at in regressed(by_task, margin) if at in doubtful] if doubtful else []
