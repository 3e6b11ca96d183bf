"""`ctxbench query`: DuckDB SQL over a home's results."""

import sys

import duckdb

from benchmark_assets.cli.terminal import say, short, show
from benchmark_assets.home.folder import Home
from benchmark_assets.report.table import Table
from benchmark_assets.results.spreadsheet import write_query
from benchmark_assets.results.views import VIEWS, results_of
from benchmark_tasks.data.errors import CtxbenchError

MOST_ROWS = 200


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return "NULL" if value is None else str(value)


def query(home: Home, sql: str, csv: bool) -> None:
    if not home.exists():
        raise CtxbenchError(f"There are no results in {short(home.path)}. Use `ctxbench run`, or set --home.")
    if not sql.strip():
        raise CtxbenchError(f'The query is empty. Try "from attempts". The views are {", ".join(VIEWS)}.')
    say(f"Results in {short(home.path)}.")
    with results_of(home) as connection:
        try:
            if csv:
                write_query(sys.stdout, connection, sql)
                return
            header = [column[0] for column in connection.execute(sql).description]
            found = connection.fetchmany(MOST_ROWS + 1)
        except duckdb.Error as error:
            raise CtxbenchError(
                f'{error}\nThe views are {", ".join(VIEWS)}. "describe attempts" lists a view\'s columns.'
            ) from None
    show(Table("", header, [list(map(_text, row)) for row in found[:MOST_ROWS]], len(header)))
    if len(found) > MOST_ROWS:
        say(f"These are the first {MOST_ROWS} rows. --csv gives them all.")
