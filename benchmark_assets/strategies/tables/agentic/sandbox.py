"""Runs one query that a model wrote, in a process of its own.

SQLite's heap limit binds a whole process, and only ending a process stops a query that is slow to compile.
"""

import json
import sqlite3
import sys
from itertools import islice

MOST_ROWS = 50
MOST_STEPS = 200_000_000
_STEPS_A_CHECK = 10_000
_HEAP_BYTES = 128 * 2**20
_VALUE_CHARACTERS = 4_000
_OUTPUT_CHARACTERS = 200_000
_LIMITS = {
    sqlite3.SQLITE_LIMIT_LENGTH: 4 * 2**20,
    sqlite3.SQLITE_LIMIT_SQL_LENGTH: 8_000,
    sqlite3.SQLITE_LIMIT_ATTACHED: 0,
}
_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_FUNCTIONS = """abs avg ceil ceiling coalesce concat concat_ws count cume_dist date datetime dense_rank exp
    first_value floor format glob group_concat ifnull iif instr julianday lag last_value lead length like ln
    log log10 lower ltrim max min mod nth_value ntile nullif percent_rank pow power printf rank replace round
    row_number rtrim sign sqrt strftime string_agg substr substring sum time total trim typeof unixepoch
    upper"""


def _authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    allowed = name in _FUNCTIONS.split() if action == sqlite3.SQLITE_FUNCTION else action in _READING
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return "(binary)"
    return (
        f"{value[:_VALUE_CHARACTERS]} […]" if isinstance(value, str) and value[_VALUE_CHARACTERS:] else value
    )


def _run(uri: str, sql: str, most_steps: int) -> dict[str, object]:
    database = sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True, isolation_level=None)
    database.executescript(f"PRAGMA hard_heap_limit = {_HEAP_BYTES}; PRAGMA temp_store = MEMORY")
    for limit, most in _LIMITS.items():
        database.setlimit(limit, most)
    checks = iter(range(most_steps // _STEPS_A_CHECK))
    database.set_progress_handler(lambda: next(checks, None) is None, _STEPS_A_CHECK)
    database.set_authorizer(_authorize)
    cursor = database.execute(sql)
    if cursor.description is None:
        return {"error": "Give one SELECT statement."}
    rows, size, total = [], 0, 0
    for row in islice(cursor, MOST_ROWS):
        total += 1
        if size < _OUTPUT_CHARACTERS:
            rows.append(plain := list(map(_plain, row)))
            size += len(str(plain))
    total += sum(1 for _ in cursor)
    return {"columns": [column[0] for column in cursor.description], "rows": rows, "total": total}


def main() -> None:
    try:
        result = _run(*json.load(sys.stdin))
    except MemoryError:
        result = {"error": "The query needs too much memory."}
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        result = {"error": "The query takes too many steps." if str(error) == "interrupted" else str(error)}
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
