"""The store in columns, with its words and values indexed."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmark_assets.strategies.storage import RecordFile, lines_of
from benchmark_assets.strategies.tables.columns import Sort, is_year, number_in, sorts
from benchmark_assets.strategies.text.words import phrase, stem
from benchmark_tasks.data.readers.tables.headings import YEAR
from benchmark_tasks.data.record import FOOTER, Record, Store

LONGEST_PHRASE = 16
NAME, ID, KIND, REF = " name", " id", " kind", " ref"  # no field's label starts with a space
_EPOCH = datetime(1970, 1, 1)


def seconds(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()


def time_at(since_epoch: float) -> datetime:
    return _EPOCH + timedelta(seconds=int(since_epoch))


def _time_in(text: str) -> float:
    try:
        return seconds(datetime.fromisoformat(text).replace(tzinfo=None))
    except ValueError:
        return np.nan


def _replaced_at(things: np.ndarray, times: np.ndarray) -> np.ndarray:
    """When a later version takes each record's place."""
    until = np.full(len(times), np.inf)
    order = np.lexsort((times, things))[::-1]
    for later, place in pairwise(order):
        if things[later] == things[place]:
            until[place] = times[later] if times[later] > times[place] else until[later]
    return until


def write(store: Store, folder: Path) -> None:
    fields = sorts(store.records())
    columns = {key: np.full(store.size, np.nan) for key, sort in fields.items() if sort != "text"}
    times, things, series = array("d"), array("q"), store.size > 0
    names: dict[tuple[str, str], int] = {}
    words: dict[str, list[int]] = defaultdict(list)
    values: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    ambiguous: dict[str, list[int]] = defaultdict(list)
    years, dated = [key for key in columns if fields[key] == "number" and YEAR.fullmatch(key)], False
    for place, record in enumerate(store.records()):
        dated |= record.dated
        years = [key for key in years if is_year(key, year := record.value(key)) or not year.isdecimal()]
        for key in record.ambiguous:
            ambiguous[key].append(place)
        reading = record.kind == "reading" and bool(record.shown)
        series &= reading
        times.append(_time_in(record.id if reading else record.updated))
        cells = {key: record.value(key) for key in record.fields}
        texts = [(key, value) for key, value in cells.items() if key not in columns]
        for key, value in cells.items():
            if key in columns:
                columns[key][place] = _time_in(value) if fields[key] == "date" else number_in(value)
        things.append(-1 - place if reading else names.setdefault((record.kind, record.name), len(names)))
        if not reading:
            texts += [(NAME, record.name), (ID, record.id), (KIND, record.kind)]
            for key in {key for keys in record.refs.values() for key in keys}:
                values[REF][key].append(place)
        held = set()
        for key, value in texts:
            parts = phrase(value).split()
            held.update(parts)
            if 0 < len(parts) <= LONGEST_PHRASE:
                values[key][" ".join(parts)].append(place)
        for word in set(map(stem, held)):
            words[word].append(place)
    starts = np.array([start for start, _ in lines_of(store)])
    until = np.full(store.size, np.inf) if series else _replaced_at(np.array(things), np.array(times))
    np.savez(folder / "columns.npz", starts, np.array(times), until, *columns.values())
    about = {"series": series, "fields": fields, "words": words, "values": values}
    about |= {"dated": dated, "years": years, "ambiguous": ambiguous}
    (folder / "index.json").write_text(json.dumps(about))


class Table:
    """What `write` wrote. Times are seconds since 1970 on the data's clock, and a missing value is NaN."""

    def __init__(self, store: Store, folder: Path) -> None:
        about = json.loads((folder / "index.json").read_text())
        self.series: bool = about["series"]
        self.fields: dict[str, Sort] = about["fields"]
        self.words: dict[str, list[int]] = about["words"]
        self.values: dict[str, dict[str, list[int]]] = about["values"]
        self.dated: bool = about["dated"]
        self.years: list[str] = about["years"]
        self._ambiguous: dict[str, list[int]] = about["ambiguous"]
        with np.load(folder / "columns.npz") as file:
            self._starts, self.times, self.until, *columns = (file[f"arr_{n}"] for n in range(len(file)))
        self.columns: dict[str, np.ndarray] = dict(
            zip((key for key, sort in self.fields.items() if sort != "text"), columns, strict=True)
        )
        self.numeric: list[str] = [key for key, sort in self.fields.items() if sort == "number"]
        self.size, self._file = store.size, RecordFile(store)
        known = np.unique(self.times[~np.isnan(self.times)])
        self.first, self.last = map(time_at, known[[0, -1]] if len(known) else (0, 0))
        steps = np.sort(np.diff(known))
        self.step = float(steps[(len(steps) - 1) // 2]) if len(steps) else 86_400.0
        self.daily = not (known % 86_400).any()

    def mask(self, places: Iterable[int]) -> np.ndarray:
        chosen = np.zeros(self.size, bool)
        chosen[list(places)] = True
        return chosen

    @cached_property
    def footers(self) -> np.ndarray:
        return self.mask(self.values.get(KIND, {}).get(FOOTER, ()))

    def doubt(self, key: str, places: np.ndarray) -> str:
        """Why nothing can be worked out from a field over these rows. Empty if it can."""
        unclear = np.intersect1d(places, self._ambiguous[key]) if key in self._ambiguous else places[:0]
        return f"Not worked out: {self.record(unclear[0]).doubt(key)}" if len(unclear) else ""

    def days(self, key: str) -> np.ndarray:
        """A field of dates or years as times. A year counts as its first day."""
        if key not in self.years:
            return self.columns[key]
        return np.array([_time_in(f"{year:.0f}-01-01") for year in self.columns[key]])

    def record(self, place: int) -> Record:
        return self._file.at(self._starts[place])

    def stamp(self, time: float) -> str:
        return str(time_at(time))[: 10 if self.daily else 19]

    def label(self, place: int) -> str:
        record = self.record(place)
        return record.id if self.series else f"{record.name}, id {record.id}"
