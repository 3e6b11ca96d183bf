"""A GTFS feed. Each route and each served stop becomes a record that lists the other.

An on-demand trip (GTFS-Flex) serves every stop of its location group. A zone lists no stops. The records'
date is the earliest `feed_start_date`, else the calendar's `start_date`, else its `date`.
"""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from math import isfinite
from pathlib import Path, PurePosixPath
from typing import IO

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.dates import parse_date
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.record import UNDATED, Record
from benchmark_tasks.data.rows import HEADER_WITHIN, column_name, read_rows
from benchmark_tasks.data.text import ENCODING, explained, refuse_above

MAX_MEGABYTES = 4096
MAX_LINE = 100_000
REQUIRED = ("routes.txt", "stops.txt", "trips.txt", "stop_times.txt")
DATED_BY = (
    ("feed_info.txt", "feed_start_date"),
    ("calendar.txt", "start_date"),
    ("calendar_dates.txt", "date"),
)

Row = dict[str, str]


def _cure_for(missing: list[str], names: list[PurePosixPath]) -> str:
    """A spreadsheet saves `stops.txt` as `stops.csv` or `stops.txt.csv`."""
    for name in names:
        if (meant := name.name.lower().partition(".")[0] + ".txt") in missing:
            return f"If {name} is that table as CSV, rename it to {meant}"
    return "Get the whole feed"


class _Feed:
    """A feed's files by lower-case name, whether in a folder, a zip, or a folder inside either."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path = path
        self.archive = None if path.is_dir() else stack.enter_context(zipfile.ZipFile(path))
        if self.archive:
            names = [PurePosixPath(name) for name in self.archive.namelist()]
        else:
            names = [
                PurePosixPath(file.relative_to(path)) for deep in ("*", "*/*") for file in path.glob(deep)
            ]
        folders = sorted({name.parent for name in names if name.name.lower() in REQUIRED})
        if len(folders) > 1 and folders[0].parts:
            raise CtxbenchError(f"{path} holds several feeds: {some(map(str, folders))}. Give one of them.")
        if not folders and (zips := sorted(str(name) for name in names if name.suffix.lower() == ".zip")):
            raise CtxbenchError(f"{path} holds no feed, but it holds {some(zips)}. Give one such file.")
        self.files = {name.name.lower(): str(name) for name in names if name.parent in folders[:1]}
        if missing := [name for name in REQUIRED if name not in self.files]:
            cure = _cure_for(missing, names)
            raise CtxbenchError(f"{path} is not a whole GTFS feed: it has no {some(missing)}. {cure}.")

    def where(self, name: str) -> Path:
        return self.path / self.files[name]

    def _open(self, name: str) -> IO[bytes]:
        member, where = self.files[name], self.where(name)
        size = self.archive.getinfo(member).file_size if self.archive else where.stat().st_size
        refuse_above(size, MAX_MEGABYTES, where)
        return self.archive.open(member) if self.archive else where.open("rb")

    def _lines(self, name: str) -> Iterator[str]:
        with explained(self.where(name)), io.TextIOWrapper(self._open(name), encoding=ENCODING) as text:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE or "\0" in line:
                    raise CtxbenchError(f"{self.where(name)} is not a table. Save it again as UTF-8 CSV.")
                yield line

    def rows(self, name: str, *required: str, filled: Sequence[str] = ()) -> Iterator[tuple[int, Row]]:
        """Each row with its line. The columns in `filled` must have a value in every row."""
        for line, row in read_rows(self._lines(name), required, self.where(name)):
            if filled and not all(row[column] for column in filled):
                problem = f"{' or '.join(filled)} is empty. Fill it in, or remove the row"
                raise self.refusal(name, line, problem)
            yield line, row

    def has_column(self, name: str, column: str) -> bool:
        return column in column_name("".join(islice(self._lines(name), HEADER_WITHIN)))

    def optional(self, name: str, column: str) -> Iterator[tuple[int, str]]:
        """The filled cells of a column that a feed need not have."""
        if name in self.files and self.has_column(name, column):
            yield from ((line, row[column]) for line, row in self.rows(name, column) if row[column])

    def refusal(self, name: str, line: int, problem: object) -> CtxbenchError:
        return CtxbenchError(f"{self.where(name)}, line {line}: {problem}.")


def _feed_date(feed: _Feed) -> tuple[str, str]:
    for name, column in DATED_BY:
        days = []
        for line, text in feed.optional(name, column):
            try:
                days.append(parse_date(text))
            except ValueError as error:
                raise feed.refusal(name, line, error) from None
        if days:
            return min(days).isoformat(), f"{column} in {name}"
    return UNDATED, "nothing: the feed gives no date"


def _groups(feed: _Feed) -> dict[str, list[str]]:
    """The stops of each location group, at any of which an on-demand trip calls (GTFS-Flex)."""
    groups: dict[str, list[str]] = defaultdict(list)
    if (name := "location_group_stops.txt") in feed.files:
        columns = ("location_group_id", "stop_id")
        for _, row in feed.rows(name, *columns, filled=columns):
            groups[row["location_group_id"]].append(row["stop_id"])
    return groups


def _served(feed: _Feed) -> tuple[set[tuple[str, str]], set[str]]:
    """Each route with each of its stops, and the routes that serve a place which lists no stops."""
    route_of: dict[str, str] = {}
    for line, row in feed.rows("trips.txt", "route_id", "trip_id", filled=("trip_id", "route_id")):
        if route_of.setdefault(row["trip_id"], row["route_id"]) != row["route_id"]:
            raise feed.refusal("trips.txt", line, f"trip {row['trip_id']!r} is on two routes. Remove one")
    pairs, zoned, groups = set[tuple[str, str]](), set(), _groups(feed)
    by_stop = feed.has_column("stop_times.txt", "stop_id") or not feed.has_column(
        "stop_times.txt", "location_"
    )
    for line, row in feed.rows("stop_times.txt", "trip_id", *["stop_id"] * by_stop):
        if row["trip_id"] not in route_of:
            problem = f"trip {row['trip_id']!r} is not in trips.txt. Add it there, or remove the row"
            raise feed.refusal("stop_times.txt", line, problem)
        route = f"route:{route_of[row['trip_id']]}"
        if stop := row.get("stop_id"):
            pairs.add((route, f"stop:{stop}"))
        elif stops := groups.get(row.get("location_group_id", "")):
            pairs.update((route, f"stop:{stop}") for stop in stops)
        elif row.get("location_id") or row.get("location_group_id"):
            zoned.add(route)
        else:
            raise feed.refusal("stop_times.txt", line, "stop_id is empty. Fill it in, or remove the row")
    return pairs, zoned


def _degrees(row: Row, column: str) -> str:
    with suppress(ValueError):
        if isfinite(degrees := float(row[column].replace(",", ".").replace("−", "-"))):
            return f"{degrees:.5f}"
    raise ValueError(f"{column} is {row[column]!r}. Give it in degrees, such as 40.5036")


def _name(*options: str) -> str:
    for option in options:
        if option:
            return " ".join(option.split())
    raise ValueError("the row has no name. Fill it in, or remove the row")


def _route(row: Row, updated: str, listed: tuple[str, ...]) -> Record:
    short = " ".join(row.get("route_short_name", "").split())
    name = _name(row.get("route_long_name", ""), short)
    fields = {"short_name": short} if short and short != name else {}
    return Record(f"route:{row['route_id']}", "route", name, updated, fields, {"stops": listed})


def _stop(row: Row, updated: str, listed: tuple[str, ...]) -> Record:
    fields = {"lat": _degrees(row, "stop_lat"), "lon": _degrees(row, "stop_lon")}
    return Record(
        f"stop:{row['stop_id']}", "stop", _name(row["stop_name"]), updated, fields, {"routes": listed}
    )


def _capture(feed: _Feed) -> Capture:
    updated, dated_by = _feed_date(feed)
    lists: dict[str, list[str]] = defaultdict(list)
    served, zoned = _served(feed)
    for route, stop in sorted(served):
        lists[route].append(stop)
        lists[stop].append(route)
    records, unserved = [], 0
    for kind, make, columns in (
        ("route", _route, ()),
        ("stop", _stop, ("stop_name", "stop_lat", "stop_lon")),
    ):
        seen: dict[str, int] = {}
        file, column = f"{kind}s.txt", f"{kind}_id"
        for line, row in feed.rows(file, column, *columns, filled=[column]):
            listed = tuple(lists.get(f"{kind}:{row[column]}", ()))
            if kind == "stop" and not listed:
                unserved += 1
                continue
            if (first := seen.setdefault(row[column], line)) != line:
                problem = f"{column} {row[column]!r} is also that of line {first}"
                raise feed.refusal(file, line, f"{problem}. Correct it, or remove the row")
            try:
                records.append(make(row, updated, listed))
            except ValueError as error:
                raise feed.refusal(file, line, error) from None
    publisher = some(_name(name) for _, name in feed.optional("agency.txt", "agency_name"))
    provenance = {"format": "GTFS", "publisher": publisher or "not given", "dated_by": dated_by}
    if unserved:
        provenance["left_out"] = f"{unserved:,} in stops.txt that no trip serves"
    warnings = []
    if updated == UNDATED:
        warnings.append("The feed gives no date, so its records are undated. Check calendar.txt.")
    if zoned:
        warnings.append(
            f"These routes serve a zone, or a group with no stops in location_group_stops.txt, "
            f"which their records do not show: {some(sorted(zoned))}."
        )
    return Capture(records, provenance).warned(warnings)


class Gtfs:
    expects = "a GTFS feed (a folder or a .zip)"

    def accepts(self, path: Path) -> bool:
        return path.is_dir() or path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)

    def read(self, path: Path, settings: TableSettings) -> Capture:
        try:
            with explained(path), ExitStack() as stack:
                return _capture(_Feed(path, stack))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise CtxbenchError(f"{path} cannot be unzipped ({error}). Download it again.") from None
