"""Each kind of record as a table of columns, with its cells indexed by their words."""

import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmark_assets.strategies.storage import RecordFile, lines_of
from benchmark_assets.strategies.tables.columns import MOST_FIELDS, number_in
from benchmark_assets.strategies.tables.rules.table import replaced_at, seconds, time_in
from benchmark_assets.strategies.tables.wording import tokens
from benchmark_assets.strategies.text.dates import ISO_DAY
from benchmark_assets.strategies.text.words import singular
from benchmark_tasks.data.record import FOOTER, UNDATED, Record, Store
from benchmark_tasks.data.sql.tables import schema_of
from benchmark_tasks.data.values import MISSING

NAME, ID, UPDATED = "name", "id", "updated"
_NEARLY_ALL = 0.8
_MEASURE = re.compile(
    r"([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,14}|0)(?:\.\d+)?)(\.|\s*[^\W\d_]+\.?)?(?:\s+\(.*\))?"
)

Cell = tuple[str, str, bool]  # as typed, its value, and whether it has two readings


def key_of(said: list[str]) -> str:
    return " ".join(map(singular, said))


def _cells(record: Record) -> Iterator[tuple[str, Cell]]:
    key = record.id.partition(":")[2] or record.id
    if record.name != f"{record.kind} {key}":
        yield NAME, (record.name, record.name, False)
    yield ID, (key, key, False)
    if record.updated != UNDATED:
        yield UPDATED, (record.updated, record.updated, False)
    for label, cell in record.fields.items():
        readings = record.ambiguous.get(label, "")
        yield label, (cell, readings.partition(" or ")[0] or record.value(label), bool(readings))
    for label, ids in record.refs.items():
        yield f"{label}_id", (keys := ", ".join(key.partition(":")[2] for key in ids), keys, False)
    for label, cell in record.typed.items():
        if label not in record.fields:  # a part of the name
            yield label, (cell, cell, False)


def _measures(values: list[str]) -> list[float | None]:
    """Each value's number. One with a unit or a remark, such as `12 km (7 mi)`, counts if units agree."""
    numbers = [None if re.match(r"0\d", value) else number_in(value) for value in values]
    found = {at: _MEASURE.fullmatch(values[at]) for at, number in enumerate(numbers) if number is None}
    units = {singular(match[2].strip(" .")) for match in found.values() if match and match[2]}
    if len(units) <= 1 or units <= {"st", "nd", "rd", "th"}:
        for at, match in found.items():
            numbers[at] = float(match[1].replace(",", "")) if match else None
    return numbers


def _described(cells: list[Cell], codes: np.ndarray) -> tuple[dict[str, object], np.ndarray]:
    """What is stored of a column's distinct cells, and their numbers or times."""
    values = ["" if value.casefold() in MISSING else value for _, value, _ in cells]
    uses = np.bincount(codes, minlength=len(cells))
    least = max(1, _NEARLY_ALL * uses[np.array(list(map(bool, values)))].sum())
    sort, numbers = "date", np.array([time_in(each) if ISO_DAY.match(each) else np.nan for each in values])
    if uses[~np.isnan(numbers)].sum() < least:
        sort, numbers = "number", np.array(_measures(values), float)
    if uses[~np.isnan(numbers)].sum() < least:
        sort = "text"
    about: dict[str, object] = {
        "sort": sort,
        "texts": [text for text, _, _ in cells],
        "keys": [text if text.isdecimal() else key_of(tokens(text)) for text, _, _ in cells],
        "blank": [at for at, value in enumerate(values) if not value],
        "unclear": [at for at, cell in enumerate(cells) if cell[2]],
    }
    return about, numbers


class _Gathered:
    """One kind's records as they are read. Code 0 of each column stands for no cell."""

    def __init__(self) -> None:
        self.rows = array("d")  # the offset, place, time and thing of each
        self.names: dict[str, int] = {}
        self.distinct: dict[str, dict[Cell, int]] = defaultdict(lambda: {("", "", False): 0})
        self.codes: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self.numbered = True  # the IDs only count the rows

    def add(self, start: int, record: Record) -> None:
        at, thing = len(self.rows) // 4, self.names.setdefault(record.name, len(self.names))
        self.rows.extend((start, record.row, time_in(record.updated) if record.dated else -np.inf, thing))
        self.numbered &= record.id == f"{record.kind}:{at + 1}"
        for label, cell in dict(_cells(record)).items():
            if label in self.codes or len(self.codes) < MOST_FIELDS:
                codes, distinct = self.codes[label], self.distinct[label]
                codes.extend([*[0] * (at - len(codes)), distinct.setdefault(cell, len(distinct))])


def write_frames(store: Store, folder: Path) -> None:
    kinds: dict[str, _Gathered] = defaultdict(_Gathered)
    for start, line in lines_of(store):
        if (record := Record.from_json(line)).kind != FOOTER and not record.shown:
            kinds[record.kind].add(start, record)
    tables = {table.kind: table.columns for table in schema_of(store).tables}
    for number, (kind, gathered) in enumerate(kinds.items()):
        starts, places, times, things = np.array(gathered.rows).reshape(-1, 4).T
        arrays = [starts.astype(np.int64), places, times, replaced_at(things, times)]
        columns = {}
        for label, held in gathered.codes.items():
            codes = np.pad(np.array(held, np.int32), (0, len(starts) - len(held)))
            columns[label], numbers = _described(list(gathered.distinct.pop(label)), codes)
            own = [each.heading for each in tables.get(kind, ()) if each.part == label]
            columns[label]["heading"] = own[0] if len(own) == 1 else label
            arrays += [codes, numbers]
        np.savez(folder / f"frame{number}.npz", *arrays)
        about = {"columns": columns, "numbered": gathered.numbered}
        (folder / f"frame{number}.json").write_text(json.dumps(about))
    (folder / "kinds.json").write_text(json.dumps(list(kinds)))


class Column:
    """Each row's cell as a code into `texts`. `values` has each row's number or time, or NaN."""

    def __init__(self, label: str, about: dict[str, Any], codes: np.ndarray, numbers: np.ndarray) -> None:
        self.label, self.codes = label, codes
        self.values: np.ndarray = numbers[codes]
        self.sort: str = about["sort"]
        self.headings = list({label, about["heading"]} - {NAME})
        self.texts: list[str] = about["texts"]
        self.keys: list[str] = about["keys"]
        self.unclear, self.blank = self.among(about["unclear"]), self.among(about["blank"])

    def among(self, codes: list[int]) -> np.ndarray:
        chosen = np.zeros(len(self.texts), bool)
        chosen[codes] = True
        return np.take(chosen, self.codes)

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    @cached_property
    def by_key(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for code, key in enumerate(self.keys):
            found.setdefault(key, []).append(code)
        return found

    def holding(self, key: str) -> list[int]:
        """The codes of the cells that hold these words in a row."""
        spaced = f" {key} "
        return [code for code, own in enumerate(self.keys) if key in own and spaced in f" {own} "]

    def by(self, unit: str) -> "Column":
        """A column of dates as their years or months."""
        known = ~np.isnan(self.values)
        times = self.values[known].astype("int64").astype("datetime64[s]")
        units, places = np.unique(times.astype(f"datetime64[{unit[0].upper()}]"), return_inverse=True)
        codes, texts = np.zeros(len(known), np.int32), ["", *map(str, units)]
        codes[known] = places + 1
        about = {"sort": "text", "heading": unit, "texts": texts, "keys": texts, "blank": [0], "unclear": []}
        return Column(unit, about, codes, np.full(len(texts), np.nan))

    @cached_property
    def is_years(self) -> bool:
        known = self.values[~np.isnan(self.values)]
        plain = self.sort == "number" and all(text[:4].isdecimal() for text in self.texts[1:4] if text[3:])
        return plain and bool(((known >= 1500) & (known <= 2100) & (known % 1 == 0)).all())

    @property
    def is_time(self) -> bool:
        return self.sort == "date" or self.is_years

    @cached_property
    def is_lists(self) -> bool:
        """Whether its cells are lists in brackets, and so no single values."""
        return Counter(text[:1] + text[-1:] for text in self.texts[1:50])["[]"] * 2 > len(self.texts[1:50])


class Frame:
    """The records of one kind. `title` is the column that tells a reader which row is meant."""

    def __init__(self, kind: str, stem: Path, file: RecordFile) -> None:
        about = json.loads(stem.with_suffix(".json").read_text())
        self.kind, self._file = kind, file
        self.numbered: bool = about["numbered"]
        with np.load(stem.with_suffix(".npz")) as stored:
            arrays = [stored[f"arr_{n}"] for n in range(len(stored))]
        self._starts, self.places, self._since, self._until, *rest = arrays
        parts = zip(about["columns"].items(), rest[::2], rest[1::2], strict=True)
        self.columns = {label: Column(label, each, codes, numbers) for (label, each), codes, numbers in parts}
        self.has_versions = bool(np.isfinite(self._until).any())
        self.title = self._without_copy(NAME)
        self._without_copy(UPDATED)

    def _without_copy(self, label: str) -> Column | None:
        """Drops a column that only repeats a field, and gives the one that stays."""
        if (own := self.columns.get(label)) is None:
            return None
        for other in self.columns.values():
            if other is not own and other.label not in (ID, NAME) and _is_copy(own, other):
                del self.columns[label]
                return other
        return own

    def of_sort(self, sort: str) -> list[Column]:
        return [column for column in self.columns.values() if column.sort == sort]

    def current(self, now: datetime) -> np.ndarray:
        """The rows that hold at that time. Where no row has versions, a date is one more cell."""
        if not self.has_versions:
            return np.ones(len(self.places), bool)
        held: np.ndarray = ~(self._since > seconds(now)) & (self._until > seconds(now))
        return held

    def record(self, row: int) -> Record:
        return self._file.at(self._starts[row])


def _is_copy(own: Column, other: Column) -> bool:
    if own.sort == other.sort == "date":
        return np.array_equal(own.values // 86_400, other.values // 86_400, equal_nan=True)
    return all(own.text(row) == other.text(row) for row in np.flatnonzero(own.codes)[:200])


def read_frames(store: Store, folder: Path) -> list[Frame]:
    kinds, file = json.loads((folder / "kinds.json").read_text()), RecordFile(store)
    return [Frame(kind, folder / f"frame{number}", file) for number, kind in enumerate(kinds)]
