"""The store as SQLite tables, one for each kind of record."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from benchmark_assets.strategies.storage import RecordFile, lines_of
from benchmark_assets.strategies.tables.columns import MOST_FIELDS, number_in, sorts, written
from benchmark_assets.strategies.text.fitting import clip
from benchmark_tasks.data.record import FOOTER, Record, Store

_EXAMPLE_TOKENS = 16


def _identifiers(names: Iterable[str], database: sqlite3.Connection) -> dict[str, str]:
    """Gives each name a SQL identifier that needs no quotes, which a small model would leave out."""
    found: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"\W+", "_", name.lower()).strip("_")[:48]
        plain = plain if re.match(r"(?!sqlite_)[^\W\d]", plain) else f"_{plain}"
        try:
            usable = database.execute(f"SELECT {plain} FROM (SELECT 7 AS {plain})").fetchone() == (7,)
        except sqlite3.Error:
            usable = False
        plain += "" if usable else "_"
        while plain in found.values():
            plain += "_"
        found[name] = plain
    return found


def _own(record: Record) -> dict[str, str]:
    if record.kind == "reading" and record.shown:
        return {"date" if record.id == record.updated else "time": record.id}
    if record.shown:
        return {"id": record.id, "name": record.name, "text": record.shown}
    return {"id": record.id, "name": record.name} | ({"updated": record.updated} if record.dated else {})


def _literal(value: str | float | None) -> str:
    if isinstance(value, str):
        return repr(clip(value, _EXAMPLE_TOKENS))
    return "NULL" if value is None else written(value)


class _Table:
    def __init__(self, name: str, records: Iterable[Record], database: sqlite3.Connection) -> None:
        self.name = name
        own: dict[str, None] = {}
        refs: dict[str, None] = {}
        doubts: dict[str, str] = {}

        def noted(record: Record) -> Record:
            doubts.update({key: record.doubt(key) for key in record.ambiguous if key not in doubts})
            own.update(dict.fromkeys(_own(record)))
            refs.update(dict.fromkeys(record.refs))
            return record

        self._sorts = {
            key: "text" if key in doubts else sort for key, sort in sorts(map(noted, records)).items()
        }
        self._as_typed = doubts.keys()
        self._own, self._refs = list(own), list(refs)[:MOST_FIELDS]
        # Leading spaces keep apart a field and a column of ours that have one name.
        labels = [*own, *(f" {key}" for key in self._sorts), *(f"  {label}" for label in self._refs)]
        types = ["TEXT"] * len(own) + ["REAL" if s == "number" else "TEXT" for s in self._sorts.values()]
        types += ["TEXT"] * len(self._refs)
        names = _identifiers(labels, database)
        self._columns = dict(zip(names.values(), types, strict=True))
        self.doubts = {names[f" {key}"]: doubt for key, doubt in doubts.items() if key in self._sorts}
        declared = ", ".join(f"{column} {sort} COLLATE NOCASE" for column, sort in self._columns.items())
        database.execute(f"CREATE TABLE {name} ({declared})")
        self.insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(types))})"

    def row(self, record: Record) -> list[str | float | None]:
        own = _own(record)
        cells = {
            key: record.fields[key] if key in self._as_typed else record.value(key) for key in record.fields
        }
        return [
            *map(own.get, self._own),
            *(
                number_in(cells.get(key, "")) if sort == "number" else cells.get(key) or None
                for key, sort in self._sorts.items()
            ),
            *(", ".join(record.refs.get(label, ())) or None for label in self._refs),
        ]

    def described(self, database: sqlite3.Connection) -> str:
        columns = ", ".join(f"{column} {sort}" for column, sort in self._columns.items())
        count = database.execute(f"SELECT count(*) FROM {self.name}").fetchone()[0]
        first = database.execute(f"SELECT * FROM {self.name} LIMIT 1").fetchone()
        example = ", ".join(map(_literal, first))
        span = ""
        for when in {"date", "time"}.intersection(self._own):
            [latest] = database.execute(f"SELECT max({when}) FROM {self.name}").fetchone()
            span = f", up to '{latest}'"
        return f"{self.name}({columns}): {count} rows{span}. The first is ({example})."


def write(store: Store, file: Path) -> tuple[list[str], dict[str, str]]:
    """Writes the tables. Gives a line on each, and by column the readings of a cell that has two."""
    places: dict[str, list[int]] = defaultdict(list)
    for start, line in lines_of(store):
        places[Record.from_json(line).kind].append(start)
    places.pop(FOOTER, None)
    read = RecordFile(store).at
    with closing(sqlite3.connect(file)) as database, database:
        described, doubts = [], dict[str, str]()
        for kind, name in _identifiers(places, database).items():
            table = _Table(name, map(read, places[kind]), database)
            database.executemany(table.insert, map(table.row, map(read, places[kind])))
            described.append(table.described(database))
            doubts |= table.doubts
        return described, doubts
