"""Reads the index. Nothing is loaded until a question needs it.

A set of things is a Python integer with one bit for each, so that intersecting two is one `&`.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path

from benchmark_assets.strategies.storage import RecordFile, read_only
from benchmark_assets.strategies.tables.lookup.schema import Kind, Schema, Thing
from benchmark_assets.strategies.text.words import RUN
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Store

# Keys that are listed among the words. No word can start with one of these marks.
KIND, INITIAL, ACRONYM, VALUE, LENGTH = "#", ".", "^", "=", "*"
# Words that fit more things than this equally well do not name any of them.
MOST_ALIKE = 8
OPENING_ROWS = 64  # of each kind, kept to show where a question picks out none


def searchable(word: str) -> str:
    """Makes it one word of SQLite's text search, which would part "2.5"."""
    return word.replace(".", "\u00b7")


def bitmap(numbers: Sequence[int]) -> bytearray:
    """The numbers, which must be rising, as little-endian bits."""
    bits = bytearray(numbers[-1] // 8 + 1)
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return bits


class Index:
    def __init__(self, store: Store, path: Path) -> None:
        try:
            self._db = read_only(path, self)
            self._db.execute("PRAGMA mmap_size = 1000000000")
            about = json.loads(self._db.execute("SELECT json FROM about").fetchone()[0])
        except sqlite3.Error as error:
            raise CtxbenchError(
                f"The index {path} cannot be read ({error}). Delete its folder, and it is built again."
            ) from None
        self.size: int = about["size"]
        self.sizes: dict[str, int] = about["rows"]
        self.rows = store.size
        self.has_versions: bool = about["versions"]
        self.has_texts: bool = about["texts"]
        self.schema = Schema({name: Kind(**kind) for name, kind in about["kinds"].items()})
        self.record = RecordFile(store).at
        self.count = lru_cache(4096)(self._count)
        self.having = lru_cache(256)(self._having)
        self.shelf = lru_cache(128)(self._shelf)

    def _count(self, word: str) -> int:
        """How many names hold the word."""
        row = self._db.execute("SELECT count FROM words WHERE word = ?", (word,)).fetchone()
        return int(row[0]) if row else 0

    def _having(self, word: str) -> int:
        """The things whose names hold the word."""
        query = "SELECT things FROM words JOIN postings ON number = posting WHERE word = ?"
        if (row := self._db.execute(query, (word,)).fetchone()) is None:
            return 0
        return int.from_bytes(bitmap(json.loads(row[0])) if isinstance(row[0], str) else row[0], "little")

    def having_any(self, words: Iterable[str]) -> int:
        return reduce(or_, map(self.having, words), 0)

    def _shelf(self, key: str) -> list[str]:
        """The words that start with a letter, or for a key such as `-ty`, that end with two."""
        row = self._db.execute("SELECT words FROM shelves WHERE key = ?", (key,)).fetchone()
        return row[0].split() if row else []

    def thing(self, number: int) -> Thing:
        query = "SELECT kind, name, words, aside FROM things WHERE number = ?"
        kind, name, said, aside = self._db.execute(query, (number,)).fetchone()
        return Thing(number, kind, name, said.split(), aside.split())

    def shortest_first(self, things: int) -> Iterator[Thing]:
        while things:
            number = things.bit_length() - 1
            yield self.thing(number)
            things ^= 1 << number

    def coded(self, code: str) -> list[Thing]:
        rows = self._db.execute("SELECT thing FROM codes WHERE code = ?", (code,)).fetchall()
        return [self.thing(number) for (number,) in rows]

    def locate(self, key: str) -> tuple[int, int] | None:
        """The thing and the offset of the record with this ID. Letter case only breaks a tie."""
        rows = self._db.execute("SELECT id, thing, start FROM records WHERE id = ?", (key,)).fetchall()
        if not rows:
            return None
        _, thing, start = max(rows, key=lambda row: row[0] == key)
        return thing, start

    def versions(self, thing: int, until: str) -> Iterator[tuple[str, int]]:
        """The date and offset of each version up to the end of that day, newest first."""
        query = "SELECT updated, start FROM records WHERE thing = ? AND updated < ?"
        return self._db.execute(query + " ORDER BY updated DESC, start DESC", (thing, until + "~"))

    def referrers(self, key: str, kind: str, most: int) -> list[int]:
        query = "SELECT start FROM referrers WHERE id = ? AND kind = ? LIMIT ?"
        return [start for (start,) in self._db.execute(query, (key, kind, most))]

    def saying(self, words: Sequence[str], most: int) -> list[int]:
        """The offsets of records whose long fields hold all the words, in any inflection."""
        query = "SELECT rowid FROM texts WHERE texts MATCH ? LIMIT ?"
        terms = " ".join(f'"{searchable(word)}"' for word in words)
        return [start for (start,) in self._db.execute(query, (terms, most))] if words else []

    def with_cells(self, words: Sequence[str], most: int) -> list[int]:
        """The offsets of records whose cells hold all the words, in any inflection."""
        terms = " ".join(f'"{part}"' for word in words for part in RUN.findall(word))
        query = "SELECT rowid FROM cells WHERE cells MATCH ? LIMIT ?"
        return [start for (start,) in self._db.execute(query, (terms, most))] if terms else []

    def first_rows(self, kind: str | None = None) -> list[int]:
        query = "SELECT start FROM openings WHERE kind = coalesce(?, kind)"
        return [start for (start,) in self._db.execute(query, (kind,))]

    def with_day(self, first: str, last: str, most: int) -> list[int]:
        query = "SELECT start FROM days WHERE day BETWEEN ? AND ? ORDER BY day LIMIT ?"
        return [start for (start,) in self._db.execute(query, (first, last, most))]

    def updated(self, first: str, last: str, most: int) -> list[int]:
        """The offsets of records dated so. It scans: few questions need it, and an index costs space."""
        query = "SELECT start FROM records WHERE updated BETWEEN ? AND ? ORDER BY updated, start LIMIT ?"
        return [start for (start,) in self._db.execute(query, (first, last + "~", most))]
