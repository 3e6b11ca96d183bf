"""Writes records to SQLite as the tables that they came from."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from benchmark_tasks.data.files import replacing
from benchmark_tasks.data.history import GONE
from benchmark_tasks.data.record import FOOTER, Record, Store
from benchmark_tasks.data.sql.derived import derived_tables
from benchmark_tasks.data.sql.names import quoted
from benchmark_tasks.data.sql.schema import SCHEMA, Schema, TableSchema, key_of

_BATCH = 2000

Row = list[str | None]


def schema_of(store: Store) -> Schema:
    """The store's tables. A source that has none of its own gets one for each kind of record."""
    with store.path.open("rb") as file:
        schema = Schema.model_validate(json.loads(file.readline() or "{}").get(SCHEMA, {}))
    return completed(schema, store.records())


def completed(schema: Schema, records: Iterable[Record]) -> Schema:
    return schema if schema.tables else schema.model_copy(update={"tables": derived_tables(records)})


def _create(connection: sqlite3.Connection, name: str, columns: Sequence[tuple[str, str]]) -> str:
    """Creates a table of columns with these names and types. Returns the statement that adds a row."""
    declared = ", ".join(f"{quoted(heading)} {type}" for heading, type in columns)
    connection.execute(f"create table {quoted(name)} ({declared})")
    return f"insert into {quoted(name)} values ({', '.join('?' * len(columns))})"


def _values(table: TableSchema, record: Record) -> Row:
    return [column.value(record) or None for column in table.columns]


def load(connection: sqlite3.Connection, table: TableSchema, records: Iterable[Record]) -> None:
    """Creates one table of typed values, with no side tables."""
    insert = _create(connection, table.name, [(each.heading, each.type) for each in table.columns])
    connection.executemany(insert, (_values(table, record) for record in records))


class _Writer:
    """Writes one table and its side tables, a batch of rows at a time."""

    def __init__(
        self, connection: sqlite3.Connection, table: TableSchema, versioned: bool, nocase: bool
    ) -> None:
        self._connection, self._table = connection, table
        self._respelt = [column for column in table.columns if column.respelt]
        self._waiting: dict[str, list[Row]] = defaultdict(list)
        typed = [(each.heading, each.type + " COLLATE NOCASE" * nocase) for each in table.columns]

        def side(name: str, first: str, columns: Sequence[tuple[str, str]]) -> str:
            while any(first == heading.lower() for heading, _ in columns):
                first += "_"
            return _create(connection, name, [(first, "TEXT"), *columns])

        self._rows = _create(connection, table.name, typed)
        self._as_typed = side(table.as_typed, "_record", [(each.heading, "TEXT") for each in self._respelt])
        self._totals = side(table.totals, "_label", [(each.heading, "TEXT") for each in table.columns])
        self._earlier = side(table.earlier, "_updated", typed) if versioned else ""

    def _add(self, insert: str, row: Row) -> None:
        self._waiting[insert].append(row)
        if len(self._waiting[insert]) == _BATCH:
            self._connection.executemany(insert, self._waiting.pop(insert))

    def row(self, record: Record) -> None:
        self._add(self._rows, _values(self._table, record))
        self._add(self._as_typed, [record.id, *(each.shown(record) or None for each in self._respelt)])

    def total(self, record: Record) -> None:
        self._add(self._totals, [record.name, *(record.fields.get(c.label) for c in self._table.columns)])

    def earlier(self, record: Record) -> None:
        self._add(self._earlier, [record.updated, *_values(self._table, record)])

    def finish(self) -> None:
        for insert, rows in self._waiting.items():
            self._connection.executemany(insert, rows)


def _holding(records: Iterable[Record]) -> Callable[[Record], bool]:
    """Tells whether a record is the latest version of its thing."""
    latest: dict[tuple[str, str], str] = {}
    for record in records:
        latest[record.kind, record.name] = max(record.updated, latest.get((record.kind, record.name), ""))
    return lambda record: record.updated == latest[record.kind, record.name] and record.fields != GONE


def _index_keys(connection: sqlite3.Connection, schema: Schema) -> None:
    ends = (
        end
        for table in schema.tables
        for key in table.foreign_keys
        for end in ((table.name, key.columns), (key.table, key.references))
    )
    for number, (name, columns) in enumerate(dict.fromkeys(ends)):
        index = quoted(f"{name} (key {number})")
        connection.execute(f"create index {index} on {quoted(name)} ({', '.join(map(quoted, columns))})")


def write_sqlite(store: Store, file: Path, schema: Schema | None = None, nocase: bool = False) -> Schema:
    """Writes the store's tables to a file, and returns their schema. `rowid` counts each one's rows from 1.

    `schema` is the store's, or a copy of it with other names. With `nocase`, texts are compared whatever
    their letter case. Keys are indexed and not enforced, since real data breaks them.
    """
    schema = schema or schema_of(store)
    holds = _holding(store.records()) if schema.versioned else None
    with replacing(file) as draft, closing(sqlite3.connect(draft)) as connection, connection:
        connection.executescript("pragma journal_mode = off; pragma synchronous = off; begin")
        writers = {each.kind: _Writer(connection, each, schema.versioned, nocase) for each in schema.tables}
        for record in store.records():
            if record.kind == FOOTER:
                # Among several tables, a total's ID is `footer:<kind>-1`.
                kind = key_of(record.id).partition("-")[0]
                writers.get(kind, next(iter(writers.values()))).total(record)
            elif writer := writers.get(record.kind):
                (writer.earlier if holds and not holds(record) else writer.row)(record)
        for writer in writers.values():
            writer.finish()
        _index_keys(connection, schema)
    return schema
