"""The strategy that asks a user's retriever, and holds its texts to the budget."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_assets.strategies.retrievers.calling import Search, Settings, is_retriever, search_with
from benchmark_assets.strategies.retrievers.hits import Hit, hits_in
from benchmark_assets.strategies.text.fitting import clip
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.service import is_address, service_at
from benchmark_tasks.data.tokens import count_tokens

BETWEEN = "\n\n"
_LONGEST_TOKEN = 128  # in characters


def within(hits: Iterable[Hit], limit: int) -> Context:
    """The texts in their order. The first that does not fit is cut, with a mark, and is the last."""
    kept = []
    for hit in hits:
        if not (whole := hit.text.strip()):
            continue
        if text := clip(whole[: limit * _LONGEST_TOKEN + 1], limit):
            kept.append(Hit(text, hit.id))
        if text != whole or (limit := limit - count_tokens(text + BETWEEN)) <= 0:
            break
    texts = tuple(hit.text for hit in kept)
    return Context(BETWEEN.join(texts), tuple(hit.id for hit in kept if hit.id is not None), retrieved=texts)


def _asking(connect: Callable[[Store, Settings], Search]) -> type[Strategy]:
    prepared: list[Search] = []

    class Retriever(Strategy):
        def __init__(self, **settings: Any) -> None:
            self._settings = settings

        def prepare(self, store: Store, folder: Path) -> None:
            """A factory runs here so that it is timed. What it made waits for the instance that opens."""
            prepared.append(connect(store, self._settings))

        def open(self, store: Store, folder: Path) -> None:
            self._search = prepared.pop() if prepared else connect(store, self._settings)

        def select(self, query: Query) -> Context:
            return within(hits_in(self._search(query)), query.token_limit)

    return Retriever


def _client(target: str, store: Store, settings: Settings) -> Search:
    from benchmark_assets.strategies.retrievers.service import Client

    return Client(service_at(target), settings)


def as_strategy(found: object, target: str) -> type[Strategy]:
    """The class for what a plug-in names: a strategy as it is, else one that asks it as a retriever."""
    if is_address(target):
        return _asking(partial(_client, target))
    if isinstance(found, type) and issubclass(found, Strategy):
        return found
    if not is_retriever(found):
        where, _, name = target.rpartition(":")
        raise CtxbenchError(
            f"{where} has no class {name} that extends benchmark_assets.api.Strategy, "
            "and no function or retriever of that name."
        )
    return _asking(partial(search_with, found))
