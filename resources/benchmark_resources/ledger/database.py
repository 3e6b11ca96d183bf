import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Column, Connection, RowMapping, Select, create_engine, insert, inspect, select
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.schema import CreateColumn

from benchmark_resources.ledger.tables import account, metadata
from benchmark_tasks.errors import CtxbenchError

PAGE = 200


def _add_new_columns(connection: Connection) -> None:
    """A home outlives the version that made it. So a new column must be one that may be null."""
    for table in metadata.tables.values():
        present = {column["name"] for column in inspect(connection).get_columns(table.name)}
        for column in table.columns:
            if column.name not in present:
                definition = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


class Database:
    """One SQLite connection that threads take in turn. Other processes wait on SQLite's own lock."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.RLock()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            isolation_level="AUTOCOMMIT",
            connect_args={"check_same_thread": False, "timeout": 120},
        )
        try:
            with FileLock(path.with_suffix(".lock")):
                self._connection = self._engine.connect()
                self._connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                with self.transaction() as connection:
                    metadata.create_all(connection)
                    _add_new_columns(connection)
                    if connection.scalar(select(account.c.id)) is None:
                        connection.execute(insert(account).values(id=1, spent=0, reserved=0))
        except DatabaseError as error:
            raise CtxbenchError(
                f"Cannot open {path} ({error.orig}). Restore it, or use another home."
            ) from None

    @contextmanager
    def transaction(self, synced: bool = False) -> Iterator[Connection]:
        """Any commit survives a killed process. One that is `synced` also survives a power cut."""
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

    def read(self, query: Select[*tuple[Any, ...]], **values: object) -> list[RowMapping]:
        with self._turn:
            return list(self._connection.execute(query, values).mappings())

    def pages(self, query: Select[*tuple[Any, ...]], key: Column[int]) -> Iterator[RowMapping]:
        """Reads any number of rows in little memory, and without keeping others waiting."""
        last = 0
        while rows := self.read(query.where(key > last).order_by(key).limit(PAGE)):
            yield from rows
            last = rows[-1][key.name]

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            self._engine.dispose()
