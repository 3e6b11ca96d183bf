"""The ledger's database on one machine."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError

from benchmark_resources.ledger.database import Database, open_books
from benchmark_resources.ledger_guard import CURE, FILE, check_ledger, note_ledger
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import replacing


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
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._path.with_suffix(".lock")):
                check_ledger(folder)
                if not self._path.exists():
                    _create(self._path)
                note_ledger(folder)
                self._holders.mkdir(exist_ok=True)
                super().__init__(_engine(self._path))
                self._connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                self.upgrade()
        except DatabaseError as error:
            raise CtxbenchError(f"Cannot open {self._path} ({error.orig}). {CURE}") from None

    @contextmanager
    def transaction(self, synced: bool = False) -> Iterator[Connection]:
        with self._turn:
            driver: Any = self._connection.connection.driver_connection
            try:
                driver.execute(f"PRAGMA synchronous={'FULL' if synced else 'NORMAL'}")
                with driver:
                    driver.execute("BEGIN IMMEDIATE")
                    yield self._connection
            except (sqlite3.OperationalError, OperationalError) as error:
                raise CtxbenchError(
                    f"Cannot write to {self._path} ({getattr(error, 'orig', error)}). "
                    "Check the disk's free space and the file's permissions, then run again."
                ) from None

    def note_paid(self, call_id: int) -> None:
        note_ledger(self._path.parent, call_id)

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
