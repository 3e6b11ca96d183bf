"""What the ledger needs of a database: transactions, claims on names, and reading in pages."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Column, Connection, Engine, Insert, RowMapping, Select, Update, insert, inspect
from sqlalchemy.schema import CreateColumn

from benchmark_resources.ledger.tables import account, metadata

PAGE = 200

Values = Mapping[str, object]


def _add_new_columns(connection: Connection) -> None:
    """A home outlives the version that made it. So a new column must be one that may be null."""
    for table in metadata.tables.values():
        present = {column["name"] for column in inspect(connection).get_columns(table.name)}
        for column in table.columns:
            if column.name not in present:
                definition = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def open_books(connection: Connection) -> None:
    """Makes the tables of a new ledger."""
    metadata.create_all(connection)
    connection.execute(insert(account).values(id=1, spent=0, reserved=0))


class Database(ABC):
    """One connection that threads take in turn.

    `add`, `change` and `numbers` are for the statements that every attempt makes, which must be constants.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._turn = engine, threading.RLock()
        self._connection = engine.connect()

    @abstractmethod
    def transaction(self) -> AbstractContextManager[Connection]:
        """One at a time in all processes. A commit survives a kill, but may not survive a power cut."""

    @abstractmethod
    def claim(self, name: str) -> bool:
        """Takes a name, until it is released or this process ends. False if another has it."""

    @abstractmethod
    def release(self, name: str) -> None: ...

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._turn:
            yield self._connection

    def make_durable(self, call_id: int) -> None:  # noqa: B027
        """Returns once the committed reservation of a paid call would survive a power cut."""

    def add(self, statement: Insert, values: Values) -> int:
        """Within a transaction, inserts a row and returns its key."""
        key = self._connection.execute(statement, values).inserted_primary_key
        assert key
        return int(key[0])

    def change(self, statement: Update, values: Values) -> int:
        """Within a transaction, updates rows and returns how many."""
        return self._connection.execute(statement, values).rowcount

    def numbers(self, query: Select[*tuple[Any, ...]], values: Values) -> Sequence[Any] | None:
        """The first row of a query whose columns are all integers."""
        with self._connected() as connection:
            return connection.execute(query, values).first()

    def upgrade(self) -> None:
        with self.transaction() as connection:
            metadata.create_all(connection)
            _add_new_columns(connection)

    def read(self, query: Select[*tuple[Any, ...]], **values: object) -> list[RowMapping]:
        with self._connected() as connection:
            return list(connection.execute(query, values).mappings())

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
