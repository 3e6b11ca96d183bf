"""`ctxbench check`: a gate for CI."""

from collections.abc import Sequence
from pathlib import Path

from benchmark_assets.cli.criteria import read_margin
from benchmark_assets.home.folder import Home
from benchmark_tasks.data.errors import CtxbenchError


def read_thresholds(margin: str, accuracy: str | None, latency: str | None, usd: float | None) -> float:
    return read_margin(margin)


def check(
    home: Home,
    against: Path | None,
    thresholds: float,
    only: Sequence[str],
    markdown: Path | None,
    junit: Path | None,
) -> int:
    raise CtxbenchError("`ctxbench check` cannot compare homes yet.")
