"""Remembers when a `run --fresh` began, so that the same command carries on if it is stopped."""

from datetime import UTC, datetime

from benchmark_assets.home.folder import Home
from benchmark_tasks.data.files import write_text

_FILE = "fresh_since"


def fresh_since(home: Home) -> str:
    """When the unfinished fresh run began, or else now."""
    file = home.path / _FILE
    return file.read_text() if file.exists() else datetime.now(UTC).isoformat(timespec="milliseconds")


def begin_fresh(home: Home) -> str:
    write_text(home.path / _FILE, since := fresh_since(home))
    return since


def end_fresh(home: Home) -> None:
    (home.path / _FILE).unlink(missing_ok=True)
