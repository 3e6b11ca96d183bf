"""Sources turn what a user brings into records, or into a table that a suite makes records of."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.catalog import Catalog
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table

if TYPE_CHECKING:
    from benchmark_tasks.data.live import Live


class Source(Protocol):
    expects: str

    def accepts(self, path: Path) -> bool: ...

    def read(self, path: Path, settings: TableSettings) -> Capture | Table: ...


# The first that accepts a path reads it. GTFS is last, since it takes any folder or zip.
SOURCES = Catalog[type[Source]](
    "source",
    {
        "news": "benchmark_tasks.data.readers.news:News",
        "table": "benchmark_tasks.data.readers.table_file:TableFile",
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


def obtain(data: "Path | Live", settings: TableSettings) -> Capture | Table:
    if not isinstance(data, Path):
        return data.fetch()
    if data.is_dir() and _is_empty(data):
        raise CtxbenchError(f"The folder {data} is empty. Put your data in it, or give another path.")
    sources = [SOURCES.load(name)() for name in SOURCES.paths]
    for source in sources:
        if data.exists() and source.accepts(data):
            return source.read(data, settings)
    problem = "is not data that ctxbench reads" if data.exists() else "does not exist"
    raise CtxbenchError(
        f"{data} {problem}. Give the path of {' or '.join(each.expects for each in sources)}."
    )
