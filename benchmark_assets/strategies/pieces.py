"""Parts of an index that outlive their store, so that data which has grown is not indexed again."""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.files import digest

Part = TypeVar("Part")

_PATIENCE = 600  # seconds to wait for another process that is adding pieces


@dataclass(frozen=True)
class Pieces:
    """Keyed by content and by the `code` that made them. `sole` says that they serve one source only."""

    file: Path
    code: str
    sole: bool

    def of(self, parts: Iterable[Part], make: Callable[[Part], bytes]) -> list[bytes]:
        """One for each part, which is a JSON value. A sole source's other pieces are erased."""
        with closing(sqlite3.connect(self.file, _PATIENCE)) as database, database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("CREATE TABLE IF NOT EXISTS pieces (key TEXT PRIMARY KEY, piece BLOB)")
            keys, found, new = [], {}, []
            for part in parts:
                keys.append(key := digest([self.code, part]))
                if key not in found:
                    kept = database.execute("SELECT piece FROM pieces WHERE key = ?", (key,)).fetchone()
                    found[key] = kept[0] if kept else make(part)
                    new += [] if kept else [(key, found[key])]
            database.executemany("INSERT OR IGNORE INTO pieces VALUES (?, ?)", new)
            if self.sole:
                gone = [row for row in database.execute("SELECT key FROM pieces") if row[0] not in found]
                database.executemany("DELETE FROM pieces WHERE key = ?", gone)
        return [found[key] for key in keys]


class Piecewise(Strategy):
    """A strategy that is handed `pieces` before it prepares."""

    pieces: Pieces
