"""A folder of dated copies of one source, merged into its history."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import pairwise
from pathlib import Path

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.history import merge
from benchmark_tasks.data.readers import obtain
from benchmark_tasks.data.readers.tables.records import to_records
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.snapshot import not_empty, unique_ids
from benchmark_tasks.data.sql.schema import SCHEMA, schema_in

MOST_VERSIONS = 1000

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_NOTES = re.compile(r"[.~]|__MACOSX|(?:readme|licen[cs]e|notice|changelog|thumbs|desktop)\b", re.I)


def _day(path: Path) -> str | None:
    with suppress(ValueError):
        if found := _DAY.search(path.name):
            return date(*map(int, found.groups())).isoformat()
    return None


def entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not _NOTES.match(path.name))


def _dated(folder: Path) -> list[tuple[str, Path]]:
    return sorted((day, path) for path in entries(folder) if (day := _day(path)))


def holds_feed(folder: Path, patterns: Sequence[str] = ("*",)) -> bool:
    """Whether a GTFS feed's stops are among the files that the patterns find, in any letter case."""
    return any(file.name.lower() == "stops.txt" for each in patterns for file in folder.glob(each))


def holds_versions(folder: Path) -> bool:
    """Files of one day under different names are the tables of one export."""
    dated = _dated(folder)
    names = {_DAY.sub("", path.stem) for _, path in dated}
    export = len({day for day, _ in dated}) == 1 and len(names) == len(dated)
    return len(dated) > 1 and not export and not holds_feed(folder)


def _capture(path: Path, settings: TableSettings) -> Capture:
    found = obtain(path, settings)
    if not isinstance(found, Capture):
        # A row is called after its file, and has to be called the same in every version.
        title = _DAY.sub("", found.title).strip(" -_.") or path.parent.name
        found = to_records(replace(found, title=title, name=title, ordered=False), settings)
    if problem := not_empty(found.records) or unique_ids(found.records):
        raise CtxbenchError(f"{path}: {problem}")
    return found


class Versions:
    expects = "a folder of dated versions (2025-01-03.zip, 2025-04-06.zip)"

    def accepts(self, path: Path) -> bool:
        return path.is_dir() and len(_dated(path)) > 1 and not holds_feed(path)

    def read(self, path: Path, settings: TableSettings) -> Capture:
        dated = _dated(path)
        if len(dated) > MOST_VERSIONS:
            raise CtxbenchError(f"{path} holds over {MOST_VERSIONS:,} versions. Move the oldest away.")
        if undated := [each.name for each in entries(path) if not _day(each)]:
            raise CtxbenchError(
                f"{path} holds dated versions, but no date is in the name of {some(undated)}. "
                "Add one as YYYY-MM-DD, or move it away."
            )
        for (day, one), (other_day, other) in pairwise(dated):
            if day == other_day:
                raise CtxbenchError(f"{path}: {one.name} and {other.name} are of one day. Keep one of them.")
        provenance: dict[str, str] = {}
        warnings: list[str] = []

        def captures() -> Iterator[tuple[str, Sequence[Record]]]:
            kinds: set[str] = set()
            for day, file in dated:
                found = _capture(file, settings)
                own = {record.kind for record in found.records}
                if kinds and kinds.isdisjoint(own):
                    raise CtxbenchError(
                        f"{file} holds {some(sorted(own))} records, and the version before it "
                        f"{some(sorted(kinds))}. Give the files one name, apart from the date."
                    )
                kinds = own
                provenance.update(found.provenance)
                # One about missing dates no longer holds, as the file's name has given them.
                if (warning := provenance.pop("warning", "")) and " are undated" not in warning:
                    warnings.append(warning)
                yield day, found.records

        records = merge(captures())
        if warnings:
            earlier = f" Earlier versions with warnings: {len(warnings) - 1:,}." * (len(warnings) > 1)
            provenance["warning"] = warnings[-1] + earlier
        span = f"{len(dated)}, from {dated[0][0]} to {dated[-1][0]}"
        schema = schema_in(provenance).model_copy(update={"versioned": True})
        return Capture(records, {**provenance, "versions": span, SCHEMA: schema.to_json()})
