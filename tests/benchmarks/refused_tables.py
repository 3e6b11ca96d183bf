"""How many of people's questions are on a table that is refused, and whether any row or cell is lost.

    python tests/benchmarks/refused_tables.py FOLDER...

Each folder has a `questions.jsonl`, whose lines name a table under `data`. Every table is read with no
settings. Each row that Python's csv module finds in a CSV file must be a record with the same cells, apart
from runs of white space, or else a header. Every table of an SQLite file is read, and its rows counted.

On 1,679 tables of WikiTableQuestions, 1,345 of WikiSQL, 6 of DataBench and 12 databases of Spider, with
95,110 rows, none was refused and no row was lost or changed. They were not held out.
"""

import csv
import json
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.labels import one_line
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.tables.records import to_records
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.record import Record


def read(path: Path, rows: str | None = None) -> Capture:
    table = obtain(path, settings := TableSettings(rows=rows))
    assert isinstance(table, Table)
    return to_records(table, settings)


def holds(record: Record, cells: list[str]) -> bool:
    """Whether each cell is a field, or else is in the record's ID, name, date or references."""
    rest = Counter(filter(None, cells))
    rest.subtract(record.fields.values())
    own = [record.id, record.name, record.updated, *(key for keys in record.refs.values() for key in keys)]
    if min(rest.values()) < 0:
        return False
    return all(cell in " ".join(own) for cell in +rest)


def faults_of_csv(path: Path) -> Counter[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [cells for row in csv.reader(file) if any(cells := list(map(one_line, row)))]
    found = read(path)
    warning = found.provenance.get("warning", "")
    records = sorted(found.records, key=lambda record: record.row, reverse=True)
    counts = Counter({"rows": len(rows) - 1, "warned": bool(warning), "no header": "no header" in warning})
    headers: list[list[str]] = []
    for cells in rows:
        if records and holds(records[-1], cells):
            records.pop()
        elif not headers or (len(records) == len(found.records) and "Joined" in warning):
            counts["further header rows"] += bool(headers)
            headers.append(list(map(str.casefold, cells)))
        elif list(map(str.casefold, cells)) in headers:
            counts["repeated headers"] += 1
        else:
            counts["rows lost or changed"] += 1
            print(f"{path}: {cells}"[:200], file=sys.stderr)
    counts["rows lost or changed"] += len(records)
    return counts


def faults_of_sqlite(path: Path) -> Counter[str]:
    counts = Counter[str]()
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if not name.startswith("sqlite_"):
                [size] = database.execute(f'SELECT count(*) FROM "{name}"').fetchone()
                counts["rows"] += size
                counts["rows lost or changed"] += abs(size - len(read(path, name).records))
    return counts


def main(folders: list[str]) -> None:
    for folder in map(Path, folders):
        lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        asked = Counter(json.loads(line)["data"] for line in lines)
        counts, refused = Counter[str](), 0
        for name, questions in asked.items():
            try:
                counts.update((faults_of_csv if name.endswith(".csv") else faults_of_sqlite)(folder / name))
            except CtxbenchError as error:
                refused += questions
                print(error, file=sys.stderr)
        print(
            f"{folder.name}: {refused:,} of {asked.total():,} questions ({refused / asked.total():.1%}) are "
            f"on a refused table. Files: {len(asked):,}; "
            + "; ".join(f"{what}: {count:,}" for what, count in sorted(counts.items()))
        )


if __name__ == "__main__":
    main(sys.argv[1:])
