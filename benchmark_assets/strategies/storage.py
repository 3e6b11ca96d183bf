"""Opens what an index points into, without loading it."""

import mmap
import sqlite3
import weakref
from collections.abc import Iterator
from pathlib import Path

from benchmark_tasks.data.record import Record, Store


class RecordFile:
    """A store's records, each found by the byte offset of its line."""

    def __init__(self, store: Store) -> None:
        with store.path.open("rb") as file:
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if store.size else b""

    def at(self, offset: int) -> Record:
        end = self._bytes.find(b"\n", offset)
        return Record.from_json(self._bytes[offset : end if end >= 0 else None])


def lines_of(store: Store) -> Iterator[tuple[int, bytes]]:
    """Each record's offset and line."""
    offset = 0
    with store.path.open("rb") as file:
        for line in file:
            yield offset, line
            offset += len(line)


def read_only(path: Path, owner: object) -> sqlite3.Connection:
    """Opens a SQLite file for any thread, for as long as its owner lives."""
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    database = sqlite3.connect(uri, uri=True, check_same_thread=False)
    weakref.finalize(owner, database.close)
    return database
