"""The objects in a JSON or JSON Lines file, gzipped or not, read one at a time."""

import gzip
import io
import json
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import ijson

from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.reading.text import explained, refuse_above

MAX_ITEM_MEGABYTES = 64
MAX_MEGABYTES = 8192
HEAD_BYTES = 2**20

Item = tuple[str, Any]  # its place in the file, for messages, and its value


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    with explained(path), path.open("rb") as raw:
        try:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            if (start := file.peek(3)).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                raise CtxbenchError(f"{path} is UTF-16 text. Save it again as UTF-8.")
            file.read(len(BOM_UTF8) if start.startswith(BOM_UTF8) else 0)
            yield file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise CtxbenchError(
                f"{path} is a gzip file that is cut short or damaged. Fetch it again."
            ) from None


def head(path: Path) -> bytes:
    with _opened(path) as file:
        return file.read(HEAD_BYTES)


class _Metered:
    """Refuses an item that is too large to hold, before it is held."""

    def __init__(self, file: io.BufferedIOBase, path: Path) -> None:
        self._file, self._path = file, path
        self.in_item = self._in_all = 0

    def _counted(self, data: bytes) -> bytes:
        self.in_item += len(data)
        self._in_all += len(data)
        refuse_above(self.in_item, MAX_ITEM_MEGABYTES, f"One item of {self._path}")
        refuse_above(self._in_all, MAX_MEGABYTES, self._path)
        return data

    def read(self, size: int) -> bytes:
        return self._counted(self._file.read(size))

    def line(self) -> bytes:
        self.in_item = 0
        return self._counted(self._file.readline(MAX_ITEM_MEGABYTES * 2**20 + 1))


def _lines(file: _Metered, path: Path) -> Iterator[Item]:
    for number, line in enumerate(iter(file.line, b""), 1):
        # Files that were joined end to end have a byte-order mark at each seam.
        if text := line.decode("utf-8-sig").strip():
            try:
                value = json.loads(text, parse_constant=lambda _: None)  # pandas writes NaN for a gap
            except (ValueError, RecursionError) as error:
                problem = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
                raise CtxbenchError(
                    f"{path}, line {number}: not valid JSON ({problem}). Write one object on each line."
                ) from None
            yield f"{path}, line {number}", value


def _values(file: _Metered, path: Path, listed: bool) -> Iterator[Item]:
    values = ijson.items(file, "item" if listed else "", multiple_values=not listed, use_float=True)
    for number in count(1):
        try:
            value = next(values)
        except StopIteration:
            return
        except ijson.JSONError as error:
            said = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            raise CtxbenchError(
                f"{path}, item {number}: not valid JSON ({said.splitlines()[0].rstrip('.')}). "
                "Check that the file is complete, and saved as UTF-8."
            ) from None
        file.in_item = 0
        yield f"{path}, item {number}", value


def items(path: Path) -> Generator[Item, None, None]:
    first, _, rest = (line.strip() for line in head(path).lstrip().partition(b"\n"))
    if first.startswith(b"["):
        by_line = first.endswith(b"]") and rest.startswith(b"[")  # a list of messages on each line
    else:
        by_line = first.endswith(b"}") or not first.startswith(b"{")
    with _opened(path) as opened:
        file = _Metered(opened, path)
        yield from _lines(file, path) if by_line else _values(file, path, first.startswith(b"["))
