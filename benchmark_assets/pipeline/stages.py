"""What every asset of a suite shares."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from benchmark_tasks.errors import CtxbenchError


def key_of(suite: str, stage: str) -> dg.AssetKey:
    return dg.AssetKey([suite, stage])


def group_of(suite: str) -> str:
    return suite.replace("-", "_")


@contextmanager
def plainly() -> Iterator[None]:
    """A fault that the user can mend reaches Dagster as its message alone."""
    try:
        yield
    except CtxbenchError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
