"""Runs one SQL query so that it can only read, within limits.

`guarded` binds a query in this process, which suits a task's own. `run_isolated` adds a process of its own
for a model's: SQLite's heap limit binds a whole process, and only ending one stops a query that is slow to
compile. That process runs this file without site packages, so it imports only the standard library.
"""

import json
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path

MOST_SECONDS = 20.0
MOST_ROWS = 200
QUERY_BYTES = 8_000
MOST_STEPS = 200_000_000

_STEPS_A_CHECK = 1000
_HEAP_BYTES = 128 * 2**20
_VALUE_BYTES = 4 * 2**20
_VALUE_CHARACTERS = 4_000
_OUTPUT_CHARACTERS = 200_000
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION}
_NEVER_CALLED = {"load_extension", "fts3_tokenizer", "random", "randomblob"}
_FOR_MODELS = """abs avg ceil ceiling coalesce concat concat_ws count cume_dist date datetime dense_rank exp
    first_value floor format glob group_concat ifnull iif instr julianday lag last_value lead length like ln
    log log10 lower ltrim max min mod nth_value ntile nullif percent_rank pow power printf rank replace round
    row_number rtrim sign sqrt strftime string_agg substr substring sum time total trim typeof unixepoch
    upper"""

Value = str | int | float | bytes | None
Rows = tuple[list[str], list[list[str | float | None]], int]


class Refusal(Exception):
    """Why a query was not run to its end, as a clause: "it takes too many steps"."""


@contextmanager
def guarded(
    connection: sqlite3.Connection,
    sql: str,
    value_bytes: int,
    limit_passed: Callable[[], str],
    functions: list[str] | None = None,
) -> Iterator[sqlite3.Cursor]:
    """Gives the cursor of one SELECT, which may call only `functions`, if those are given.

    `limit_passed` is asked every thousand steps, and stops the query by naming a cause.
    """
    cause = ""

    def authorize(action: int, _: str | None, name: str | None, *__: str | None) -> int:
        nonlocal cause
        if action not in _READING:
            cause = "it does more than read. Write one SELECT"
        elif action == sqlite3.SQLITE_FUNCTION and name in _NEVER_CALLED:
            cause = f"it calls {name}(), and an answer must follow from the data alone"
        elif action == sqlite3.SQLITE_FUNCTION and functions and name not in functions:
            cause = f"it calls {name}(), which is not allowed"
        return sqlite3.SQLITE_DENY if cause else sqlite3.SQLITE_OK

    def must_stop() -> bool:
        nonlocal cause
        return bool(cause := limit_passed())

    connection.execute("PRAGMA temp_store = MEMORY")
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    longest = connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, value_bytes)
    connection.set_authorizer(authorize)
    connection.set_progress_handler(must_stop, _STEPS_A_CHECK)
    cursor = connection.cursor()
    try:
        if cursor.execute(sql).description is None:
            raise Refusal("it holds no SELECT")
        yield cursor
    except MemoryError:
        raise Refusal("it needs too much memory") from None
    except (sqlite3.Error, ValueError) as error:
        raise Refusal(cause or str(error).rstrip(".")) from None
    finally:
        cursor.close()
        connection.set_authorizer(None)
        connection.set_progress_handler(None, 0)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)


def _shortened(value: Value) -> str | float | None:
    if isinstance(value, str) and value[_VALUE_CHARACTERS:]:
        return f"{value[:_VALUE_CHARACTERS]} […]"
    return "(binary)" if isinstance(value, bytes) else value


def first_rows(connection: sqlite3.Connection, sql: str, most_steps: int = MOST_STEPS) -> Rows:
    """Runs a query with a model's rights. Gives the columns, the first rows, and the number of all."""
    connection.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, QUERY_BYTES)
    checks = repeat("", most_steps // _STEPS_A_CHECK)
    limit_passed = partial(next, checks, "it takes too many steps")
    with guarded(connection, sql, _VALUE_BYTES, limit_passed, _FOR_MODELS.split()) as cursor:
        rows, size, total = [], 0, 0
        for total, row in enumerate(cursor, start=1):
            if total <= MOST_ROWS and size < _OUTPUT_CHARACTERS:
                rows.append(list(map(_shortened, row)))
                size += len(str(rows[-1]))
        return [column[0] for column in cursor.description], rows, total


def _in_this_process(uri: str, sql: str, most_steps: int) -> Rows:
    connection = sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True, isolation_level=None)
    connection.execute(f"PRAGMA hard_heap_limit = {_HEAP_BYTES}")
    return first_rows(connection, sql, most_steps)


def run_isolated(file: Path, sql: str) -> Rows:
    """Runs a model's query on a SQLite file, in a process of its own."""
    try:
        ran = subprocess.run(
            [sys.executable, "-I", "-S", __file__],
            input=json.dumps([file.resolve().as_uri(), sql, MOST_STEPS]),
            capture_output=True,
            text=True,
            timeout=MOST_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise Refusal("it takes too long") from None
    if isinstance(found := json.loads(ran.stdout), str):
        raise Refusal(found)
    columns, rows, total = found
    return columns, rows, total


if __name__ == "__main__":
    try:
        print(json.dumps(_in_this_process(*json.load(sys.stdin))))
    except Refusal as refusal:
        print(json.dumps(str(refusal)))
