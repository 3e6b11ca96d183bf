"""Points to `--encoding` where a reader asks for the study's `encoding`."""

from collections.abc import Iterator
from contextlib import contextmanager

from benchmark_tasks.data.errors import CtxbenchError


@contextmanager
def naming_the_encoding_flag(command: str) -> Iterator[None]:
    try:
        yield
    except CtxbenchError as error:
        if "`encoding`" not in str(error):
            raise
        raise CtxbenchError(f"{error} For `{command}`, that is --encoding cp1252.") from None
