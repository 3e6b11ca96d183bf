"""The objects in a JSON or JSON Lines file, read one at a time."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import IO, Any

import ijson

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.nesting import Nesting, shallow_json
from benchmark_tasks.data.readers.chats.export import File
from benchmark_tasks.data.text import refuse_above

MAX_ITEM_MEGABYTES = 64
MAX_MEGABYTES = 8192

Item = tuple[str, Any]  # its place in the file, for messages, and its value


class _Metered:
    """Gives a file as UTF-8, and refuses an item that is too large or too deep before it is held."""

    def __init__(self, text: IO[str], path: object, megabytes: int | None) -> None:
        self._text, self._path, self._megabytes = text, path, megabytes or MAX_ITEM_MEGABYTES
        self._nesting = Nesting(path)
        self.in_item = self._in_all = 0

    def _counted(self, text: str) -> bytes:
        data = text.encode()
        self.in_item += len(data)
        self._in_all += len(data)
        refuse_above(self.in_item, self._megabytes, f"One item of {self._path}")
        refuse_above(self._in_all, MAX_MEGABYTES, self._path)
        return data

    def read(self, size: int) -> bytes:
        self._nesting.check(data := self._counted(self._text.read(size // 4)))  # a character is up to 4 bytes
        return data

    def line(self) -> bytes:
        self.in_item = 0
        return self._counted(self._text.readline(self._megabytes * 2**20 + 1))


def lines(file: File, megabytes: int | None = None) -> Iterator[str]:
    """Files that were joined end to end have a byte-order mark at each seam, which is dropped."""
    with file.opened() as text:
        for line in iter(_Metered(text, file.path, megabytes).line, b""):
            yield line.decode("utf-8-sig")


def _by_line(file: File, megabytes: int | None) -> Iterator[Item]:
    for number, line in enumerate(lines(file, megabytes), 1):
        if text := line.strip():
            place = f"{file.path}, line {number}"
            try:
                value = shallow_json(text.encode(), place)
            except ValueError as error:
                problem = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
                raise CtxbenchError(
                    f"{place}: not valid JSON ({problem}). Write one object on each line."
                ) from None
            yield place, value


def _values(file: File, megabytes: int | None, listed: bool) -> Iterator[Item]:
    with file.opened() as text:
        data = _Metered(text, file.path, megabytes)
        values = ijson.items(data, "item" if listed else "", multiple_values=not listed, use_float=True)
        number = 0
        try:
            for number, value in enumerate(values, 1):
                data.in_item = 0
                yield f"{file.path}, item {number}", value
        except ijson.JSONError as error:
            cause = error.args[0]
            said = cause.decode(errors="replace") if isinstance(cause, bytes) else str(error)
            raise CtxbenchError(
                f"{file.path}, item {number + 1}: not valid JSON ({said.splitlines()[0].rstrip('.')}). "
                "Check that the file is complete, and saved as UTF-8."
            ) from None


def items(file: File, megabytes: int | None = None) -> Generator[Item, None, None]:
    first, _, rest = (line.strip() for line in file.head().lstrip().partition("\n"))
    if first.startswith("["):
        by_line = first.endswith("]") and rest.startswith("[")  # a list of messages on each line
    else:
        by_line = first.endswith("}") or not first.startswith("{")
    yield from _by_line(file, megabytes) if by_line else _values(file, megabytes, first.startswith("["))


def first_item(file: File) -> Any:
    """The first that is not empty, or None if the file does not start as JSON does."""
    if not file.head().lstrip().startswith(("[", "{")):
        return None
    with closing(items(file)) as found:
        return next((value for _, value in found if value), None)
