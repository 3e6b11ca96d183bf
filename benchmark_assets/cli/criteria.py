"""Reads the limits and the margin as people type them."""

import re
from math import isfinite
from typing import TYPE_CHECKING

from benchmark_assets.pipeline.scope import MOST_POINTS
from benchmark_partitions.devices import megabytes
from benchmark_tasks.data.errors import CtxbenchError

if TYPE_CHECKING:
    from benchmark_assets.results.advice.advice import Criteria

_NUMBER = r"\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*"
_SECONDS = {"ms": 0.001, "min": 60} | dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1)


def read_margin(text: str) -> float:
    """Reads a margin. Under 1 it is a share, since nobody has the tasks to tell a fraction of a point."""
    found = re.fullmatch(_NUMBER + r"(%|points?|)\s*", text.casefold())
    margin = float(found[1]) / (100 if found[2] or float(found[1]) >= 1 else 1) if found else -1
    if not 0 <= margin <= MOST_POINTS / 100:
        raise CtxbenchError(f"--margin {text}: give up to {MOST_POINTS} points of accuracy, as 5 or 0.05.")
    return margin


def read_seconds(text: str, flag: str) -> float:
    if not (found := re.fullmatch(_NUMBER + r"([a-z]*)\s*", text.casefold())) or found[2] not in _SECONDS:
        raise CtxbenchError(f"{flag} {text}: write a time, such as 2, 1.5s or 500ms.")
    return float(found[1]) * _SECONDS[found[2]]


def read_criteria(
    ram: str | None, latency: str | None, usd: float | None, margin: str, questions: int
) -> "Criteria":
    from benchmark_assets.results.advice.advice import Criteria  # with DuckDB and SciPy
    from benchmark_assets.results.advice.costs import Limits

    try:
        memory = None if ram is None else megabytes(ram)
    except ValueError as error:
        raise CtxbenchError(f"--ram {ram}: {error}.") from None
    if usd is not None and not isfinite(usd):
        raise CtxbenchError(f"--usd {usd}: give an amount, such as 0.001.")
    limits = Limits(memory, None if latency is None else read_seconds(latency, "--latency"), usd)
    return Criteria(limits, read_margin(margin), questions)
