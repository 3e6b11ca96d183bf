"""A candidate is what a source gave. It becomes a snapshot only when every check passes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from benchmark_tasks.data.capture import Capture, Stream
from benchmark_tasks.data.errors import some
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.settings import Settings

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]


class Snapshot(BaseModel, frozen=True):
    """A dated, checked copy of a source.

    `sha256` is the hash of the records' file, so the same data has one hash however it was saved.
    `read_with` is a hash of the settings that turned the source into records, if there were any.
    `relative_source` leads from the snapshot's folder to a local source, and holds when both are moved.
    """

    sha256: str
    source: str
    relative_source: str = ""
    read_with: str = ""
    captured_at: str
    counts: Mapping[str, int]
    provenance: Mapping[str, str]

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    @property
    def warnings(self) -> list[str]:
        return [warning] if (warning := self.provenance.get("warning")) else []


class Candidate(Snapshot, frozen=True):
    """A capture that is yet to be checked.

    `failure` says why a live source gave nothing whole. Such a candidate has no records.
    """

    failure: str | None = None


def write_capture(
    capture: Capture, source: str, read_with: str, folder: Path, failure: str | None
) -> Candidate:
    records, counts = capture.records, Counter[str]()

    def lines() -> Iterator[str]:
        for record in records if isinstance(records, Stream) else sorted(records, key=lambda each: each.id):
            counts[record.kind] += 1
            yield record.to_json()

    return Candidate(
        sha256=write_by_content(folder, lines()),
        source=source,
        read_with=read_with,
        captured_at=datetime.now(UTC).isoformat(timespec="seconds"),
        counts=counts,
        provenance=capture.provenance,
        failure=failure,
    )


class Bounds(Settings):
    lat: tuple[Latitude, Latitude] = Field(default=(-90, 90), description="The lowest and highest latitude.")
    lon: tuple[Longitude, Longitude] = Field(
        default=(-180, 180), description="The lowest and highest longitude."
    )

    @model_validator(mode="after")
    def _lowest_first(self) -> Self:
        if self.lat[0] > self.lat[1] or self.lon[0] > self.lon[1]:
            raise ValueError("give each range as [lowest, highest]")
        return self


# A check returns what is wrong and how to mend it, or None.
Check = Callable[[Sequence[Record]], str | None]


def not_empty(records: Sequence[Record]) -> str | None:
    if not records:
        return "The data holds no records, or only nulls. Check that the export is complete."
    if any(record.refs for record in records) and not any(any(each.refs.values()) for each in records):
        return "Every list of references is empty. Check that the export is complete."
    return None


def unique_ids(records: Sequence[Record]) -> str | None:
    twice = [key for key, count in Counter(record.id for record in records).items() if count > 1]
    return f"These IDs are used more than once: {some(twice)}. Keep one row for each." if twice else None


def references_resolve(records: Sequence[Record]) -> str | None:
    listed = {key for record in records for keys in record.refs.values() for key in keys}
    missing = sorted(listed - {record.id for record in records})
    return f"These are referred to but missing: {some(missing)}. Add their rows." if missing else None


def inside(bounds: Bounds) -> Check:
    def check(records: Sequence[Record]) -> str | None:
        outside = [
            f"{record.id} ({axis} {record.fields[axis]})"
            for record in records
            for axis, (low, high) in (("lat", bounds.lat), ("lon", bounds.lon))
            if record.value(axis) and not low <= float(record.value(axis)) <= high
        ]
        return (
            f"These lie outside the bounds: {some(outside)}. Correct them or `bounds`." if outside else None
        )

    return check
