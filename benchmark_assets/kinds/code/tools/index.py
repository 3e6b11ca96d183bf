"""Every file's symbols and imports, and what changed since `base`. Each file is parsed once."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from benchmark_assets.kinds.code.git import git, objects_in, printed
from benchmark_assets.kinds.code.tools.syntax import Import, Parsed, Symbol, grammar_of, parse
from benchmark_assets.strategies.acting import Refused
from benchmark_resources.sandbox.bubblewrap import ROOT

MOST_FILE_BYTES = 5_000_000
REVISIONS = ("refs/tags/base", "HEAD")

_TABLES = """
    create table files (path text primary key, problem text, damaged integer);
    create table symbols (path, name, parent, kind, line, end_line, signature, local);
    create table imports (path, line, module, names, dynamic);
    create table changes (status, path, old_path, symbols);"""
_INDEXES = """
    create index by_name on symbols (name);
    create index by_file on symbols (path);
    create index by_importer on imports (path);"""
_SYMBOLS = "select path, name, parent, kind, line, end_line, signature from symbols"


@dataclass(frozen=True)
class Change:
    """`symbols` are marked as added (+), removed (-) or changed (~), and joined by commas."""

    status: str
    path: str
    old_path: str
    symbols: str


def _changes(repository: Path) -> dict[bytes, tuple[str, bytes, bytes]]:
    """Each path's status, its path at `base`, and the text that a source file had there."""
    parts = iter(git(repository, "diff", "--raw", "-z", "--no-abbrev", *REVISIONS, "--").split(b"\0")[:-1])
    found = {}
    for about in parts:
        (mode, _, oid, _, status), was = about.decode().split(), next(parts)
        path = next(parts) if status[0] == "R" else was
        is_source = mode.startswith(":100") and grammar_of(printed(was))
        found[path] = (status[0], was, oid if is_source else "")
    asked = "".join(f"{oid}\n" for _, _, oid in found.values() if oid).encode()
    blobs = objects_in(git(repository, "cat-file", "--batch", input=asked))
    texts = {oid: data[:MOST_FILE_BYTES] for oid, _, data in blobs}
    return {path: (status, was, texts.get(oid, b"")) for path, (status, was, oid) in found.items()}


def _differing(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[str]:
    """What came or went with its parent is not listed."""
    for mark, these, others in (("+", new, old), ("-", old, new)):
        for name in these:
            if name not in others and ((parent := name.rpartition(".")[0]) in others or parent not in these):
                yield mark + name
    yield from (f"~{name}" for name, text in new.items() if old.get(name, text) != text)


def _problem(file: Path) -> str | None:
    if file.is_symlink() or not file.is_file():
        return "is a link or a submodule"
    if not grammar_of(file.name):
        return "is not Python, TypeScript or JavaScript"
    return "is too large to parse" if file.stat().st_size > MOST_FILE_BYTES else None


def _add(database: sqlite3.Connection, path: str, parsed: Parsed) -> None:
    symbols = ((*vars(symbol).values(), local) for symbol, local in parsed.symbols)
    database.executemany("insert into symbols values (?, ?, ?, ?, ?, ?, ?, ?)", symbols)
    imports = ((path, *vars(each).values()) for each in parsed.imports)
    database.executemany("insert into imports values (?, ?, ?, ?, ?)", imports)


def build_index(repository: Path, file: Path) -> None:
    changes, present = _changes(repository), {}
    with closing(sqlite3.connect(file)) as database:
        database.executescript(_TABLES)
        for raw in git(repository, "ls-files", "-z").split(b"\0")[:-1]:
            path, source = printed(raw), repository / os.fsdecode(raw)
            if (problem := _problem(source)) is None:
                parsed = parse(path, source.read_bytes())
                _add(database, path, parsed)
            if raw in changes:
                present[raw] = None if problem else parsed.texts
            database.execute(
                "insert into files values (?, ?, ?)", (path, problem, not problem and parsed.damaged)
            )
        for raw, (status, was, before) in changes.items():
            path, after = printed(raw), present.get(raw, {})
            old = parse(printed(was), before).texts if before else {}
            symbols = "" if after is None else ", ".join(_differing(old, after))
            database.execute("insert into changes values (?, ?, ?, ?)", (status, path, printed(was), symbols))
        database.executescript(_INDEXES)


def from_root(path: str) -> str:
    """As the index holds it. A path in git's quotes is left alone."""
    if path.startswith('"'):
        return path
    return str(PurePosixPath(path.strip().removeprefix(f"{ROOT}/")))


class Index:
    def __init__(self, file: Path) -> None:
        self._database = sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)

    def close(self) -> None:
        self._database.close()

    def is_damaged(self, path: str) -> bool:
        """Whether the parser had to skip part of it. Refuses a file that was not parsed at all."""
        sql = "select problem, damaged from files where path = ?"
        if not (row := self._database.execute(sql, [from_root(path)]).fetchone()):
            raise Refused(f"There is no file {path}. Give its path from the repository's root.")
        if row[0]:
            raise Refused(f"{path} {row[0]}.")
        return bool(row[1])

    def find_symbol(self, name: str) -> list[Symbol]:
        """By its own name, or with its parents', as in `Class.method`."""
        name = name.strip().removesuffix("()")
        sql = f"{_SYMBOLS} where name in (?, ?) order by local, rowid"
        found = (Symbol(*row) for row in self._database.execute(sql, [name, name.rpartition(".")[2]]))
        return [symbol for symbol in found if f".{symbol.full_name}".endswith(f".{name}")]

    def outline(self, path: str) -> list[Symbol]:
        self.is_damaged(path)
        sql = f"{_SYMBOLS} where path = ? and not local order by rowid"
        return [Symbol(*row) for row in self._database.execute(sql, [from_root(path)])]

    def imports(self, path: str) -> list[Import]:
        self.is_damaged(path)
        sql = "select line, module, names, dynamic from imports where path = ? order by rowid"
        rows = self._database.execute(sql, [from_root(path)])
        return [Import(line, module, names, bool(dynamic)) for line, module, names, dynamic in rows]

    def diff(self) -> list[Change]:
        return [Change(*row) for row in self._database.execute("select * from changes order by rowid")]
