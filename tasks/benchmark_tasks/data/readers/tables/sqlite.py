"""The tables of a SQLite file, with the keys that it declares."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables.json_rows import cell_text
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.stored import chosen, whole
from benchmark_tasks.data.readers.tables.table import Table, distinct_labels, looks_grouped, refuse_oversize
from benchmark_tasks.data.sql.names import quoted
from benchmark_tasks.data.sql.schema import ForeignKey
from benchmark_tasks.data.text import codec

BINARY = "(binary)"

# The tables in which full-text search and R-trees keep their indexes.
_SHADOW = re.compile(r"(.+)_(?:data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid)")


# A stray byte in a large database is damage that no setting mends. More are a sign of another encoding.
_MOST_DAMAGED = 0.001  # cells for each row


class _Damaged(str):
    """Text in which a byte that could not be read is U+FFFD."""


def _text(encoding: str, stored: bytes) -> str:
    """SQLite's text is UTF-8, but it keeps unchecked whatever a program gave it."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        text = stored.decode(encoding, "replace")
        return _Damaged(text) if "\ufffd" in text else text


def _told_of_damage(table: Table, places: Sequence[str]) -> Table:
    if not places:
        return table
    problem = f"{table.where}: these cells are not UTF-8 text: {some(places, 3)}."
    if len(places) > _MOST_DAMAGED * len(table.rows):
        raise CtxbenchError(
            f"{problem} Correct them, or set the suite's `encoding` to theirs, such as `encoding: cp1252`."
        )
    return table.warned(f"{problem} A byte that cannot be read is shown as \ufffd.")


@contextmanager
def _opened(path: Path, settings: TableSettings) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = partial(_text, codec(settings.encoding))
            yield database
    except sqlite3.Error as error:
        raise CtxbenchError(f"{path} cannot be read as SQLite ({error}). Give a whole copy of it.") from None


def _listed(database: sqlite3.Connection) -> tuple[list[str], list[str]]:
    """The plain tables, and then the views and virtual tables."""
    listed = database.execute(
        "SELECT name, type, sql LIKE 'CREATE VIRTUAL%' FROM sqlite_master "
        "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    ).fetchall()
    virtual = {name for name, _, is_virtual in listed if is_virtual}
    others = [name for name, type, _ in listed if type == "view" or name in virtual]
    own = (name for name, *_ in listed if not ((part := _SHADOW.fullmatch(name)) and part[1] in virtual))
    return [name for name in own if name not in others], others


def _size(database: sqlite3.Connection, name: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()[0])


def _foreign_keys(database: sqlite3.Connection, name: str) -> Iterator[ForeignKey]:
    """One that names no columns of its table has no `references`, and means the primary key."""
    parts = database.execute(
        "SELECT id, `table`, `from`, `to` FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq", (name,)
    )
    for (_, table), group in groupby(parts.fetchall(), lambda part: part[:2]):
        columns, references = zip(*(part[2:] for part in group), strict=True)
        yield ForeignKey(columns=columns, table=table, references=(*filter(None, references),), declared=True)


def _table(database: sqlite3.Connection, path: Path, name: str) -> Table:
    where = f"{path}, table {name}"
    declared = database.execute("SELECT name, type, pk FROM pragma_table_xinfo(?)", (name,)).fetchall()
    cursor = database.execute(f"SELECT * FROM {quoted(name)}")
    names = [each[0] for each in cursor.description]
    labels = dict(zip(names, distinct_labels(names), strict=True))
    flags = {labels.get(column, "") for column, type, _ in declared if type.upper().startswith("BOOL")}
    rows, texts, damaged = list[dict[str, str]](), set(), []

    def cell(column: str, value: object) -> str:
        if isinstance(value, _Damaged):
            damaged.append(f"{column} in row {len(rows) + 1}")
        if looks_grouped(value):
            texts.add(str(value))
        if isinstance(value, bytes):
            return BINARY
        return cell_text(bool(value) if column in flags and value in (0, 1) else whole(value), where)

    for values in cursor:
        rows.append({key: cell(key, value) for key, value in zip(labels.values(), values, strict=True)})
        refuse_oversize(len(rows), len(names), where)
    table = Table(
        where,
        name,
        tuple(labels.values()),
        rows,
        [f"row {number}" for number in range(1, len(rows) + 1)],
        texts=texts,
        name=name,
        headings={label: heading for heading, label in labels.items()},
        booleans={each for each in flags if all(row.get(each) in ("true", "false", "") for row in rows)},
        primary_key=tuple(labels[column] for column, _, at in sorted(declared, key=lambda d: d[2]) if at),
        foreign_keys=tuple(_foreign_keys(database, name)),
        from_database=True,
    )
    return _told_of_damage(table, damaged)


def table_of_sqlite(path: Path, settings: TableSettings) -> Table:
    with _opened(path, settings) as database:
        tables, views = _listed(database)
        name, title, notes = chosen(path, "table", tables, partial(_size, database), settings.rows, views)
        table = _table(database, path, name)
    return replace(table, title=title, provenance=notes).warned(table.provenance.get("warning", ""))


def tables_of_sqlite(path: Path, settings: TableSettings) -> tuple[list[Table], list[str]]:
    """Every table, and a warning of what is left out."""
    with _opened(path, settings) as database:
        names, views = _listed(database)
        refuse_oversize(sum(_size(database, name) for name in names), 0, str(path))
        left_out = (
            f"{path}: left out its views and virtual tables: {some(views)}. `table.rows` reads one alone."
        )
        tables = [_table(database, path, name) for name in names]
    if len(tables) == 1:
        tables = [replace(tables[0], title=f"{path.stem} {names[0]}")]
    return tables, [left_out] * bool(views)
