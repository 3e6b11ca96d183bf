"""Compares the tables that a store gives back with the SQLite files that it was read from.

Usage: python tests/benchmarks/several_tables.py FILE...

It also saves each file's tables as CSV, and counts the declared keys that are inferred from those.

On Chinook and Spider's four tuning databases, which are not held out, none of 67,551 cells differed. From
CSV, 24 of the 25 declared keys were inferred, and no other.
"""

import csv
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_tasks.data.sources.records import RecordsSource
from benchmark_tasks.data.sql.names import quoted
from benchmark_tasks.data.sql.schema import Schema, schema_in
from benchmark_tasks.data.sql.tables import load, schema_of
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.records.suite import RecordsSuite


def keys(schema: Schema, declared: bool) -> set[tuple[object, ...]]:
    return {
        (table.name, key.columns, key.table)
        for table in schema.tables
        for key in table.foreign_keys
        if key.declared == declared
    }


def same(given: object, made: object) -> bool:
    """A number may have been stored as text."""
    texts = [" ".join(str("" if each is None else each).split()) for each in (given, made)]
    try:
        return texts[0] == texts[1] or float(texts[0]) == float(texts[1])
    except ValueError:
        return False


def compared(file: Path, scratch: Path) -> Counter[str]:
    suite, folder = RecordsSuite(kind="records", data=file), SuiteFolder(scratch / "home")
    folder.capture(suite)
    folder.promote(suite)
    manifest = folder.build(suite, seed=0)
    store, tasks = folder.store(manifest.stores[0]), folder.tasks(manifest)
    schema, counts = schema_of(store), Counter(files=1, tasks=len(tasks))
    counts["tasks that do not hold"] = len(suite.verify(store, tasks))
    (scratch / "csv").mkdir()
    original = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
    with closing(original), closing(sqlite3.connect(":memory:")) as copy:
        for table in schema.tables:
            load(copy, table, (each for each in store.records() if each.kind == table.kind))
            given, made = (each.execute(f"select * from {quoted(table.name)}") for each in (original, copy))
            headings, rows = [each[0] for each in given.description], given.fetchall()
            for pair in zip(rows, made, strict=True):
                for heading, *cells in zip(headings, *pair, strict=True):
                    counts["cells"] += 1
                    if not same(*cells):
                        counts[f"cells changed in {file.stem}, {table.name}.{heading}"] += 1
            with (scratch / "csv" / f"{table.name}.csv").open("w", newline="") as saved:
                csv.writer(saved).writerows([headings, *rows])
    as_csv = RecordsSource(kind="records", data=scratch / "csv").capture()
    declared, inferred = keys(schema, True), keys(schema_in(as_csv.provenance), False)
    counts["declared keys"], counts["of those, inferred"] = len(declared), len(declared & inferred)
    for key in inferred - declared:
        counts[f"inferred and not declared in {file.stem}: {key}"] += 1
    return counts


if __name__ == "__main__":
    total = Counter[str]()
    for name in sys.argv[1:]:
        with TemporaryDirectory() as scratch:
            total.update(compared(Path(name).resolve(), Path(scratch)))
    for what, count in total.items():
        print(f"{count:>9,} {what}")
