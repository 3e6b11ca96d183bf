"""Stands in for the selector while planning, and lets one store stand in for others of its size."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from benchmark_assets.runner.messages import Call, Done, SelectorLimits
from benchmark_assets.strategies.assisted import filler
from benchmark_tasks.data.chat import Reply, Request, Stopped
from benchmark_tasks.suites.folder import StoreEntry, SuiteFolder

ALIKE = 0.95

# Below these, opening a strategy on every store takes no longer than a user will wait.
_MANY_STORES = 12
_LARGE_BYTES = 200_000


@dataclass(frozen=True)
class Rehearsed(SelectorLimits):
    rehearsed: bool = True


def of_a_size(stores: Iterable[StoreEntry], folder: SuiteFolder) -> list[list[StoreEntry]]:
    """Where there are many large stores, each group starts with its largest. Any other store is alone."""
    sizes = {store: folder.store(store).path.stat().st_size for store in stores}
    large = [store for store, size in sizes.items() if size >= _LARGE_BYTES]
    if len(large) <= _MANY_STORES:
        return [[store] for store in sizes]
    groups: list[list[StoreEntry]] = []
    for store in sorted(large, key=lambda store: -sizes[store]):
        if not groups or sizes[store] < sizes[groups[-1][0]] * ALIKE:
            groups.append([])
        groups[-1].append(store)
    return [*groups, *([store] for store, size in sizes.items() if size < _LARGE_BYTES)]


def _fitting(schema: Mapping[str, Any], text: str) -> object:
    if choices := schema.get("enum"):
        return choices[0]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return _fitting(options[0], text)
    if schema.get("type") == "object":
        return {key: _fitting(inner, text) for key, inner in schema.get("properties", {}).items()}
    plain = {
        "array": list(range(1, schema.get("maxItems", 0) + 1)),
        "integer": 1,
        "number": 1,
        "boolean": True,
    }
    return schema.get("const", plain.get(schema.get("type", ""), text))


class Rehearsal:
    """Sizes each call, and replies as lengthily as it may."""

    def __init__(self, size: Callable[[Request], object], max_output: int) -> None:
        self._size, self._max_output, self._marks = size, max_output, count()

    def ask(self, call: Call) -> Reply | Stopped:
        try:
            self._size(call.request)
        except Stopped as stopped:
            return stopped
        text = filler(self._max_output, next(self._marks))
        return Reply(json.dumps(_fitting(call.request.schema, text)) if call.request.schema else text)

    def times(self, done: Done) -> tuple[None, None]:
        return None, None
