"""How a paired comparison ends, and how many tasks would rule a rival out."""

from bisect import bisect_left
from typing import Literal

from benchmark_assets.results.statistics import Difference

MARGIN = 0.05
MOST_TASKS = 100_000

Verdict = Literal["better", "worse", "equivalent", "not enough data"]


def verdict(found: Difference, margin: float) -> Verdict:
    """Equivalent only if the whole interval is inside the margin. Holding zero is not enough."""
    low, high = found.low, found.high
    if -margin <= low and high <= margin:
        return "equivalent"
    return "better" if low > 0 else "worse" if high < 0 else "not enough data"


def tasks_to_be_sure(found: Difference, margin: float) -> int | None:
    """The tasks in all that would show the first to be no more than the margin behind the second.

    It supposes that new ones go as these did, and so is rounded up to two significant digits. None if even
    `MOST_TASKS` would not do.
    """
    counts = range(found.tasks, MOST_TASKS + 1)
    at = bisect_left(counts, True, key=lambda tasks: found.bounds(tasks)[0] >= -margin)
    if at == len(counts):
        return None
    step: int = 10 ** max(0, len(str(counts[at])) - 2)
    return -(-counts[at] // step) * step
