"""Chooses for each question the cheapest way that is likely to answer it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from benchmark_assets.strategies.assisted import Assisted
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.tables.auto.parser import Parsed, parse
from benchmark_assets.strategies.tables.auto.sentence import HALF_READ
from benchmark_assets.strategies.tables.rules.strategy import Rules
from benchmark_assets.strategies.tables.rules.table import is_series
from benchmark_assets.strategies.tables.sql import build
from benchmark_assets.strategies.tables.sql.database import Database
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.mending import Ambiguous
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.tables.sql.strategy import handed_over, not_worked_out, written_by
from benchmark_assets.strategies.text.fitting import clip, cost
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.sandbox import Refusal

_STEPS = {" HAVING ": "HAVING", " NOT IN ": "NOT|EXCEPT|NULL", "count(": "COUNT|SUM"}


def _is_cruder(written: Result, ruled: Result) -> bool:
    """Whether the model's query lacks a step that the rules found asked for, or gives many rows for one."""
    sql = written.sql.upper()
    lacks = any(step in ruled.sql and not re.search(sign, sql) for step, sign in _STEPS.items())
    return (
        lacks
        or (ruled.truth is not None and written.truth is None)
        or (ruled.total == 1 and written.answer() is None)
    )


class Auto(Assisted):
    """Finds rows, works a figure out by rule, or has the selector write SQL. `Context.route` says which."""

    works_without_a_model: ClassVar[bool] = True

    def prepare(self, store: Store, folder: Path) -> None:
        Rules().prepare(store, folder)
        build.write(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._rules, self._database = Rules(), Database(folder)
        self._rules.open(store, folder)
        self._is_series = is_series(store)

    def _named(self, query: Query) -> Context | None:
        return None if self._is_series else self._rules.lookup.named(query)

    def _rows(self, query: Query) -> Context:
        return (self._rules if self._is_series else self._rules.lookup).select(query)

    def _by_rule(self, linked: Linked) -> tuple[Result, Parsed] | tuple[None, None]:
        """The result of the query that rules write, if it gives any, and how they read the question."""
        database = self._database
        try:
            if not (parsed := parse(linked, database.schema, database.run_own)):
                return None, None
            result = database.run_own(parsed.sql)
        except Refusal:
            return None, None
        for column in database.schema.columns():
            if column.doubt and column.twinned and column.value in parsed.sql:
                raise Ambiguous(column.doubt)
        if result.is_empty:
            return None, None
        return replace(result, truth=result.rows == [[1]] if parsed.is_truth else None), parsed

    def _harmless(self, question: str) -> frozenset[str]:
        """The words that the answer to a question does not turn on."""
        database = self._database
        try:
            parsed = parse(database.link(database.with_denials(question)), database.schema, database.run_own)
        except Refusal:
            return frozenset()
        return parsed.harmless if parsed else frozenset()

    def _after(self, caveat: str, result: Result, query: Query) -> Context:
        """The caveat comes first, so that no budget leaves the result without it."""
        caveat = clip(caveat, query.token_limit // 2)
        if not caveat:
            return handed_over(result, self._database, query)
        rest = replace(query, token_limit=query.token_limit - cost(caveat))
        context = handed_over(result, self._database, rest)
        return replace(context, text=f"{caveat}\n{context.text}".strip())

    def _with_rows(self, result: Result, parsed: Parsed, query: Query) -> Context:
        """The result, and the rows that the question names, for a reader that needs more of them."""
        context = self._after(parsed.caveat(), result, query)
        rows = self._named(replace(query, token_limit=query.token_limit - cost(context.text)))
        if not (rows and rows.record_ids):
            return context
        return replace(context, text=f"{context.text}\n{rows.text}", record_ids=rows.record_ids)

    def _chosen(self, query: Query) -> tuple[str, Context]:
        database, rules = self._database, self._rules
        if database.schema.versioned and (rows := self._named(query)) is not None:
            return "rows", rows
        if figures := rules.worked_out(query, lambda words: words <= self._harmless(query.question)):
            return "rules", figures
        linked = database.link(query.question)
        plain = database.with_denials(query.question)
        read = linked if plain == query.question else database.link(plain)
        result, parsed = (None, None) if self._is_series else self._by_rule(read)
        if result and parsed and parsed.is_likely:
            return "parsed" if parsed.is_sure else "guessed", self._with_rows(result, parsed, query)
        if len(database.schema.tables) == 1 and not result and (rows := self._named(query)) is not None:
            return "rows", rows
        if not hasattr(self, "model"):
            return "rows", self._rows(query)
        usable = result if parsed and HALF_READ not in parsed.doubts else None
        written = written_by(self.model, database, query, linked, not usable)
        if isinstance(written, Result) and not (usable and _is_cruder(written, usable)):
            # The same result as the half-read one suggests that the model passed over the same words.
            unread = parsed.unread if parsed and result and not usable and written.rows == result.rows else ()
            caveat = f"This query may leave out: {', '.join(unread)}." if unread else ""
            return "sql", self._after(caveat, written, query)
        if usable and parsed:
            return "guessed", self._with_rows(usable, parsed, query)
        return "rows", self._rows(query)

    def select(self, query: Query) -> Context:
        if not (self._database.schema.tables and query.question.strip()) or query.token_limit <= 0:
            return Context("", examined=0, route="rows")
        try:
            route, context = self._chosen(query)
        except Ambiguous as error:
            route, context = "sql", not_worked_out(error, query)
        return replace(context, route=route)
