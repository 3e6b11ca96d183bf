"""Sources turn what a user brings into records."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from benchmark_tasks.catalog import Catalog
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.record import Record


@dataclass(frozen=True)
class Capture:
    """A `warning` in the provenance is shown to the user."""

    records: list[Record]
    provenance: Mapping[str, str]


class Source(Protocol):
    expects: str

    def accepts(self, path: Path) -> bool: ...

    def read(self, path: Path) -> Capture: ...


SOURCES = Catalog[type[Source]]("source", {"gtfs": "benchmark_tasks.sources.gtfs:Gtfs"})


def capture(path: Path) -> Capture:
    sources = [SOURCES.load(name)() for name in SOURCES.paths]
    for source in sources:
        if path.exists() and source.accepts(path):
            return source.read(path)
    problem = "is not data that ctxbench reads" if path.exists() else "does not exist"
    raise CtxbenchError(
        f"{path} {problem}. Give the path of {' or '.join(each.expects for each in sources)}."
    )
