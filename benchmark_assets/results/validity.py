"""Invalidation by hand, and which attempts are invalid for whatever reason."""

from collections.abc import Iterable
from datetime import UTC, datetime

from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import InvalidationRow
from benchmark_assets.results.parquet import Row, read_rows, write_rows
from benchmark_tasks.data.errors import CtxbenchError, some


def _numbers(home: Home, ending: str) -> list[int]:
    return sorted(int(file.stem) for file in home.invalidations.glob(f"[0-9]*{ending}"))


def invalidate(home: Home, attempts: Iterable[Row], reason: str) -> int:
    """Returns its number, which is never used again. It names the rows, so no later one is touched."""
    number = max(_numbers(home, ".*"), default=0) + 1
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = (
        InvalidationRow(row["attempt_id"], row["round"], row["finished_at"], "by hand", reason, number, now)
        for row in attempts
    )
    write_rows(home.invalidations / f"{number}.parquet", InvalidationRow, map(vars, rows))
    return number


def undo(home: Home, number: int) -> None:
    if number not in (standing := _numbers(home, ".parquet")):
        listed = f"Those in force are {some(map(str, standing), 20)}." if standing else "None is in force."
        raise CtxbenchError(f"There is no invalidation {number} to undo. {listed}")
    file = home.invalidations / f"{number}.parquet"
    file.rename(file.with_suffix(".undone"))


def invalid_attempts(home: Home, suite: str) -> set[tuple[str, int]]:
    """The ID and round of each attempt that failed an audit, or was invalidated by hand."""
    files = (home.partition("faults", suite, "all"), *home.invalidations.glob("*.parquet"))
    return {(row["attempt_id"], row["round"]) for file in files for row in read_rows(file)}
