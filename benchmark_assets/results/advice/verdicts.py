"""How a paired comparison ends, and how many tasks would end one that is open."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Literal

from benchmark_assets.results.statistics import Difference

MARGIN = 0.05
MOST_TASKS = 100_000

Verdict = Literal["better", "worse", "equivalent", "not enough data"]


def _of(low: float, high: float, margin: float) -> Verdict:
    if -margin <= low and high <= margin:
        return "equivalent"
    return "better" if low > 0 else "worse" if high < 0 else "not enough data"


def verdict(found: Difference, margin: float) -> Verdict:
    """Equivalent only if the whole interval is inside the margin. Holding zero is not enough."""
    return _of(found.low, found.high, margin)


def _tasks_until(found: Difference, settled: Callable[[float, float], bool]) -> int | None:
    counts = range(found.tasks, MOST_TASKS + 1)
    at = bisect_left(counts, True, key=lambda tasks: settled(*found.bounds(tasks)))
    return counts[at] if at < len(counts) else None


def tasks_to_settle(found: Difference, margin: float) -> int | None:
    """In all, if the new ones go as these did. None if even `MOST_TASKS` would not do."""
    return _tasks_until(found, lambda low, high: _of(low, high, margin) != "not enough data")


def tasks_to_be_sure(found: Difference, margin: float) -> int | None:
    """Likewise, to show that the first is no more than the margin behind the second."""
    return _tasks_until(found, lambda low, high: low >= -margin)
