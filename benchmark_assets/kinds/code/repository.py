"""What git and the parsers say of a snapshot. A file is parsed only when a question needs it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from benchmark_assets.kinds.code import typescript
from benchmark_assets.kinds.code.checkout import history
from benchmark_assets.kinds.code.git import git, printed
from benchmark_assets.kinds.code.parsed import Parsed, Symbol
from benchmark_assets.kinds.code.python import parse_python
from benchmark_assets.kinds.code.stored import PLAIN_FILES, content
from benchmark_tasks.data.record import Record

PYTHON, TYPESCRIPT = "Python", "TypeScript"
MOST_SOURCE_BYTES = 2_000_000

_LANGUAGES = dict.fromkeys((".py", ".pyi"), PYTHON) | dict.fromkeys(
    (".ts", ".tsx", ".mts", ".cts"), TYPESCRIPT
)
# A parser would count these as ends of lines, and an editor or `rg` would not.
_ODD_BREAK = re.compile(rb"\r(?!\n)|\xe2\x80[\xa8\xa9]")


class Change(NamedTuple):
    """`status` is git's letter. `old` differs from `path` only for a rename."""

    status: str
    path: str
    old: str


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(PurePosixPath(path.rstrip('"')).suffix)


def _changes(folder: Path) -> Iterator[Change]:
    parts = iter(git(folder, "diff", "--name-status", "-z", "base", "HEAD", "--").split(b"\0")[:-1])
    for status in parts:
        old = printed(next(parts))
        yield Change(chr(status[0]), printed(next(parts)) if status.startswith(b"R") else old, old)


class Repository:
    """`sources` has the plain files that there is a parser for, by language and path."""

    def __init__(self, records: Sequence[Record], folder: Path, compiler: typescript.TypeScript) -> None:
        self._folder, self._compiler = folder, compiler
        self._parsed: dict[str, Parsed | None] = {}
        self.paths = [record.name for record in records if record.kind == "file"]
        self.changes = list(_changes(folder))
        self.sources: dict[str, dict[str, bytes]] = {PYTHON: {}, TYPESCRIPT: {}}
        for record in records:
            if record.fields.get("mode") in PLAIN_FILES and (language := language_of(record.name)):
                self.sources[language][record.name] = content(record)
        self.without_parser = len(self.sources.pop(TYPESCRIPT)) if typescript.lacking() else 0

    def _parse(self, path: str, source: bytes) -> Parsed | None:
        if len(source) > MOST_SOURCE_BYTES or _ODD_BREAK.search(source):
            return None
        if language_of(path) == PYTHON:
            return parse_python(source)
        return self._compiler.parse(path.strip('"'), source)

    def source(self, path: str) -> bytes:
        return self.sources[language_of(path) or ""][path]

    def parsed(self, path: str) -> Parsed | None:
        if path not in self._parsed:
            self._parsed[path] = self._parse(path, self.source(path))
        return self._parsed[path]

    def parsed_at_base(self, path: str) -> Parsed | None:
        return self._parse(path, git(self._folder, "cat-file", "blob", f"base:{path}"))

    @property
    def unparsed(self) -> list[str]:
        """Of the files that were looked at."""
        return sorted(path for path, parsed in self._parsed.items() if parsed is None)

    def mentioning(self, word: str, paths: Iterable[str]) -> Iterator[Parsed | None]:
        text = word.encode()
        return (self.parsed(path) for path in paths if text in self.source(path))

    def defines_alone(self, path: str, symbol: Symbol, among: Iterable[str]) -> bool:
        """Whether the name has no other definition in these files. One that does not parse might hold it."""
        own, name = self.parsed(path), symbol.name
        return all(
            parsed
            and name not in parsed.bound
            and sum(each.name == name for each in parsed.symbols) == (parsed is own)
            for parsed in self.mentioning(name, among)
        )

    @property
    def base_is_ancestor(self) -> bool:
        return not git(self._folder, "rev-list", "-1", "HEAD..base", "--")


@contextmanager
def opened(records: Sequence[Record]) -> Iterator[Repository]:
    with history(records) as folder, closing(typescript.TypeScript()) as compiler:
        yield Repository(records, folder, compiler)
