"""Sources that are fetched, not read from a file."""

from abc import ABC, abstractmethod

from benchmark_tasks.catalog import Catalog
from benchmark_tasks.settings import Settings, StudyPath
from benchmark_tasks.sources.capture import Capture
from benchmark_tasks.tables.table import Table


class Live(Settings, ABC):
    source: str

    @abstractmethod
    def fetch(self) -> Capture | Table: ...


LIVE_SOURCES = Catalog[type[Live]]("live source", {})

Data = StudyPath
