"""Has a model write a query, and hands over its result."""

from dataclasses import replace
from pathlib import Path

from benchmark_assets.strategies.assisted import Assisted, SelectorModel
from benchmark_assets.strategies.prompting import asked, prompt, room_beside
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_assets.strategies.tables.sql import build
from benchmark_assets.strategies.tables.sql.database import Database
from benchmark_assets.strategies.tables.sql.describe import described
from benchmark_assets.strategies.tables.sql.english import is_yes_or_no
from benchmark_assets.strategies.tables.sql.linking import Linked
from benchmark_assets.strategies.tables.sql.mending import Ambiguous, query_in
from benchmark_assets.strategies.tables.sql.result import Result
from benchmark_assets.strategies.text.fitting import clip
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.replies import spoken
from benchmark_tasks.data.sql.sandbox import Refusal
from benchmark_tasks.data.values import TRUTH

_MOST_SCHEMA_TOKENS = 600
_RETRY_TOKENS = 200
_CAUSE_TOKENS = 50


def _as_truth(result: Result) -> Result:
    """Reads a result as yes or no, if it is a truth, a count, or the rows that a condition found."""
    cells = [cell for row in result.rows for cell in row]
    lone = str(cells[0]).lower() if len(cells) == 1 else ""
    if lone in TRUTH:
        return replace(result, truth=TRUTH[lone])
    figure = result.columns[0].lower().startswith(("avg(", "sum(", "min(", "max("))
    return replace(result, truth=True) if cells and not figure and " WHERE " in result.sql else result


def written_by(
    model: SelectorModel, database: Database, query: Query, linked: Linked, retry: bool = True
) -> Result | str:
    """The result of the model's query, or why it gave none. A query that fails goes back to it once."""
    question = asked(query, model.room // 4)
    room = room_beside(prompt("sql", tables="", question=question), model.room)
    spare = min(_RETRY_TOKENS, room // 2)
    tables = described(linked, database.schema, min(room - spare, _MOST_SCHEMA_TOKENS))
    messages = [{"role": "user", "content": prompt("sql", tables=tables, question=question)}]
    failure = ""
    for _ in range(1 + retry):
        reply = spoken(model.send(Request(tuple(messages))).text)
        try:
            result = database.run(reply, linked, query.asked_at)
        except Ambiguous:
            raise
        except Refusal as error:
            failure = f"failed: {clip(str(error), _CAUSE_TOKENS)}"
            messages += [
                {"role": "assistant", "content": clip(query_in(reply), spare // 2) or "SELECT"},
                {"role": "user", "content": prompt("sql_failed", error=clip(str(error), spare // 8))},
            ]
        else:
            result = _as_truth(result) if is_yes_or_no(linked.words) else result
            return "empty" if result.is_empty else result
    return failure


def not_worked_out(error: Ambiguous, query: Query) -> Context:
    return Context(clip(f"Not worked out: {error}", query.token_limit), derived=True)


def handed_over(result: Result, database: Database, query: Query) -> Context:
    """The result as a context. The tables hold only the latest rows, which answer nothing about the past."""
    schema = database.schema
    if schema.versioned and query.asked_at and query.asked_at < schema.latest:
        dated = replace(result, sql=f"this query on the rows of {schema.latest}: {result.sql}")
        return replace(dated.within(query.token_limit), answer=None)
    return result.within(query.token_limit)


class Sql(Assisted):
    """The selector writes one read-only query. The context is the query and its result."""

    query_settings = ("retry",)

    def __init__(self, retry: bool = True) -> None:
        self._retry = retry

    def prepare(self, store: Store, folder: Path) -> None:
        build.write(store, folder)

    def open(self, store: Store, folder: Path) -> None:
        self._database = Database(folder)

    def select(self, query: Query) -> Context:
        if not (self._database.schema.tables and query.question.strip()) or query.token_limit <= 0:
            return Context("", examined=0)
        try:
            linked = self._database.link(query.question)
            result = written_by(self.model, self._database, query, linked, self._retry)
        except Ambiguous as error:
            return not_worked_out(error, query)
        if isinstance(result, str):
            return Context(
                clip("No query gave a result. The data may still hold the answer.", query.token_limit),
                derived=True,
                route=result,
            )
        return handed_over(result, self._database, query)
