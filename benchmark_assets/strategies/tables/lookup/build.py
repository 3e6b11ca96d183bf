"""Writes the index: one SQLite file that points into the store by byte offset."""

import json
import re
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmark_assets.strategies.storage import lines_of
from benchmark_assets.strategies.tables.columns import is_year
from benchmark_assets.strategies.tables.lookup.index import (
    ACRONYM,
    INITIAL,
    KIND,
    LENGTH,
    MOST_ALIKE,
    OPENING_ROWS,
    VALUE,
    bitmap,
    searchable,
)
from benchmark_assets.strategies.tables.lookup.schema import Kind, acronym, bulk, name_words
from benchmark_assets.strategies.tables.lookup.unnamed import MOST_WORDS
from benchmark_assets.strategies.text.dates import ISO_DAY
from benchmark_assets.strategies.text.english import IDENTIFYING, MINOR
from benchmark_assets.strategies.text.words import encodable, words
from benchmark_tasks.data.record import Store

_TABLES = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE about (json);
CREATE TABLE things (number INTEGER PRIMARY KEY, kind, name, words, aside);
CREATE TABLE records (thing, updated, start, id COLLATE NOCASE, PRIMARY KEY (thing, updated, start))
    WITHOUT ROWID;
CREATE TABLE words (word PRIMARY KEY, count, posting) WITHOUT ROWID;
CREATE TABLE postings (number INTEGER PRIMARY KEY, things);
CREATE TABLE shelves (key PRIMARY KEY, words);
CREATE TABLE codes (code, thing, PRIMARY KEY (code, thing)) WITHOUT ROWID;
CREATE TABLE referrers (id, kind, start, PRIMARY KEY (id, kind, start)) WITHOUT ROWID;
CREATE TABLE days (day, start, PRIMARY KEY (day, start)) WITHOUT ROWID;
CREATE TABLE openings (kind, start);
CREATE VIRTUAL TABLE cells USING fts5 (
    words, content='', detail=none, columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
);
"""
_TEXTS = "CREATE VIRTUAL TABLE texts USING fts5 (words, content='', detail=none, tokenize='porter ascii')"
_MEASURE = re.compile(r"[-+$€£]?\d+[.,]\d+%?|\d{4}-\d\d-\d\d.*")
_LONGEST_CODE = 60
_SAMPLED_REFS = 200
# A word in more than one name out of this many is stored as a bitmap, which is quicker to read.
_DENSE = 256


def _rows(store: Store) -> Iterator[tuple[int, dict[str, Any]]]:
    return ((start, json.loads(line)) for start, line in lines_of(store))


@cache
def _identifies(field: str) -> bool:
    return not IDENTIFYING.isdisjoint(words(field)[-1:])


def _is_text(value: str) -> bool:
    """Whether a value is too long to be matched whole."""
    return len(value) > _LONGEST_CODE or value.count(" ") >= MOST_WORDS


def _texts(store: Store) -> Iterator[tuple[int, str]]:
    for start, row in _rows(store):
        if text := " ".join(filter(_is_text, row["fields"].values())):
            yield start, " ".join(map(searchable, words(text)))


def _cells(row: dict[str, Any]) -> str:
    key = row["id"].partition(":")[2]
    own = [] if key == str(row.get("row")) else [key]
    own += [] if row["name"] == f"{row['kind']} {key}" else [row["name"]]
    return encodable(" ".join([*own, *row["fields"].values()]))


class _Survey:
    """One pass over the store. A thing is a kind and a name, numbered here in the order first seen."""

    def __init__(self, store: Store, db: sqlite3.Connection) -> None:
        self.things: dict[tuple[str, str], int] = {}
        self.records: list[tuple[int, str, int, str]] = []
        self.values: dict[str, dict[str, list[tuple[str, int]]]] = defaultdict(lambda: defaultdict(list))
        self.refs: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.days: list[tuple[str, int]] = []
        self.has_texts = False
        self.sizes: Counter[str] = Counter()
        for start, row in _rows(store):
            kind = row["kind"]
            self.sizes[kind] += 1
            if self.sizes[kind] <= OPENING_ROWS:
                db.execute("INSERT INTO openings VALUES (?, ?)", (kind, start))
            db.execute("INSERT INTO cells (rowid, words) VALUES (?, ?)", (start, _cells(row)))
            thing = self.things.setdefault((kind, row["name"]), len(self.things))
            self.records.append((thing, row["updated"], start, row["id"]))
            values, refs = self.values[kind], self.refs[kind]
            for field, value in row["fields"].items():
                kept = values[field]
                self.has_texts = self.has_texts or _is_text(value)
                typed = row.get("typed", {}).get(field, value)
                if is_year(field, typed):
                    self.days.append((f"{typed}-01-01", start))
                if len(value) > _LONGEST_CODE or _MEASURE.fullmatch(typed):
                    if day := ISO_DAY.match(typed):
                        self.days.append((day[0], start))
                    continue
                if typed and (_identifies(field) or not (typed.count(" ") >= MOST_WORDS or typed.isdigit())):
                    kept.append((typed, thing))
            for label, ids in row["refs"].items():
                if len(sample := refs[label]) < _SAMPLED_REFS:
                    sample += ids[:5]

    def sorted_values(self) -> tuple[list[tuple[str, int]], dict[int, list[str]]]:
        """Codes, which single a thing out as a part number does, and traits, such as its colour."""
        codes: list[tuple[str, int]] = []
        traits: dict[int, list[str]] = defaultdict(list)
        for fields in self.values.values():
            for field, values in fields.items():
                pairs = {("".join(words(value)), thing) for value, thing in set(values)}
                shared = Counter(code for code, _ in pairs)
                if _identifies(field) or len(shared) > 0.8 * len(pairs):
                    codes += (pair for pair in pairs if pair[0] and shared[pair[0]] <= MOST_ALIKE)
                else:
                    for code, thing in pairs:
                        traits[thing].append(VALUE + code)
        return codes, traits


def _write_things(
    db: sqlite3.Connection, things: list[tuple[str, str]], traits: dict[int, list[str]]
) -> list[int]:
    """Writes the things, and gives their numbers: highest for short names, which a bit set yields first."""
    cut = [name_words(name) for _, name in things]
    bulks = [-bulk(said, aside) for said, aside in cut]
    numbers = [0] * len(things)
    postings: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def rows() -> Iterator[tuple[int, str, str, str, str]]:
        for number, seen in enumerate(sorted(range(len(things)), key=bulks.__getitem__)):
            numbers[seen] = number
            (kind, name), (said, aside) = things[seen], cut[seen]
            keys = {KIND + kind, *said, *(INITIAL + word[0] for word in said if word[0].isalpha())}
            keys.add(f"{LENGTH}{sum([word not in MINOR for word in said])}")
            keys.update(traits.get(seen, ()))
            if letters := acronym(said, aside):
                keys.add(ACRONYM + letters)
            for key in keys:
                postings[key].append(number)
            yield number, kind, name, " ".join(said), " ".join(aside)

    db.executemany("INSERT INTO things VALUES (?, ?, ?, ?, ?)", rows())
    _write_words(db, postings, len(things))
    return numbers


def _write_words(db: sqlite3.Connection, postings: "dict[str, array[int]]", size: int) -> None:
    ordered = sorted(postings)
    db.executemany(
        "INSERT INTO words VALUES (?, ?, ?)",
        ((word, len(postings[word]), number) for number, word in enumerate(ordered)),
    )
    db.executemany(
        "INSERT INTO postings VALUES (?, ?)",
        enumerate(
            bitmap(found) if len(found) * _DENSE > size else json.dumps(found.tolist())
            for found in map(postings.__getitem__, ordered)
        ),
    )
    shelves = defaultdict(list)
    for word in filter(str.isalpha, ordered):
        shelves[word[0]].append(word)
        shelves["-" + word[-2:]].append(word)
    db.executemany("INSERT INTO shelves VALUES (?, ?)", ((key, " ".join(on)) for key, on in shelves.items()))


def _kinds(db: sqlite3.Connection, survey: _Survey) -> dict[str, Kind]:
    def targets(ids: list[str]) -> list[str]:
        query = "SELECT kind FROM records JOIN things ON number = thing WHERE id = ?"
        return sorted({kind for key in ids for (kind,) in db.execute(query, (key,))})

    return {
        kind: Kind(list(fields), {label: targets(ids) for label, ids in survey.refs[kind].items()})
        for kind, fields in survey.values.items()
    }


def _referrers(store: Store, kinds: dict[str, Kind]) -> Iterator[tuple[str, str, int]]:
    """References that the data does not also list from the other end."""
    one_way = {
        (name, label)
        for name, kind in kinds.items()
        for label, targets in kind.links.items()
        if any(not kinds[target].lists(name) for target in targets)
    }
    for start, row in _rows(store) if one_way else ():
        for label, ids in row["refs"].items():
            if (row["kind"], label) in one_way:
                yield from ((key, row["kind"], start) for key in ids)


def build(store: Store, index: Path) -> None:
    index.unlink(missing_ok=True)
    with closing(sqlite3.connect(index)) as db, db:
        db.executescript(_TABLES)
        survey = _Survey(store, db)
        codes, traits = survey.sorted_values()
        numbers = _write_things(db, list(survey.things), traits)
        records = sorted((numbers[thing], *rest) for thing, *rest in survey.records)
        db.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", records)
        db.execute("CREATE INDEX ids ON records (id)")
        codes = sorted({(code, numbers[thing]) for code, thing in codes})
        db.executemany("INSERT INTO codes VALUES (?, ?)", codes)
        kinds = _kinds(db, survey)
        db.executemany("INSERT OR IGNORE INTO referrers VALUES (?, ?, ?)", sorted(_referrers(store, kinds)))
        db.executemany("INSERT OR IGNORE INTO days VALUES (?, ?)", sorted(survey.days))
        if survey.has_texts:
            db.execute(_TEXTS)
            db.executemany("INSERT INTO texts (rowid, words) VALUES (?, ?)", _texts(store))
        described = {name: asdict(kind) for name, kind in kinds.items()}
        about = {"size": len(numbers), "kinds": described, "texts": survey.has_texts, "rows": survey.sizes}
        about["versions"] = any(one[0] == other[0] and one[1] != other[1] for one, other in pairwise(records))
        db.execute("INSERT INTO about VALUES (?)", (json.dumps(about),))
