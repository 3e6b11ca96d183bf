"""Readers turn the files that a user brings into records, or into a table that a source makes records of."""

import os
from pathlib import Path
from typing import Protocol

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table


class Format(Protocol):
    expects: str

    def accepts(self, path: Path) -> bool: ...

    def read(self, path: Path, settings: TableSettings) -> Capture | Table: ...


# The first that accepts a path reads it. GTFS is last, since it takes any folder or zip.
FORMATS = Catalog[type[Format]](
    "format",
    {
        "table": "benchmark_tasks.data.readers.table_file:TableFile",
        "news": "benchmark_tasks.data.readers.news:News",
        "versions": "benchmark_tasks.data.readers.versions:Versions",
        "gtfs": "benchmark_tasks.data.readers.gtfs:Gtfs",
    },
)


def _is_empty(folder: Path) -> bool:
    """Hidden files, such as a file manager leaves, do not count."""
    errors: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        if any(not name.startswith(".") for name in names) or any(
            Path(root, n).is_symlink() for n in folders
        ):
            return False
    return not errors


def obtain(data: Path, settings: TableSettings) -> Capture | Table:
    """Reads a path in the first format that accepts it. The formats after that one are not loaded."""
    if data.is_dir() and _is_empty(data):
        raise CtxbenchError(f"The folder {data} is empty. Put your data in it, or give another path.")
    expected = []
    for name in FORMATS.paths:
        format = FORMATS.load(name)()
        if data.exists() and format.accepts(data):
            return format.read(data, settings)
        expected.append(format.expects)
    problem = "is not data that ctxbench reads" if data.exists() else "does not exist"
    raise CtxbenchError(f"{data} {problem}. Give the path of {' or '.join(expected)}.")
