"""A store as a database that questions are linked to and queries are run on."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter

from benchmark_assets.strategies.tables.sql import build
from benchmark_assets.strategies.tables.sql.linking import Linked, Linker
from benchmark_assets.strategies.tables.sql.mending import mended, query_in
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.tables.sql.schema import Schema
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.sql.names import literal
from benchmark_tasks.data.sql.sandbox import Refusal, first_rows, run_isolated

_NOW = re.compile(r"(?<=[(,])\s*'now'|\bcurrent_(?:date|timestamp)\b", re.IGNORECASE)
_SCHEMA = TypeAdapter(Schema)


class Database:
    """Opens the files that `build.write` left in a folder."""

    def __init__(self, folder: Path) -> None:
        self.schema = _SCHEMA.validate_json((folder / build.SCHEMA).read_text())
        self._file = folder / build.DATA
        self._linker = Linker(self.schema, folder / build.CELLS)

    def link(self, question: str) -> Linked:
        return self._linker.link(encodable(question))

    def with_denials(self, question: str) -> str:
        return self._linker.with_denials(encodable(question))

    def run_own(self, sql: str) -> Result:
        """Runs a query that our own rules wrote, in this process. Raises `Refusal`."""
        uri = f"{self._file.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            return Result(sql, *first_rows(connection, sql))

    def run(self, reply: str, linked: Linked, today: str | None = None) -> Result:
        """Mends a model's query and runs it in a process of its own. Raises `Refusal`.

        `now` is the day of asking, so that the rows are the same whenever it runs.
        """
        sql, day = query_in(encodable(reply)), today or self.schema.latest
        if not day and _NOW.search(sql):
            raise Refusal("today's date is not known")
        sql = _NOW.sub(lambda _: literal(day), sql)
        if "\0" in sql:
            raise Refusal("it holds a null character")
        sql = mended(sql, self.schema, self._linker, linked)
        return Result(" ".join(sql.split()), *run_isolated(self._file, sql))
