"""Writes tables as a SQLite file for queries, with an index of their cells beside it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmark_assets.strategies.tables.sql.cells import NUMBER, amount_in, day_in, keys
from benchmark_assets.strategies.tables.sql.schema import TWIN, Column, Link, Schema, Sort, Table
from benchmark_assets.strategies.text.words import folded, split_camel_case
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.names import quoted
from benchmark_tasks.data.sql.schema import TableSchema
from benchmark_tasks.data.sql.tables import schema_of, write_sqlite

DATA, CELLS, SCHEMA = "data.sqlite", "cells.sqlite", "schema.json"

_MOST_COLUMNS = 500
_MOST_NUMBERS = 2000  # A column with more distinct numbers or dates is not indexed, but asked for by name.
_PROFILED = 2000
_INDEXED_CHARACTERS = 400
_MOSTLY = 0.6
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?!\d)")


@dataclass(frozen=True)
class Sheet:
    """A table to write. A row has two texts for each heading: the cell as typed, and its value.

    `doubts` gives by heading the two readings of a cell that has two.
    """

    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[str]]
    doubts: Mapping[str, str] = field(default_factory=dict)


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
    database.execute("DROP TABLE IF EXISTS temp.distinct_cells")
    database.execute(
        f"CREATE TEMP TABLE distinct_cells AS SELECT c{at} AS cell, count(*) AS n, min(rowid) AS first,"
        f" coalesce(nullif(v{at}, ''), c{at}) AS value FROM temp.staged WHERE c{at} != '' GROUP BY 1"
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


def _table(name: str, sheet: Sheet, database: sqlite3.Connection, index: sqlite3.Connection) -> Table:
    headings = sheet.headings[:_MOST_COLUMNS]
    width = 2 * len(headings)
    database.execute(
        f"CREATE TEMP TABLE staged ({', '.join(f'c{at}, v{at}' for at in range(len(headings)))})"
    )
    rows = database.executemany(
        f"INSERT INTO temp.staged VALUES ({', '.join('?' * width)})", (row[:width] for row in sheet.rows)
    ).rowcount
    columns, declared, read = [], [], []
    for at, (heading, identifier) in enumerate(zip(headings, _identifiers(headings, database), strict=True)):
        column = _column(name, identifier, heading, at, sheet.doubts.get(heading, ""), database)
        index.executemany("INSERT INTO cells VALUES (?, ?, ?, ?)", _entries(column, database))
        columns.append(column)
        numeric = column.sort == "number" and not column.twinned
        declared.append(f"{identifier} {'NUMERIC' if numeric else 'TEXT COLLATE NOCASE'}")
        read.append(f"nullif(c{at}, '')")
        if column.twinned:
            declared.append(f"{identifier}{TWIN} {'NUMERIC' if column.sort == 'number' else 'TEXT'}")
            read.append(f"{column.sort}_in(coalesce(nullif(v{at}, ''), c{at}))")
    database.execute(f"CREATE TABLE main.{name} ({', '.join(declared)})")
    database.execute(f"INSERT INTO main.{name} SELECT {', '.join(read)} FROM temp.staged ORDER BY rowid")
    database.execute("DROP TABLE temp.staged")
    return Table(name, tuple(columns), max(rows, 0))


def write_sheets(
    sheets: Sequence[Sheet], links: Iterable[Link], latest: str, versioned: bool, folder: Path
) -> None:
    """`links` name tables and columns as the sheets do."""
    with (
        closing(sqlite3.connect(folder / DATA)) as database,
        closing(sqlite3.connect(folder / CELLS)) as index,
    ):
        for each in (database, index):
            each.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        database.create_function("number_in", 1, amount_in, deterministic=True)
        database.create_function("date_in", 1, day_in, deterministic=True)
        index.execute("CREATE TABLE cells (phrase TEXT, tab TEXT, col TEXT, cell TEXT)")
        titles = [sheet.name if re.search(r"[^\W\d_]{2}", sheet.name) else "data" for sheet in sheets]
        tables = {
            sheet.name: _table(name, sheet, database, index)
            for sheet, name in zip(sheets, _identifiers(titles, database), strict=True)
        }
        named = {
            (title, column.heading): column for title, table in tables.items() for column in table.columns
        }
        ends = [
            (named.get((each.table, each.column)), named.get((each.parent, each.key)))
            for each in dict.fromkeys(links)
        ]
        joins = tuple(
            Link(one.table, one.name, other.table, other.name) for one, other in ends if one and other
        )
        for table, column in {
            end for each in joins for end in ((each.table, each.column), (each.parent, each.key))
        }:
            database.execute(f'CREATE INDEX "{table}.{column}" ON {table} ({column})')
        database.commit()
        index.executescript(
            """CREATE INDEX by_phrase ON cells (phrase);
            CREATE VIRTUAL TABLE words USING fts5(phrase, content = cells, columnsize = 0);
            INSERT INTO words (words) VALUES ('rebuild');
            CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words, row);"""
        )
    schema = Schema({table.name: table for table in tables.values()}, joins, latest, versioned)
    (folder / SCHEMA).write_text(schema.to_json())


def _sheet(table: TableSchema, source: sqlite3.Connection) -> Sheet:
    pairs = (
        f"coalesce({'typed' if column.respelt else 'own'}.{name}, ''), coalesce(own.{name}, '')"
        for column in table.columns[:_MOST_COLUMNS]
        for name in [quoted(column.heading)]
    )
    rows = source.execute(
        f"SELECT {', '.join(pairs)} FROM {quoted(table.name)} AS own"
        f" JOIN {quoted(table.as_typed)} AS typed ON typed.rowid = own.rowid ORDER BY own.rowid"
    )
    doubts = {column.heading: column.doubt for column in table.columns}
    return Sheet(table.name, list(doubts), rows, doubts)


def _as_text(table: TableSchema) -> TableSchema:
    return table.model_copy(
        update={"columns": tuple(c.model_copy(update={"type": "TEXT"}) for c in table.columns)}
    )


def write(store: Store, folder: Path) -> None:
    """Writes a store's tables, the index of their cells, and their schema."""
    given, scratch = schema_of(store), folder / "source.sqlite"
    write_sqlite(store, scratch, given.model_copy(update={"tables": tuple(map(_as_text, given.tables))}))
    links = [
        Link(table.name, key.columns[0], key.table, key.references[0])
        for table in given.tables
        for key in table.foreign_keys
        if len(key.columns) == 1
    ]
    latest = max((record.updated for record in store.records() if record.dated), default="")
    with closing(sqlite3.connect(scratch)) as source:
        sheets = [_sheet(table, source) for table in given.tables if table.columns]
        write_sheets(sheets, links, latest, given.versioned, folder)
    scratch.unlink()
