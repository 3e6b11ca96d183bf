"""Keeps the results that a partition stops holding when the code, the data or the study changes."""

from collections.abc import Iterable
from itertools import chain

from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import AttemptRow, RetrievalRow
from benchmark_assets.results.parquet import Row, read_columns, read_rows, write_rows
from benchmark_tasks.data.files import replacing

_TABLES = {"grades": (AttemptRow, ("attempt_id", "round")), "retrieval": (RetrievalRow, ("retrieval_id",))}


def replace_partition(home: Home, table: str, suite: str, key: str, rows: Iterable[Row]) -> None:
    """What it held and `rows` lack is set aside first, so that a kill in between loses nothing."""
    contract, columns = _TABLES[table]
    file, earlier = home.partition(table, suite, key), home.partition(f"earlier_{table}", suite, key)

    def identity(row: Row) -> tuple[object, ...]:
        return tuple(row[name] for name in columns)

    with replacing(file) as draft:
        write_rows(draft, contract, rows)
        held = set(map(identity, read_columns(file, columns)))
        if held and (leaving := held - set(map(identity, read_columns(draft, columns)))):
            staying = (row for row in read_rows(earlier) if identity(row) not in leaving)
            arriving = (row for row in read_rows(file) if identity(row) in leaving)
            write_rows(earlier, contract, chain(staying, arriving))


def current_attempts(home: Home) -> set[str]:
    """The IDs in the `attempts` view. Opening the views for this would slow every run."""

    def stored(table: str, *columns: str) -> Iterable[Row]:
        files = (home.results / table).glob("*/*.parquet")
        return (row for file in files for row in read_columns(file, columns))

    graded = {row["grade_id"]: row["attempt_id"] for row in stored("grades", "grade_id", "attempt_id")}
    return {graded[row["id"]] for row in stored("planned_answers", "id") if row["id"] in graded}
