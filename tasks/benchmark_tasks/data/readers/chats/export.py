"""The files of a chat export, which is one file, a folder or a zip."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.text import codec, explained

HEAD_CHARACTERS = 2**20

DateOrder = Literal["day-first", "month-first", "year-first"]


@dataclass(frozen=True)
class File:
    """A text file, gzipped or not. With no `encoding` it is only being recognised, and any bytes will do."""

    path: Path
    encoding: str | None = "utf-8"
    member: tuple[zipfile.ZipFile, str] | None = None

    @contextmanager
    def opened(self) -> Iterator[IO[str]]:
        with explained(self.path, self.encoding), ExitStack() as stack:
            try:
                raw: Any = self.member[0].open(self.member[1]) if self.member else self.path.open("rb")
                stack.enter_context(raw)
                data = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
                errors = "strict" if self.encoding else "replace"
                yield stack.enter_context(io.TextIOWrapper(data, codec(self.encoding), errors))
            except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError):
                kind = "in a zip" if self.member else "a gzip"
                raise CtxbenchError(
                    f"{self.path} is {kind} file that is cut short or damaged. Fetch it again."
                ) from None

    def head(self) -> str:
        with self.opened() as text:
            return text.read(HEAD_CHARACTERS)


@dataclass(frozen=True)
class Export:
    """A chat export.

    `files` go by their path inside the export. A format notes in `left_out` and `warnings` as it reads.
    """

    path: Path
    files: dict[str, File]
    dates: DateOrder | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def single(self) -> File | None:
        """The file, if the export is no folder or zip."""
        return self.files.get("")

    def named(self, pattern: re.Pattern[str]) -> list[File]:
        """The single file whatever its name, or else those whose path matches."""
        return [file for name, file in self.files.items() if not name or pattern.fullmatch(name)]


def _visible(files: dict[str, File]) -> dict[str, File]:
    """Without hidden files, and without a folder that holds all the rest."""
    names = sorted(
        name for name in files if not any(part.startswith((".", "__MACOSX")) for part in name.split("/"))
    )
    wrapped = len({name.partition("/")[0] for name in names}) == 1 and "/" in names[0]
    return {name.partition("/")[2] if wrapped else name: files[name] for name in names}


@contextmanager
def open_export(path: Path, encoding: str | None, dates: DateOrder | None = None) -> Iterator[Export]:
    if path.is_dir():
        with explained(path):
            found = [file for deep in range(3) for file in path.glob("[!.]*/" * deep + "*") if file.is_file()]
        files = {file.relative_to(path).as_posix(): File(file, encoding) for file in found}
        yield Export(path, _visible(files), dates)
    elif path.suffix.casefold() == ".zip":
        try:
            with explained(path):
                archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError) as error:
            raise CtxbenchError(f"{path} cannot be unzipped ({error}). Download it again.") from None
        with archive:
            if any(each.flag_bits & 1 for each in archive.infolist()):
                raise CtxbenchError(f"{path} has a password. Unzip it, and give the folder.")
            names = (name for name in archive.namelist() if not name.endswith("/"))
            files = {name: File(path / name, encoding, (archive, name)) for name in names}
            yield Export(path, _visible(files), dates)
    else:
        yield Export(path, {"": File(path, encoding)}, dates)
