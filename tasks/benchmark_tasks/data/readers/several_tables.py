"""A SQLite file, a workbook or a folder of tables, as one source."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.table_file import SEVERAL, TableFile
from benchmark_tasks.data.readers.tables.linked import linked_records
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.stored import chosen
from benchmark_tasks.data.readers.tables.table import MAX_MEGABYTES, Table, refuse_oversize
from benchmark_tasks.data.readers.versions import entries, holds_feed, holds_versions
from benchmark_tasks.data.text import explained, refuse_above

MAX_TABLES = 500

# These describe one table, so with any of them one table is read.
_OF_ONE_TABLE = ("rows", "header", "kind", "id", "name", "time", "references")


def table_files(folder: Path) -> list[Path]:
    """The tables of a folder that is neither a GTFS feed nor dated versions. A .txt may be anything."""
    if holds_versions(folder) or holds_feed(folder, ("*", "*/*")):
        return []
    return [each for each in entries(folder) if TableFile().accepts(each) and each.suffix.lower() != ".txt"]


def _of_file(path: Path, settings: TableSettings) -> tuple[list[Table], list[str]]:
    """Every table of a file, and warnings."""
    if path.suffix.lower() not in SEVERAL.paths:
        if not path.stat().st_size:
            return [], [f"Left out {path}, which is empty."]
        return [TableFile().read(path, settings)], []
    with explained(path):
        refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
        tables, warnings = SEVERAL.load(path.suffix.lower())(path, settings)
    return [replace(table, ordered=True) for table in tables], warnings


def _of_folder(folder: Path, files: list[Path], settings: TableSettings) -> tuple[list[Table], list[str]]:
    tables, warnings = list[Table](), []
    for file in files:
        own, said = _of_file(file, settings)
        tables += [replace(own[0], name=file.stem, title=file.stem)] if len(own) == 1 else own
        warnings += said
        refuse_oversize(sum(len(table.rows) for table in tables), 0, str(folder))
    if others := some(each.name for each in entries(folder) if each not in files):
        warnings.append(f"{folder}: these are not read as tables: {others}.")
    return tables, warnings


def _one_of(folder: Path, files: list[Path], settings: TableSettings) -> Table:
    named = {file.stem: file for file in files}
    given = next((file.stem for file in files if file.name == settings.rows), settings.rows)
    name, _, notes = chosen(folder, "table", list(named), lambda each: named[each].stat().st_size, given, ())
    table = TableFile().read(named[name], settings.model_copy(update={"rows": None}))
    return replace(table, provenance={**table.provenance, **notes})


def obtain_whole(data: Path, settings: TableSettings, apart: Collection[Path] = ()) -> Capture | Table:
    """Reads a path as `obtain` does, but all its tables, unless the settings describe one.

    The files in `apart` are no part of a folder's data.
    """
    with explained(data):
        files = table_files(data) if data.is_dir() else []
    files = [file for file in files if file.resolve() not in {each.resolve() for each in apart}]
    one = any(getattr(settings, key) is not None for key in _OF_ONE_TABLE)
    if files and one:
        return _one_of(data, files, settings)
    if not files and (one or not data.is_file() or data.suffix.lower() not in SEVERAL.paths):
        return obtain(data, settings)
    tables, warnings = _of_folder(data, files, settings) if files else _of_file(data, settings)
    if len(tables) > MAX_TABLES:
        raise CtxbenchError(f"{data} has more than the limit of {MAX_TABLES} tables. Use a part of it.")
    if len(tables) == 1:
        return tables[0].warned(*warnings)
    if not any(table.rows for table in tables):
        raise CtxbenchError(f"{data} has no table with rows in it. Check that the export is complete.")
    refuse_oversize(sum(len(table.rows) for table in tables), 0, str(data))
    return linked_records(tables, settings, str(data), warnings)
