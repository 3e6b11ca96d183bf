from collections.abc import Mapping
from dataclasses import dataclass

from benchmark_tasks.record import Record

# The date of records whose source gives none. The day of capture would make identical data look new.
UNDATED = "2000-01-01"


@dataclass(frozen=True)
class Capture:
    """A `warning` in the provenance is shown to the user."""

    records: list[Record]
    provenance: Mapping[str, str]
