"""A table in a file, whose name says its format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import MAX_MEGABYTES, Table
from benchmark_tasks.data.text import explained, refuse_above

_TABLES = "benchmark_tasks.data.readers.tables"
_WORKBOOKS, _DATABASES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".sqlite", ".sqlite3", ".db")
READERS = Catalog[Callable[[Path, TableSettings], Table]](
    "table format",
    {
        **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), f"{_TABLES}.delimited:table_of_delimited"),
        **dict.fromkeys(_WORKBOOKS, f"{_TABLES}.workbook:table_of_workbook"),
        **dict.fromkeys((".json", ".jsonl", ".ndjson"), f"{_TABLES}.json_rows:table_of_json_file"),
        **dict.fromkeys((".parquet", ".pq"), f"{_TABLES}.stored:table_of_parquet"),
        **dict.fromkeys(_DATABASES, f"{_TABLES}.sqlite:table_of_sqlite"),
    },
)
# These give every table of a file, and warnings.
SEVERAL = Catalog[Callable[[Path, TableSettings], tuple[list[Table], list[str]]]](
    "format of several tables",
    {
        **dict.fromkeys(_WORKBOOKS, f"{_TABLES}.workbook:tables_of_workbook"),
        **dict.fromkeys(_DATABASES, f"{_TABLES}.sqlite:tables_of_sqlite"),
    },
)


class TableFile:
    expects = "a table (.csv, .tsv, .xlsx, .json, .jsonl, .parquet, .sqlite)"

    def accepts(self, path: Path) -> bool:
        return path.is_file() and path.suffix.lower() in READERS.paths

    def read(self, path: Path, settings: TableSettings) -> Table:
        with explained(path):
            refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
            table = READERS.load(path.suffix.lower())(path, settings)
        return replace(table, ordered=True, name=table.name or path.stem)
