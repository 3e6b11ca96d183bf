"""The selector's prompts, and the JSON in its replies."""

import json
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.text.fitting import clip
from benchmark_assets.strategies.text.words import encodable
from benchmark_tasks.data.chat import Request, Stopped
from benchmark_tasks.data.tokens import count_tokens

PROMPTS = Path(__file__).with_name("prompts")

_LEAST_ROOM = 48
_CHAT_TEMPLATE = 16


@cache
def _template(name: str) -> Template:
    return Template((PROMPTS / f"{name}.txt").read_text("utf-8").strip())


def prompt(name: str, /, **values: object) -> str:
    return _template(name).substitute(values)


def request(text: str, schema: dict[str, Any] | None = None) -> Request:
    return Request(({"role": "user", "content": text},), schema)


def object_of(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def asked(query: Query, limit: int) -> str:
    question = clip(encodable(query.question).strip(), limit)
    return f"{question} (Asked on {query.asked_at}.)" if query.asked_at else question


def room_beside(text: str, room: int) -> int:
    """What a prompt of this text leaves for data."""
    if (left := room - count_tokens(text) - _CHAT_TEMPLATE) < _LEAST_ROOM:
        raise Stopped(
            "does_not_fit",
            "The selector's window leaves no room for data. "
            "Raise its `context_window`, or lower its `max_output`.",
        )
    return left


def malformed(what: str, reply: str) -> Stopped:
    return Stopped(
        "error", f"The {what} was malformed ({reply[:80]!r}). Try another model as `roles.selector`."
    )


def json_in(reply: str, what: str) -> dict[str, Any]:
    """The first JSON object in a reply, which may have words or a code fence around it."""
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
    except (ValueError, RecursionError):
        raise malformed(what, reply) from None
    return found
