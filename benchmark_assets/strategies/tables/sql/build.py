"""Writes tables as a SQLite file for queries, with an index of their cells beside it."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from benchmark_assets.strategies.tables.columns import Sort
from benchmark_assets.strategies.tables.sql.cells import NUMBER, amount_in, day_in, keys
from benchmark_assets.strategies.tables.sql.schema import TWIN, Column, Link, Schema, Table
from benchmark_assets.strategies.text.words import folded, split_camel_case
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.sql.schema import TableSchema
from benchmark_tasks.data.sql.tables import rows_of, schema_of

DATA, CELLS, SCHEMA = "data.sqlite", "cells.sqlite", "schema.json"

_MOST_COLUMNS = 500
_MOST_NUMBERS = 2000  # A column with more distinct numbers or dates is not indexed, but asked for by name.
_PROFILED = 2000
_INDEXED_CHARACTERS = 400
_MOSTLY = 0.6
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?!\d)")


def _identifiers(names: Sequence[str], database: sqlite3.Connection) -> list[str]:
    """Gives each name a SQL identifier that needs no quotes, which a small model would leave out."""
    found: list[str] = []
    for name in names:
        spelt = folded(split_camel_case(name)).replace("#", " number ").replace("%", " percent ")
        plain = re.sub(r"[\W_]+", "_", spelt).strip("_")[:48].rstrip("_") or "unnamed"
        plain = plain if re.match(r"(?!sqlite_|rowid$)[^\W\d]", plain) else f"_{plain}"
        try:
            usable = database.execute(f"SELECT {plain} FROM (SELECT 7 AS {plain})").fetchone() == (7,)
        except sqlite3.Error:
            usable = False
        plain += "" if usable else "_"
        while plain in found:
            plain += "_"
        found.append(plain)
    return found


def _staged(table: str) -> str:
    return f'temp."staged {table}"'


def _stage(tables: dict[str, TableSchema], records: Iterable[Record], database: sqlite3.Connection) -> None:
    """Writes the rows with two texts for each column: `c0` is a cell as typed, and `v0` its value."""
    kinds = {}
    for name, table in tables.items():
        # As text, so that a truth value keeps its word.
        columns = [each.model_copy(update={"type": "TEXT"}) for each in table.columns[:_MOST_COLUMNS]]
        pairs = ", ".join(f"c{at}, v{at}" for at in range(len(columns)))
        database.execute(f"CREATE TABLE {_staged(name)} ({pairs})")
        readers = [read for c in columns for read in (c.shown if c.respelt else c.value, c.value)]
        kinds[table.kind] = f"INSERT INTO {_staged(name)} VALUES ({', '.join('?' * len(readers))})", readers
    for kind, run in groupby(records, lambda record: record.kind):
        insert, readers = kinds[kind]
        database.executemany(insert, ([read(record) for read in readers] for record in run))


def _sort(values: Sequence[str]) -> Sort:
    """What most of a column's cells hold. A cell with no letter or digit, such as a dash, does not count."""
    said = [value for value in values if any(map(str.isalnum, value))]
    digits = [value for value in said if any(map(str.isdigit, value))]
    least = max(1, _MOSTLY * len(said))
    if len(digits) < least:
        return "text"
    if sum(not NUMBER.fullmatch(value) and day_in(value) is not None for value in digits) >= least:
        return "date"
    return "number" if sum(amount_in(value) is not None for value in digits) >= least else "text"


def _column(table: str, name: str, heading: str, at: int, doubt: str, database: sqlite3.Connection) -> Column:
    """Profiles a staged column, and leaves its cells in `distinct_cells`."""
    database.execute("DROP TABLE IF EXISTS temp.distinct_cells")
    database.execute(
        f"CREATE TEMP TABLE distinct_cells AS SELECT c{at} AS cell, count(*) AS n, min(rowid) AS first,"
        f" coalesce(nullif(v{at}, ''), c{at}) AS value FROM {_staged(table)} WHERE c{at} != '' GROUP BY 1"
    )
    some = database.execute(
        f"SELECT cell, value, n FROM distinct_cells ORDER BY first LIMIT {_PROFILED}"
    ).fetchall()
    distinct, filled = database.execute("SELECT count(*), total(n) FROM distinct_cells").fetchone()
    sort = _sort([value for _, value, n in some for _ in range(min(n, 3))])
    cells = (cell for (cell,) in database.execute("SELECT cell FROM distinct_cells").fetchall())
    bare = NUMBER.fullmatch if sort == "number" else lambda cell: day_in(cell) == cell
    twinned = sort != "text" and (bool(doubt) or not all(map(bare, cells)))
    years = sort == "number" and sum(bool(_YEAR.match(cell)) for cell, _, _ in some) > 0.8 * len(some)
    samples = tuple(cell[:200] for cell, _, _ in some[:2])
    return Column(table, name, heading, sort, twinned, samples, distinct, int(filled), years, doubt)


def _entries(column: Column, database: sqlite3.Connection) -> Iterator[tuple[str, str, str, str]]:
    if column.sort != "text" and column.distinct > _MOST_NUMBERS:
        return
    for cell, value in database.execute("SELECT cell, value FROM distinct_cells"):
        day = day_in(value) if column.sort == "date" else None
        for text in {cell[:_INDEXED_CHARACTERS], day or ""} - {""}:
            yield " ".join(keys(text)), column.table, column.name, cell


def _table(name: str, given: TableSchema, database: sqlite3.Connection, index: sqlite3.Connection) -> Table:
    sources = given.columns[:_MOST_COLUMNS]
    identifiers = _identifiers([each.heading for each in sources], database)
    columns, declared, read = [], [], []
    for at, (source, identifier) in enumerate(zip(sources, identifiers, strict=True)):
        column = _column(name, identifier, source.heading, at, source.doubt, database)
        names_rows = given.named_by == (source.heading,)
        is_id = len(given.named_by) == 1 and not names_rows and given.primary_key == (source.heading,)
        column = replace(column, names_rows=names_rows, is_id=is_id)
        index.executemany("INSERT INTO cells VALUES (?, ?, ?, ?)", _entries(column, database))
        columns.append(column)
        declared.append(f"{identifier} {'NUMERIC' if column.is_numeric else 'TEXT COLLATE NOCASE'}")
        read.append(f"nullif(c{at}, '')")
        if column.twinned:
            declared.append(f"{identifier}{TWIN} {'NUMERIC' if column.sort == 'number' else 'TEXT'}")
            read.append(f"{column.sort}_in(coalesce(nullif(v{at}, ''), c{at}))")
    database.execute(f"CREATE TABLE main.{name} ({', '.join(declared)})")
    copy = f"INSERT INTO main.{name} SELECT {', '.join(read)} FROM {_staged(name)} ORDER BY rowid"
    rows = database.execute(copy).rowcount
    database.execute(f"DROP TABLE {_staged(name)}")
    return Table(name, tuple(columns), rows)


def _links(given: dict[str, TableSchema], tables: dict[str, Table]) -> tuple[Link, ...]:
    """The foreign keys of one column, under the names that queries use."""
    named = {(given[name].name, c.heading): c for name, table in tables.items() for c in table.columns}
    ends = dict.fromkeys(
        (named.get((table.name, key.columns[0])), named.get((key.table, key.references[0])))
        for table in given.values()
        for key in table.foreign_keys
        if len(key.columns) == 1
    )
    return tuple(Link(one.table, one.name, other.table, other.name) for one, other in ends if one and other)


def write(store: Store, folder: Path) -> None:
    """Writes a store's tables, the index of their cells, and their schema."""
    source = schema_of(store)
    with (
        closing(sqlite3.connect(folder / DATA)) as database,
        closing(sqlite3.connect(folder / CELLS)) as index,
    ):
        for each in (database, index):
            each.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        database.create_function("number_in", 1, amount_in, deterministic=True)
        database.create_function("date_in", 1, day_in, deterministic=True)
        index.execute("CREATE TABLE cells (phrase TEXT, tab TEXT, col TEXT, cell TEXT)")
        titles = [each.name if re.search(r"[^\W\d_]{2}", each.name) else "data" for each in source.tables]
        given = dict(zip(_identifiers(titles, database), source.tables, strict=True))
        _stage(given, rows_of(store, source), database)
        tables = {name: _table(name, each, database, index) for name, each in given.items()}
        links = _links(given, tables)
        for table, column in {end for link in links for end in link.ends}:
            database.execute(f'CREATE INDEX "{table}.{column}" ON {table} ({column})')
        database.commit()
        index.executescript(
            """CREATE INDEX by_phrase ON cells (phrase);
            CREATE VIRTUAL TABLE words USING fts5(phrase, content = cells, columnsize = 0);
            INSERT INTO words (words) VALUES ('rebuild');
            CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);"""
        )
    latest = max((record.updated for record in store.records() if record.dated), default="")
    (folder / SCHEMA).write_text(json.dumps(asdict(Schema(tables, links, latest, source.versioned))))
