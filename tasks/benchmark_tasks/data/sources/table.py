"""What the sources that may be a table share."""

from pathlib import Path

from pydantic import Field

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.sources.source import Source


class TableSource(Source):
    table: TableSettings = Field(
        default=TableSettings(),
        description="How a table is read. What is left out is worked out from the data.",
    )

    def _obtained(self) -> Capture | Table:
        """Fetches or reads the data, in the source's encoding unless `table` has its own."""
        if not isinstance(self.data, Path):
            return self.data.fetch()
        given = {"encoding": self.encoding} if self.table.encoding == TableSettings().encoding else {}
        return self._read_path(self.data, self.table.model_copy(update=given))

    def _read_path(self, path: Path, settings: TableSettings) -> Capture | Table:
        return obtain(path, settings)
