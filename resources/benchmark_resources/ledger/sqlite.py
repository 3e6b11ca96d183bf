"""The ledger's database on one machine."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, Insert, Select, Update, create_engine
from sqlalchemy.dialects.sqlite import dialect
from sqlalchemy.exc import DatabaseError, OperationalError

from benchmark_resources.ledger.database import Database, Values, open_books
from benchmark_resources.ledger_guard import CURE, FILE, check_ledger, note_ledger
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import replacing

# The log is folded into the file at this many pages, with three waits for the disk. An attempt adds about 25.
LOG_PAGES = 4000

_Statement = Insert | Update | Select[*tuple[Any, ...]]


@lru_cache(maxsize=64)
def _compiled(statement: _Statement, names: tuple[str, ...]) -> tuple[str, Values]:
    """A statement's SQL when it is given values of these names, and the values that it holds itself."""
    compiled = statement.compile(dialect=dialect(paramstyle="named"), column_keys=names)
    return str(compiled), {name: bound.value for bound, name in compiled.bind_names.items()}


def _engine(path: Path) -> Engine:
    return create_engine(
        URL.create("sqlite", database=str(path)),
        isolation_level="AUTOCOMMIT",
        connect_args={"check_same_thread": False, "timeout": 120},
    )


def _create(path: Path) -> None:
    """Made aside and then moved, so that a file with no tables is never a new ledger."""
    with replacing(path) as draft:
        engine = _engine(draft)
        with engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            open_books(connection)
            connection.exec_driver_sql("COMMIT")
        engine.dispose()


class Sqlite(Database):
    """Other processes wait on SQLite's own lock. A claim is a file lock."""

    def __init__(self, folder: Path) -> None:
        self._path, self._holders = folder / FILE, folder / "holders"
        self._claims: dict[str, BaseFileLock] = {}
        self._syncing, self._committed_call, self._durable_call = threading.Lock(), 0, 0
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._path.with_suffix(".lock")):
                check_ledger(folder)
                if not self._path.exists():
                    _create(self._path)
                note_ledger(folder)
                self._holders.mkdir(exist_ok=True)
                super().__init__(_engine(self._path))
                self._driver: Any = self._connection.connection.driver_connection
                for setting in ("journal_mode=WAL", "synchronous=NORMAL", f"wal_autocheckpoint={LOG_PAGES}"):
                    self._connection.exec_driver_sql(f"PRAGMA {setting}")
                self.upgrade()
        except DatabaseError as error:
            raise CtxbenchError(f"Cannot open {self._path} ({error.orig}). {CURE}") from None

    def _unwritable(self, cause: object) -> CtxbenchError:
        return CtxbenchError(
            f"Cannot write to {self._path} ({cause}). "
            "Check the disk's free space and the file's permissions, then run again."
        )

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._turn:
            try:
                with self._driver:
                    self._driver.execute("BEGIN IMMEDIATE")
                    yield self._connection
            except (sqlite3.OperationalError, OperationalError) as error:
                raise self._unwritable(getattr(error, "orig", error)) from None

    def _run(self, statement: _Statement, values: Values) -> Any:
        """On the driver itself, since SQLAlchemy would take several times as long as SQLite."""
        sql, own = _compiled(statement, tuple(values))
        return self._driver.execute(sql, {**own, **values})

    def add(self, statement: Insert, values: Values) -> int:
        return int(self._run(statement, values).lastrowid)

    def change(self, statement: Update, values: Values) -> int:
        return int(self._run(statement, values).rowcount)

    def numbers(self, query: Select[*tuple[Any, ...]], values: Values) -> Sequence[Any] | None:
        with self._turn:
            return next(iter(self._run(query, values).fetchall()), None)

    def make_durable(self, call_id: int) -> None:
        """Syncs the log as `synchronous=FULL` would, but holds up no writer, and once for all who wait.

        Keys rise with commits, so a sync covers every call up to the last that was committed before it.
        """
        self._committed_call = max(self._committed_call, call_id)
        with self._syncing:
            if call_id <= self._durable_call:
                return
            covered = max(self._committed_call, call_id)
            try:
                # SQLite locks nothing in its log, so closing this drops no lock.
                with Path(f"{self._path}-wal").open("rb+", buffering=0) as log:
                    os.fsync(log.fileno())
            except OSError as error:
                raise self._unwritable(error.strerror) from None
            note_ledger(self._path.parent, covered)
            self._durable_call = covered

    def claim(self, name: str) -> bool:
        lock = FileLock(self._holders / name, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        self._claims[name] = lock
        return True

    def release(self, name: str) -> None:
        if lock := self._claims.pop(name, None):
            (self._holders / name).unlink(missing_ok=True)
            lock.release()
