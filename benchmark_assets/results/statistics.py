"""Intervals for rates and means. Tasks in one cluster, and repeats of one task, are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, inf, sqrt

from scipy.special import ndtri, stdtrit

ALPHA = 0.05


def quantile(family: int = 1) -> float:
    """The normal quantile at which so many intervals all hold together, 95% of the time (Bonferroni)."""
    return float(ndtri(1 - ALPHA / 2 / family))


def _effective_size(
    variance: float, spread: float, sizes: Sequence[int], tasks: int, caution: float
) -> float:
    """The number of independent trials that would be as precise, after Korn and Graubard.

    `variance` is that of one trial, and `spread` the sum of the clusters' squared residuals. Where few
    clusters make the spread itself uncertain, the size is cut by a ratio of t quantiles, to the power of
    `caution`. It is never more than the distinct tasks. Where the spread says nothing, as with a perfect
    score, each cluster counts once, or less if they are uneven.
    """
    clusters, trials = len(sizes), sum(sizes)
    least = trials**2 / sum(size**2 for size in sizes)
    if clusters == 1 or spread < 1e-9:
        return least
    size = variance / (spread / trials**2 * clusters / (clusters - 1))
    doubt = float(stdtrit(tasks - 1, 1 - ALPHA / 2) / stdtrit(least - 1, 1 - ALPHA / 2)) ** caution
    return min(tasks, max(least, size * doubt))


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


def rate(clusters: Sequence[tuple[int, int]], tasks: int) -> Rate:
    """Wilson's 95% interval at the effective sample size. Each cluster is its hits and its trials.

    SciPy's `binomtest` has this interval only for a whole number of trials, which that size is not.
    """
    hits, trials = (sum(column) for column in zip(*clusters, strict=True))
    share, z = hits / trials, quantile()
    spread = sum((right - share * size) ** 2 for right, size in clusters)
    size = _effective_size(share * (1 - share), spread, [size for _, size in clusters], tasks, caution=2)
    size = max(1, size - 1)  # or, at some true rates, 24 tasks cover them only 92% of the time
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    half = z * sqrt(share * (1 - share) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    return Rate(hits, trials, max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half)))


def mean_and_error(clusters: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The mean, and half of Student's 95% interval from the variance between clusters (infinite for one)."""
    count, size = len(clusters), sum(map(len, clusters))
    mean = fsum(map(fsum, clusters)) / size
    if count == 1:
        return mean, inf
    spread = sum((sum(each) - mean * len(each)) ** 2 for each in clusters)
    return mean, float(stdtrit(count - 1, 1 - ALPHA / 2)) * sqrt(spread * count / (count - 1)) / size


def _least_difference(up: float, down: float, size: float, z: float) -> float:
    """The lower end of Tango's score interval, which SciPy lacks. It has width even if two always agree."""
    low, high = -1.0, up - down
    while high - low > 1e-7:
        guess = (low + high) / 2
        b = (2 - up + down) * guess - up - down
        lost = (sqrt(max(0, b**2 + 8 * down * guess * (1 - guess))) - b) / 4  # the likeliest, given the guess
        rejected = (up - down - guess) ** 2 * size > z**2 * (2 * lost + guess * (1 - guess))
        low, high = (guess, high) if rejected else (low, guess)
    return low


@dataclass(frozen=True)
class Difference:
    """The first's rate less the second's. `gained` and `lost` count the pairs in which they differ.

    `size` is the effective number of pairs, and `family` the number of intervals that must hold together.
    """

    pairs: int
    gained: int
    lost: int
    tasks: int
    size: float
    family: int

    @property
    def value(self) -> float:
        return (self.gained - self.lost) / self.pairs

    def bounds(self, tasks: int) -> tuple[float, float]:
        """The interval, if there were so many tasks that went as these did."""
        up, down, size = self.gained / self.pairs, self.lost / self.pairs, self.size * tasks / self.tasks
        z = quantile(self.family)
        return _least_difference(up, down, size, z), -_least_difference(down, up, size, z)

    @property
    def low(self) -> float:
        return self.bounds(self.tasks)[0]

    @property
    def high(self) -> float:
        return self.bounds(self.tasks)[1]

    def __str__(self) -> str:
        return f"{self.value:+.2f} ({self.low:+.2f} to {self.high:+.2f})"


def difference(clusters: Sequence[Sequence[int]], tasks: int, family: int = 1) -> Difference:
    """The paired difference. Each cluster counts the pairs only the first won, only the second, and all."""
    gained, lost, pairs = (sum(column) for column in zip(*clusters, strict=True))
    mean = (gained - lost) / pairs
    spread = sum((up - down - mean * size) ** 2 for up, down, size in clusters)
    variance = (gained + lost) / pairs - mean**2
    # Tango's interval is already wide for few pairs. With the caution of a rate it covers over 99%.
    size = _effective_size(variance, spread, [size for *_, size in clusters], tasks, caution=1)
    return Difference(pairs, gained, lost, tasks, size, family)
