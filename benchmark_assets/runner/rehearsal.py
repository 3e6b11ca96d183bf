"""Stands in for the selector while planning: it sizes each call, and replies as lengthily as it may."""

import json
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from benchmark_assets.runner.messages import Call, Done
from benchmark_resources.chat import Reply, Request, Stopped


def filler(tokens: int, mark: int = 0) -> str:
    """Text of about so many tokens. `mark` tells one from another, since a loop may end on a repeat."""
    return " ".join([str(mark), *["words"] * (tokens - 1)])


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
    def __init__(self, size: Callable[[Request], None], max_output: int) -> None:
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
