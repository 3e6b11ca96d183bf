"""The ledger's database on one machine."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError

from benchmark_resources.ledger.database import Database
from benchmark_tasks.errors import CtxbenchError

FILE = "ledger.sqlite"


class Sqlite(Database):
    """Other processes wait on SQLite's own lock. A claim is a file lock."""

    def __init__(self, folder: Path) -> None:
        self._path, self._holders = folder / FILE, folder / "holders"
        self._claims: dict[str, BaseFileLock] = {}
        self._holders.mkdir(parents=True, exist_ok=True)
        engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            isolation_level="AUTOCOMMIT",
            connect_args={"check_same_thread": False, "timeout": 120},
        )
        try:
            with FileLock(self._path.with_suffix(".lock")):
                super().__init__(engine)
                self._connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                self.make_tables()
        except DatabaseError as error:
            raise CtxbenchError(
                f"Cannot open {self._path} ({error.orig}). Restore it, or use another home."
            ) from None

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
