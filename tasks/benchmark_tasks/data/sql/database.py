"""Runs a query on a copy of the records in memory. It can only read, within limits."""

import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import psutil

from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.sql.names import folded, quoted, renamed, with_quoted_names
from benchmark_tasks.data.sql.relations import Relation
from benchmark_tasks.data.sql.sandbox import Refusal, Value, guarded

MAX_SECONDS = 20
MAX_ROWS = 10_000
MAX_MEGABYTES = 512
MAX_VALUE_BYTES = 1_000_000
MAX_QUERY_CHARACTERS = 20_000

_SECONDS_BETWEEN_MEMORY_CHECKS = 0.02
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


class Database:
    """A table goes by its kind or the plural of that. A lone one also goes by `data` and by `titles`.

    It is loaded when a query first names it, and `rowid` counts its rows from 1. Close it after use.
    """

    def __init__(self, relations: Sequence[Relation], titles: Iterable[str] = ()) -> None:
        self.relations = relations
        self._titles = [*titles, "data"] if len(relations) == 1 else []
        self._tables = {folded(title): relations[0] for title in self._titles}
        for each in relations:
            spellings = (f"{each.kind}s", f"{each.kind}es", f"{each.kind[:-1]}ies", each.kind)
            self._tables.update(dict.fromkeys(map(folded, spellings), each))
        named = [
            *(pair for each in relations for pair in each.synonyms.items()),
            *((column, column) for each in relations for column in each.columns),
        ]
        self._columns = {folded(name): column for name, column in named} | dict(named)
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
            f"The table {each.kind}{also} has the columns {some(each.columns, 60)}."
            for each in self.relations
        )

    def _column(self, name: str) -> str | None:
        return self._columns.get(name) or self._columns.get(folded(name))

    def _load(self, name: str, relation: Relation) -> None:
        columns = ", ".join(f"{quoted(column)} {relation.affinity(column)}" for column in relation.columns)
        rows = ([cell or None for cell in row] for row in zip(*relation.columns.values(), strict=True))
        self._connection.execute("begin")
        self._connection.execute(f"create table {quoted(name)} ({columns})")
        marks = ", ".join("?" * len(relation.columns))
        self._connection.executemany(f"insert into {quoted(name)} values ({marks})", rows)
        self._connection.execute("commit")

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
                return self._read(sql)
            except Refusal as refusal:
                problem = str(refusal)
            if problem in tried or not (unknown := _UNKNOWN.fullmatch(problem)):
                raise QueryError(problem)
            tried.add(problem)
            what, name = unknown[1], unknown[2].removeprefix("main.")
            if what == "table" and (relation := self._tables.get(folded(name))):
                self._load(name, relation)
            elif what == "column" and (column := self._column(name := name.rpartition(".")[2])):
                sql = renamed(sql, name, column)
            else:
                meant = nearest(name, self._columns.values(), cutoff=0.7) if what == "column" else None
                raise QueryError(problem + f" (did you mean {meant}?)" * bool(meant))
