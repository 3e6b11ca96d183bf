"""Keeps the results that a partition stops holding when the code, the data or the study changes."""

import shutil
import time
from collections.abc import Iterable
from itertools import chain

from benchmark_assets.home.folder import Home
from benchmark_assets.results.contract import TABLES
from benchmark_assets.results.parquet import Row, read_rows, write_rows
from benchmark_tasks.data.files import replacing

INDEX_DAYS = 30

_IDENTITY = {"grades": ("attempt_id", "round"), "retrieval": ("retrieval_id",)}


def replace_partition(home: Home, table: str, suite: str, key: str, rows: Iterable[Row]) -> None:
    """What it held and `rows` lack is set aside first, so that a kill in between loses nothing."""
    contract, columns = TABLES[table], _IDENTITY[table]
    file, earlier = home.partition(table, suite, key), home.partition(f"earlier_{table}", suite, key)

    def identity(row: Row) -> tuple[object, ...]:
        return tuple(row[name] for name in columns)

    with replacing(file) as draft:
        write_rows(draft, contract, rows)
        held = set(map(identity, read_rows(file, columns)))
        if held and (leaving := held - set(map(identity, read_rows(draft, columns)))):
            staying = (row for row in read_rows(earlier) if identity(row) not in leaving)
            arriving = (row for row in read_rows(file) if identity(row) in leaving)
            write_rows(earlier, contract, chain(staying, arriving))


def _stored(home: Home, table: str, *columns: str) -> Iterable[Row]:
    files = (home.results / table).glob("*/*.parquet")
    return (row for file in files for row in read_rows(file, columns))


def current_attempts(home: Home) -> set[str]:
    """The IDs in the `attempts` view. Opening the views for this would slow every run."""
    graded = {row["grade_id"]: row["attempt_id"] for row in _stored(home, "grades", "grade_id", "attempt_id")}
    return {graded[row["id"]] for row in _stored(home, "planned_answers", "id") if row["id"] in graded}


def drop_stale_indexes(home: Home) -> None:
    """Deletes the indexes that have long gone unopened, unless a graded attempt rests on them."""
    name, oldest = "[0-9a-f]" * 24, time.time() - INDEX_DAYS * 86_400
    costs = (*home.indexes.glob(f"{name}.cost"), *home.indexes.glob(f"*/{name}.cost"))  # touched on opening
    if stale := [file for file in costs if file.stat().st_mtime < oldest]:
        used = {row.get("preparation_id") for row in _stored(home, "grades", "preparation_id")}
        for file in (file for file in stale if f"prepare-{file.stem}" not in used):
            shutil.rmtree(file.with_suffix(""), ignore_errors=True)
            for suffix in (".version", ".lock", ".cost"):
                file.with_suffix(suffix).unlink(missing_ok=True)
