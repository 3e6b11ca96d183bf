"""A series: a table with one reading for each time."""

from collections.abc import Mapping, Sequence

from pydantic import Field, PositiveInt

from benchmark_tasks.data import snapshot as checks
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.series import NUMBER, to_readings
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.snapshot import Check
from benchmark_tasks.data.sources.table import TableSource


def has_numbers(records: Sequence[Record]) -> str | None:
    values = (each.value(label) for each in records for label in each.fields)
    if records and not any(map(NUMBER.fullmatch, values)) and not any(each.ambiguous for each in records):
        return "No column holds numbers. Check the export, or use `kind: records`."
    return None


class SeriesSource(TableSource):
    last: PositiveInt | None = Field(default=None, description="Keeps only the latest so many readings.")

    def capture(self) -> Capture:
        found = self._obtained()
        if isinstance(found, Capture):
            raise CtxbenchError(f"{self.data} is not a table of readings. Use `kind: records`.")
        return to_readings(found, self.table)

    def checks(self) -> Mapping[str, Check]:
        return {"not_empty": checks.not_empty, "has_numbers": has_numbers}

    def in_order(self, records: Sequence[Record]) -> Sequence[Record]:
        return sorted(records, key=lambda record: record.id)[-(self.last or 0) :]
