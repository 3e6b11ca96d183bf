"""Halves what a Dagster run costs in a home's SQLite files. A race launches one for each cell and look."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from alembic.script import ScriptDirectory
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage

ENGINES_KEPT = 8


def _once_for_each_url(create: Callable[..., Any]) -> Callable[..., Any]:
    kept: Callable[[str], list[Any]] = lru_cache(ENGINES_KEPT)(lambda url: [])

    def engine(url: str, **settings: Any) -> Any:
        if not (found := kept(url)):
            found.append(create(url, **settings))
        return found[0]

    return engine


@cache
def reuse_engines() -> None:
    """Dagster has no setting for either of these, so both replace a function in this process.

    It reads its ninety migration scripts again for every run's database. And it makes a new engine, which
    compiles its statements again, for every event. The engines pool no connection, so none is held open.
    """
    ScriptDirectory.from_config = staticmethod(cache(ScriptDirectory.from_config))  # type: ignore[method-assign]
    for storage in (sqlite_event_log, sqlite_run_storage):
        vars(storage)["create_engine"] = _once_for_each_url(vars(storage)["create_engine"])
