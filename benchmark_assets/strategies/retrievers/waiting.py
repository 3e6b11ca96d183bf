"""Waits for what a coroutine gives, from code that is not asynchronous."""

import inspect
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator
from functools import cache
from typing import Any


@cache
def _runner() -> Callable[[Awaitable[Any]], Any]:
    """One loop serves all calls, as clients stay bound to their first. The caller's thread may have one."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    thread, runner = ThreadPoolExecutor(1), asyncio.Runner()

    async def awaiting(pending: Awaitable[Any]) -> Any:
        return await pending

    return lambda pending: thread.submit(runner.run, awaiting(pending)).result()


def _items(source: AsyncIterable[Any]) -> Iterator[Any]:
    items, end = aiter(source), object()
    while (item := _runner()(anext(items, end))) is not end:
        yield item


def awaited(given: Any) -> Any:
    """The result of an awaitable, an iterator for an asynchronous one, and anything else as it is."""
    if inspect.isawaitable(given):
        given = _runner()(given)
    return _items(given) if isinstance(given, AsyncIterable) else given
