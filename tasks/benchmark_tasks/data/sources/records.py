"""Records: a table, a feed, or dated versions of one."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from pydantic import Field

from benchmark_tasks.data import snapshot as checks
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.history import History
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.table_file import SEVERAL
from benchmark_tasks.data.readers.tables.records import to_records
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.snapshot import Bounds, Check
from benchmark_tasks.data.sources.table import TableSource


class RecordsSource(TableSource):
    bounds: Bounds = Field(
        default=Bounds(),
        description="The lowest and highest `lat` and `lon` that pass the check. A table is checked only if"
        " you narrow them.",
    )

    def capture(self) -> Capture:
        found = self._obtained()
        return found if isinstance(found, Capture) else to_records(found, self.table)

    def _read_path(self, path: Path, settings: TableSettings) -> Capture | Table:
        if not (path.is_dir() or path.suffix.lower() in SEVERAL.paths):
            return obtain(path, settings)
        from benchmark_tasks.data.readers.several_tables import obtain_whole  # one table needs none of it

        return obtain_whole(path, settings, self._apart())

    def _apart(self) -> list[Path]:
        """The files that are no part of the data, though they may lie in its folder."""
        return []

    def checks(self) -> Mapping[str, Check]:
        return {
            "not_empty": checks.not_empty,
            "unique_ids": checks.unique_ids,
            "references_resolve": checks.references_resolve,
            "coordinates_in_bounds": self._in_bounds,
        }

    def _in_bounds(self, records: Sequence[Record]) -> str | None:
        """A table's `lat` may be a latency, so it is checked only against bounds that were given."""
        placed = self.bounds != Bounds() or is_network(History.of(records))
        return checks.inside(self.bounds)(records) if placed else None

    def in_order(self, records: Sequence[Record]) -> Sequence[Record]:
        """Sorts by row, or else by a hash.

        A table's rows are in its own order. Those of several versions have none.
        """
        places = {record.row for record in records} - {0}
        if len(places) == len(records):
            return sorted(records, key=lambda record: record.row)
        return in_store_order(records, seed=0)


def is_network(history: History) -> bool:
    """Whether every record is there to list records of another kind, as routes and stops are."""
    kinds = {record.id: record.kind for record in history.records}
    return (
        all(
            record.refs
            and not record.row
            and all(kinds.get(key) != record.kind for key in chain(*record.refs.values()))
            for record in history.current
        )
        and len(set(kinds.values())) > 1
    )


def in_store_order(records: Iterable[Record], seed: int) -> list[Record]:
    """Order says nothing about a record, and is the same at every scale."""
    return sorted(
        records, key=lambda record: hashlib.blake2b(f"{seed}:{record.id}".encode(), digest_size=8).digest()
    )
