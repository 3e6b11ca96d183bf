"""Runs a query on a copy of the records in memory. It can only read, within limits."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

import psutil

from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.intent import compared_texts
from benchmark_tasks.data.sql.names import folded, renamed, with_quoted_names
from benchmark_tasks.data.sql.relations import Relation
from benchmark_tasks.data.sql.sandbox import Refusal, Value, guarded
from benchmark_tasks.data.sql.schema import Column, Part, TableSchema, type_of
from benchmark_tasks.data.sql.tables import load

MAX_SECONDS = 20
MAX_ROWS = 10_000
MAX_MEGABYTES = 512
MAX_VALUE_BYTES = 1_000_000
MAX_QUERY_CHARACTERS = 20_000

_SECONDS_BETWEEN_MEMORY_CHECKS = 0.02
_IMPLIED: tuple[Part, ...] = ("id", "name", "updated")
_UNKNOWN = re.compile(r"no such (table|column): (.+)", re.S)


class QueryError(CtxbenchError):
    """A query that cannot run, or that passes a limit."""


class _Usage:
    """Watches the time and memory that one query takes."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._memory, self._start = self._process.memory_info().rss, time.thread_time()
        self._checked = time.monotonic()

    def limit_passed(self) -> str:
        if time.monotonic() - self._checked > _SECONDS_BETWEEN_MEMORY_CHECKS:
            self._checked = time.monotonic()
            if time.thread_time() - self._start > MAX_SECONDS:
                return f"it runs for more than {MAX_SECONDS} seconds"
            if self._process.memory_info().rss - self._memory > MAX_MEGABYTES * 2**20:
                return f"it needs more than {MAX_MEGABYTES} MB of memory"
        return ""


def _with_implied_columns(table: TableSchema, records: Sequence[Record]) -> TableSchema:
    """Adds the `id`, `name` and `updated` that a model is shown, where no one column gave them."""
    taken = {folded(name) for each in table.columns for name in (each.heading, each.label)}
    taken |= {each.part for each in table.columns}
    taken |= {part for part, own in (("id", table.primary_key), ("name", table.named_by)) if len(own) == 1}
    implied = [Column(heading=part, label=part, part=part) for part in _IMPLIED if part not in taken]
    typed = [each.model_copy(update={"type": type_of(map(each.value, records))}) for each in implied]
    filled = (each for each in typed if any(map(each.value, records)))
    return table.model_copy(update={"columns": (*table.columns, *filled)})


def _synonyms(table: TableSchema) -> Iterator[tuple[str, str]]:
    """Pairs of a name that a model is shown and the heading that it stands for. Later ones prevail."""
    for part, own in (("id", table.primary_key), ("name", table.named_by)):
        yield from ((part, heading) for heading in own if len(own) == 1)
    yield from ((each.part, each.heading) for each in table.columns if each.part == "updated")


class Database:
    """A table goes by its name, its kind or the plural of that. A lone one also by `data` and by `titles`.

    It is loaded when a query first names it, and `rowid` counts its rows from 1. Close it after use.
    """

    def __init__(self, relations: Sequence[Relation], titles: Iterable[str] = ()) -> None:
        self.relations, self._lone = relations, len(relations) == 1
        self._titles = [*titles, "data"] if self._lone else []
        self._tables = {folded(title): relations[0] for title in self._titles}
        for each in relations:
            spellings = (f"{each.kind}s", f"{each.kind}es", f"{each.kind[:-1]}ies", each.kind)
            self._tables.update(dict.fromkeys(map(folded, spellings), each))
        self._tables |= {folded(each.table.name): each for each in relations}
        self._tables |= {each.table.name.lower(): each for each in relations}
        columns = [column for each in relations for column in each.table.columns]
        named = [
            *(_synonyms(relations[0].table) if self._lone else ()),
            *((column.label, column.heading) for column in columns if self._lone),
            *((column.heading, column.heading) for column in columns),
        ]
        self._columns = {folded(name): heading for name, heading in named}
        self._columns |= {name.lower(): heading for name, heading in named} | dict(named)
        self._names = {each.table.name.lower() for each in relations if not self._lone}
        self._doubts: dict[tuple[str | None, str | None], str] = {}
        self._connection = sqlite3.connect(":memory:", isolation_level=None, cached_statements=0)

    def close(self) -> None:
        self._connection.close()

    @cached_property
    def cells(self) -> frozenset[str]:
        return frozenset(chain(*(cells for each in self.relations for cells in each.columns.values())))

    def schema(self) -> str:
        """The tables and their columns, as a sentence."""
        also = f" (or {', '.join(self._titles)})" if self._titles else ""
        return " ".join(
            f"The table {each.kind if self._lone else each.table.name}{also} has the columns "
            f"{some((column.heading for column in each.table.columns), 60)}."
            for each in self.relations
        )

    def _column(self, name: str) -> str | None:
        if name.lower() in self._names:
            return name
        return next(filter(None, map(self._columns.get, (name, name.lower(), folded(name)))), None)

    def _load(self, name: str, relation: Relation) -> None:
        table = _with_implied_columns(relation.table, relation.records) if self._lone else relation.table
        self._connection.execute("begin")
        load(self._connection, table.model_copy(update={"name": name}), relation.records)
        self._connection.execute("commit")
        self._doubts |= {(name, each.heading): each.doubt for each in table.columns if each.doubt}

    def _require_settled(self, sql: str) -> None:
        """Refuses a query, which has run, if it reads a column whose cells have two readings."""
        read: list[str | None] = []

        def note(_: int, table: str | None, column: str | None, *__: str | None) -> int:
            read.append(self._doubts.get((table, column)))
            return sqlite3.SQLITE_OK

        if self._doubts:
            self._connection.set_authorizer(note)
            with suppress(sqlite3.Error):
                self._connection.execute(f"explain {sql}").close()
            self._connection.set_authorizer(None)
        if doubt := next(filter(None, read), None):
            raise QueryError(doubt.rstrip("."))

    def require_same_case(self, sql: str) -> None:
        """Refuses a query that looks for a text which its column has only in another letter case."""
        compared = list(compared_texts(with_quoted_names(sql, self._column, lambda text: text in self.cells)))
        for name, text in compared:
            heading = self._column(name) or name
            cells = {
                cell
                for each in self.relations
                for column in each.table.columns
                if column.heading.lower() == heading.lower()
                for cell in each.columns[column.label]
                if cell.casefold() == text.casefold()
            }
            if cells and not any((name, cell) in compared for cell in cells):
                raise QueryError(
                    f"the column {heading} has no {text!r}, but it has {min(cells)!r}. Use that letter case"
                )

    def _read(self, sql: str) -> list[tuple[Value, ...]]:
        usage, rows = _Usage(), list[tuple[Value, ...]]()
        with guarded(self._connection, sql, MAX_VALUE_BYTES, usage.limit_passed) as cursor:
            for row in cursor:
                if (cause := usage.limit_passed()) or len(rows) == MAX_ROWS:
                    raise Refusal(cause or f"it gives more than {MAX_ROWS:,} rows")
                rows.append(row)
        return rows

    def run(self, sql: str) -> list[tuple[Value, ...]]:
        """The rows of one SELECT, in SQLite's dialect. Raises `QueryError` with the cause."""
        if len(sql) > MAX_QUERY_CHARACTERS:
            raise QueryError(f"it is longer than {MAX_QUERY_CHARACTERS:,} characters")
        sql = with_quoted_names(sql, self._column, lambda text: text in self.cells)
        tried = set()
        while True:
            try:
                rows = self._read(sql)
                self._require_settled(sql)
                return rows
            except Refusal as refusal:
                problem = str(refusal)
            if problem in tried or not (unknown := _UNKNOWN.fullmatch(problem)):
                raise QueryError(problem)
            tried.add(problem)
            what, name = unknown[1], unknown[2].removeprefix("main.")
            if what == "table" and (
                relation := self._tables.get(name.lower(), self._tables.get(folded(name)))
            ):
                self._load(name, relation)
            elif what == "column" and (column := self._column(name := name.rpartition(".")[2])):
                sql = renamed(sql, name, column)
            else:
                meant = nearest(name, self._columns.values(), cutoff=0.7) if what == "column" else None
                raise QueryError(problem + f" (did you mean {meant}?)" * bool(meant))
