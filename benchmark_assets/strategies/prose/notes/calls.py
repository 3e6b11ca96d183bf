"""The writer's tool calls. They are JSON under a schema, since a small model often calls no native tool."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from benchmark_assets.strategies.prompting import object_of
from benchmark_assets.strategies.text.fitting import CUT
from benchmark_assets.strategies.text.words import encodable

MOST_CALLS = 8
TOOLS = ["append", "write", "open", "list", "delete"]

_TEXT = {"type": "string"}
_CALL = object_of(tool={**_TEXT, "enum": TOOLS}, path=_TEXT, text=_TEXT)
SCHEMA = object_of(calls={"type": "array", "items": _CALL, "maxItems": MOST_CALLS}, done={"type": "boolean"})

_MOST_TRIES = 50


class Call(NamedTuple):
    tool: str
    path: str
    text: str


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    """Finds the outermost whole JSON objects, so a reply that was cut off keeps its earlier calls."""
    decoder, at = json.JSONDecoder(strict=False), 0
    for _ in range(_MOST_TRIES):
        if (start := reply.find("{", at)) < 0:
            return
        try:
            found, at = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            at = start + 1
            with suppress(ValueError, RecursionError):
                # Half an addition is worth keeping. Half a replacement would lose the rest of the note.
                if (found := decoder.decode(f'{reply[start:]}{CUT}"}}')).get("tool") == "append":
                    yield found
                    return
        else:
            yield found


def _call(given: dict[str, Any]) -> Call:
    texts = (value if isinstance(value := given.get(key), str) else "" for key in Call._fields)
    return Call(*(encodable(text) for text in texts))


def calls_in(reply: str) -> tuple[list[Call], bool | None]:
    """A reply's calls, and whether the writer says that it is done: None if the reply is not whole."""
    found = list(_objects(reply))
    if whole := next((each for each in found if isinstance(each.get("calls"), list)), None):
        calls = [_call(each) for each in whole["calls"] if isinstance(each, dict)]
        return calls, whole.get("done") is not False
    return [_call(each) for each in found if "tool" in each], None
