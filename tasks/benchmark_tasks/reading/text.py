from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark_tasks.errors import CtxbenchError

ENCODING = "utf-8-sig"


@contextmanager
def explained(name: object) -> Iterator[None]:
    """Turns the ways in which reading a file fails into messages."""
    try:
        yield
    except UnicodeDecodeError:
        raise CtxbenchError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise CtxbenchError(f"Cannot read {name}: {error.strerror or error}. Check the path.") from None


def refuse_above(size: int, megabytes: int, name: object) -> None:
    if size > megabytes * 2**20:
        raise CtxbenchError(f"{name} is larger than the limit of {megabytes:,} MB. Use a part of it.")


def read_text(path: Path, megabytes: int) -> str:
    with explained(path):
        refuse_above(path.stat().st_size, megabytes, path)
        return path.read_text(encoding=ENCODING)
