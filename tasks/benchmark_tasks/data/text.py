"""Reads text files within a size limit, and explains what goes wrong."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError

ENCODING = "utf-8-sig"


@contextmanager
def explained(name: object, encoding: str | None = None) -> Iterator[None]:
    """Turns the ways in which reading a file fails into messages.

    `encoding` is the suite's setting. It is None for a file that no setting covers, which must be UTF-8.
    """
    try:
        yield
    except UnicodeError:
        cure = (
            ", or set the suite's `encoding` to the one it has, such as `encoding: cp1252`"
            if encoding
            else ""
        )
        raise CtxbenchError(
            f"{name} is not {(encoding or 'utf-8').upper()} text. Save it again as UTF-8{cure}."
        ) from None
    except OSError as error:
        raise CtxbenchError(f"Cannot read {name}: {error.strerror or error}. Check the path.") from None


def refuse_above(size: int, megabytes: int, name: object) -> None:
    if size > megabytes * 2**20:
        raise CtxbenchError(f"{name} is larger than the limit of {megabytes:,} MB. Use a part of it.")


def codec(encoding: str | None) -> str:
    """Python's name for an encoding. UTF-8 may start with a byte-order mark."""
    try:
        "".encode(encoding or ENCODING)  # Refuses codecs that are not for text, such as `zip`.
        name = codecs.lookup(encoding or ENCODING).name
    except (LookupError, ValueError):
        raise CtxbenchError(
            f"`encoding: {encoding}` is no known encoding. Use a name such as utf-8, cp1252 or utf-16."
        ) from None
    return ENCODING if name == "utf-8" else name


def read_text(path: Path, megabytes: int, encoding: str | None = None) -> str:
    """A file's text. Pass the suite's `encoding` where it applies, and a refusal names that setting."""
    with explained(path, encoding):
        refuse_above(path.stat().st_size, megabytes, path)
        return path.read_text(encoding=codec(encoding))
