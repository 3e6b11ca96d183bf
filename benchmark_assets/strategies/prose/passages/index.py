"""Which passages hold each term. Sentences are not indexed: the few passages that match are read again."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from benchmark_assets.strategies.storage import RecordFile, lines_of, read_only
from benchmark_assets.strategies.text.ranking import saturated
from benchmark_assets.strategies.text.words import terms
from benchmark_tasks.data.readers.documents.chunking import body
from benchmark_tasks.data.record import Record, Store

_TERMS, _PASSAGES = "terms.sqlite", "passages.npy"
_KIN, _SLIP = 0.6, 0.8
_MOST_GUESSES = 8
_LAST = "\U0010ffff"


def build(store: Store, folder: Path) -> None:
    postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
    passages = array("q")
    for place, (offset, line) in enumerate(lines_of(store)):
        record = Record.from_json(line)
        counts = Counter(terms(f"{record.name}\n{record.fields.get('columns', '')}\n{body(record)}"))
        for term, count in counts.items():
            postings[term].extend((place, count))
        passages.extend((offset, counts.total()))
    np.save(folder / _PASSAGES, np.array(passages, np.int64).reshape(-1, 2))
    with closing(sqlite3.connect(folder / _TERMS)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE terms (term TEXT PRIMARY KEY, postings BLOB)")
        rows = ((term, postings.pop(term).tobytes()) for term in sorted(postings))
        database.executemany("INSERT INTO terms VALUES (?, ?)", rows)


def _akin(one: str, other: str) -> bool:
    """Stemming leaves "inventor" apart from "invent", and "Italian" from "Italy"."""
    shorter, longer = sorted((len(one), len(other)))
    return longer - shorter <= 4 and Prefix.similarity(one, other) >= max(shorter - 1, min(shorter, 5))


class Index:
    def __init__(self, store: Store, folder: Path) -> None:
        self._database, self._file = read_only(folder / _TERMS, self), RecordFile(store)
        self._offsets, lengths = np.load(folder / _PASSAGES).T
        self.size = len(lengths)
        self._lengths = lengths / (max(1, lengths.sum()) / max(1, self.size))

    def record(self, place: int) -> Record:
        return self._file.at(self._offsets[place])

    def _starting(self, start: str) -> list[str]:
        query = "SELECT term FROM terms WHERE term >= ? AND term < ?"
        return [term for (term,) in self._database.execute(query, (start, start + _LAST))]

    def knows(self, term: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM terms WHERE term = ?", (term,)).fetchone())

    def readings(self, term: str) -> dict[str, float]:
        """The store's terms that this one may stand for, and how surely. One that it has is no slip."""
        known = self.knows(term)
        found = {term: 1.0} if known else {}
        if not term.isalpha() or len(term) < 4:
            return found
        kin = [other for other in self._starting(term[:4]) if _akin(term, other)]
        guesses = dict.fromkeys(
            sorted(kin, key=lambda other: OSA.distance(term, other))[:_MOST_GUESSES], _KIN
        )
        if not known:
            near = process.extract(
                term,
                self._starting(term[0]),
                scorer=OSA.distance,
                score_cutoff=2 if len(term) > 5 else 1,
                limit=_MOST_GUESSES,
            )
            guesses |= {other: _SLIP for other, edits, _ in near if edits == near[0][1]}
        return guesses | found

    def matches(self, readings: dict[str, float]) -> np.ndarray:
        """How strongly each passage holds any of the readings: 0 for not at all, and about 1 for once."""
        counts = np.zeros(self.size)
        sureness = np.zeros(self.size)
        for term, sure in readings.items():
            (blob,) = self._database.execute("SELECT postings FROM terms WHERE term = ?", (term,)).fetchone()
            places, times = np.frombuffer(blob, np.uint32).reshape(-1, 2).T
            counts[places] += sure * times
            sureness[places] = np.maximum(sureness[places], sure)
        strength: np.ndarray = sureness * saturated(counts, self._lengths)
        return strength
