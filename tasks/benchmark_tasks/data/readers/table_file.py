"""A table in a file, whose name says its format."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmark_tasks.data.readers.tables.delimited import table_of_text
from benchmark_tasks.data.readers.tables.json_rows import table_of_json, table_of_json_lines
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.stored import table_of_parquet, table_of_sqlite
from benchmark_tasks.data.readers.tables.table import MAX_MEGABYTES, Table
from benchmark_tasks.data.readers.tables.workbook import table_of_workbook
from benchmark_tasks.data.text import explained, read_text, refuse_above


def _delimited(path: Path, settings: TableSettings) -> Table:
    return table_of_text(read_text(path, MAX_MEGABYTES, settings.encoding), settings, str(path), path.stem)


def _json(path: Path, settings: TableSettings) -> Table:
    text = read_text(path, MAX_MEGABYTES, settings.encoding)
    # Either name is given to either form.
    one_a_line = re.match(r"\s*\{.*\}[ \t]*\n\s*\{", text)
    if one_a_line or (path.suffix.lower() != ".json" and not text.lstrip().startswith("[")):
        return table_of_json_lines(text, str(path), path.stem)
    return table_of_json(text, settings.rows, str(path), path.stem)


READERS: dict[str, Callable[[Path, TableSettings], Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), _delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), table_of_workbook),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".parquet", ".pq"), table_of_parquet),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), table_of_sqlite),
}


class TableFile:
    expects = "a table (.csv, .tsv, .xlsx, .json, .jsonl, .parquet, .sqlite)"

    def accepts(self, path: Path) -> bool:
        return path.is_file() and path.suffix.lower() in READERS

    def read(self, path: Path, settings: TableSettings) -> Table:
        with explained(path):
            refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
            return replace(READERS[path.suffix.lower()](path, settings), ordered=True)
