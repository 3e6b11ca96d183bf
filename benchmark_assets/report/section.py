"""What a suite kind adds to the report. Its `report.py` makes one with `section`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from benchmark_assets.report.table import Table


@dataclass(frozen=True)
class Section:
    """`breakdowns` stand in for the general ones, and `findings` say how to read them.

    `brief` has the columns that a terminal shows too, by their table's title.
    """

    accuracy: Table
    breakdowns: Sequence[Table]
    findings: Sequence[str] = ()
    brief: Mapping[str, Sequence[str]] = field(default_factory=dict)
