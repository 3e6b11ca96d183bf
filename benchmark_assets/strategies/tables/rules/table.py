"""A series in columns, with its values indexed."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmark_assets.strategies.storage import RecordFile, lines_of
from benchmark_assets.strategies.tables.columns import Sort, number_in, sorts
from benchmark_assets.strategies.text.words import phrase
from benchmark_tasks.data.record import Record, Store

LONGEST_PHRASE = 16
_EPOCH = datetime(1970, 1, 1)


def seconds(time: datetime) -> float:
    return (time - _EPOCH).total_seconds()


def time_at(since_epoch: float) -> datetime:
    return _EPOCH + timedelta(seconds=int(since_epoch))


def time_in(text: str) -> float:
    try:
        return seconds(datetime.fromisoformat(text).replace(tzinfo=None))
    except ValueError:
        return np.nan


def replaced_at(things: np.ndarray, times: np.ndarray) -> np.ndarray:
    """When a later version takes each record's place."""
    until = np.full(len(times), np.inf)
    order = np.lexsort((times, things))[::-1]
    for later, place in pairwise(order):
        if things[later] == things[place]:
            until[place] = times[later] if times[later] > times[place] else until[later]
    return until


def is_series(store: Store) -> bool:
    return store.size > 0 and all(record.kind == "reading" and record.shown for record in store.records())


def write(store: Store, folder: Path) -> None:
    fields = sorts(store.records())
    columns = {key: np.full(store.size, np.nan) for key, sort in fields.items() if sort != "text"}
    times = array("d")
    values: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    ambiguous: dict[str, list[int]] = defaultdict(list)
    for place, record in enumerate(store.records()):
        for key in record.ambiguous:
            ambiguous[key].append(place)
        times.append(time_in(record.id))
        for key in record.fields:
            value = record.value(key)
            if key in columns:
                columns[key][place] = time_in(value) if fields[key] == "date" else number_in(value)
            elif 0 < len((said := phrase(value)).split()) <= LONGEST_PHRASE:
                values[key][said].append(place)
    starts = np.array([start for start, _ in lines_of(store)])
    np.savez(folder / "columns.npz", starts, np.array(times), *columns.values())
    (folder / "index.json").write_text(
        json.dumps({"fields": fields, "values": values, "ambiguous": ambiguous})
    )


class Table:
    """What `write` wrote. Times are seconds since 1970 on the data's clock, and a missing value is NaN."""

    def __init__(self, store: Store, folder: Path) -> None:
        about = json.loads((folder / "index.json").read_text())
        self.fields: dict[str, Sort] = about["fields"]
        self.values: dict[str, dict[str, list[int]]] = about["values"]
        self._ambiguous: dict[str, list[int]] = about["ambiguous"]
        with np.load(folder / "columns.npz") as file:
            self._starts, self.times, *columns = (file[f"arr_{n}"] for n in range(len(file)))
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

    def doubt(self, key: str, places: np.ndarray) -> str:
        """Why nothing can be worked out from a field over these rows. Empty if it can."""
        unclear = np.intersect1d(places, self._ambiguous[key]) if key in self._ambiguous else places[:0]
        return f"Not worked out: {self.record(unclear[0]).doubt(key)}" if len(unclear) else ""

    def record(self, place: int) -> Record:
        return self._file.at(self._starts[place])

    def stamp(self, time: float) -> str:
        return str(time_at(time))[: 10 if self.daily else 19]

    def label(self, place: int) -> str:
        return self.record(place).id
