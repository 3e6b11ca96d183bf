"""Intervals for rates. Tasks in one cluster, and repeats of one task, are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

from scipy.special import ndtri

Z = float(ndtri(0.975))


@dataclass(frozen=True)
class Rate:
    hits: int
    trials: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.hits / self.trials

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}–{self.high:.2f})"


def _effective_size(clusters: Sequence[tuple[int, int]], share: float, tasks: int) -> float:
    """The number of independent trials that would be as precise, by the variance between clusters.

    It is never more than the distinct tasks. Where the variance says nothing, as with a perfect score or
    one cluster, each cluster counts as one trial.
    """
    count, trials = len(clusters), sum(size for _, size in clusters)
    spread = sum((hits - share * size) ** 2 for hits, size in clusters)
    if count == 1 or spread < 1e-9:
        return count
    variance = spread / trials**2 * count / (count - 1)
    return min(tasks, share * (1 - share) / variance)


def rate(clusters: Sequence[tuple[int, int]], tasks: int) -> Rate:
    """Wilson's 95% interval at the effective sample size. Each cluster is its hits and its trials."""
    hits, trials = (sum(column) for column in zip(*clusters, strict=True))
    share = hits / trials
    size = _effective_size(clusters, share, tasks)
    centre = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return Rate(hits, trials, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


@dataclass(frozen=True)
class Difference:
    """The first's rate less the second's. `gained` and `lost` count the pairs in which they differ."""

    pairs: int
    gained: int
    lost: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return (self.gained - self.lost) / self.pairs

    def __str__(self) -> str:
        return f"{self.value:+.2f} ({self.low:+.2f} to {self.high:+.2f})"


def difference(clusters: Sequence[tuple[int, int, int]], tasks: int) -> Difference:
    """Bonett and Price's 95% interval for paired rates, at the effective sample size.

    Each cluster is the pairs that only the first got right, those that only the second did, and all its
    pairs. The method adds one pair of each kind, so two that always agree still get an interval.
    """
    gained, lost, pairs = (sum(column) for column in zip(*clusters, strict=True))
    count, mean = len(clusters), (gained - lost) / pairs
    spread = sum((up - down - mean * size) ** 2 for up, down, size in clusters)
    size: float = count
    if count > 1 and spread > 1e-9:
        variance = spread / pairs**2 * count / (count - 1)
        size = min(tasks, ((gained + lost) / pairs - mean**2) / variance)
    up, down = ((each / pairs * size + 1) / (size + 2) for each in (gained, lost))
    half = Z * sqrt((up + down - (up - down) ** 2) / (size + 2))
    low, high = min(mean, up - down - half), max(mean, up - down + half)
    return Difference(pairs, gained, lost, max(-1.0, low), min(1.0, high))
