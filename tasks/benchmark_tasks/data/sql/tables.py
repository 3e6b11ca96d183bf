"""Gives records back as the tables that they came from."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from benchmark_tasks.data.history import GONE
from benchmark_tasks.data.record import FOOTER, Record, Store
from benchmark_tasks.data.sql.derived import derived_tables
from benchmark_tasks.data.sql.names import quoted
from benchmark_tasks.data.sql.schema import SCHEMA, Schema, TableSchema


def schema_of(store: Store) -> Schema:
    """The store's tables. A source that has none of its own gets one for each kind of record."""
    with store.path.open("rb") as file:
        schema = Schema.model_validate(json.loads(file.readline() or "{}").get(SCHEMA, {}))
    return completed(schema, store.records())


def completed(schema: Schema, records: Iterable[Record]) -> Schema:
    return schema if schema.tables else schema.model_copy(update={"tables": derived_tables(records)})


def rows_of(store: Store, schema: Schema) -> Iterator[Record]:
    """The records that are rows of the tables: no totals, and only the latest version of each thing."""
    latest: dict[tuple[str, str], str] = {}
    for record in store.records() if schema.versioned else ():
        latest[record.kind, record.name] = max(record.updated, latest.get((record.kind, record.name), ""))
    kinds = {table.kind for table in schema.tables} - {FOOTER}
    for record in store.records():
        is_latest = record.updated == latest.get((record.kind, record.name)) and record.fields != GONE
        if record.kind in kinds and (is_latest or not schema.versioned):
            yield record


def load(connection: sqlite3.Connection, table: TableSchema, records: Iterable[Record]) -> None:
    """Creates one table of typed values."""
    declared = ", ".join(f"{quoted(column.heading)} {column.type}" for column in table.columns)
    connection.execute(f"create table {quoted(table.name)} ({declared})")
    connection.executemany(
        f"insert into {quoted(table.name)} values ({', '.join('?' * len(table.columns))})",
        ([column.value(record) or None for column in table.columns] for record in records),
    )
