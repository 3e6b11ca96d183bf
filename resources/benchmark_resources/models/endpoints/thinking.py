"""A model's thinking: the room that it needs, how it shows, and what of it must go back in a tool loop."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from benchmark_partitions.models import USUAL_OUTPUT, Model
from benchmark_resources.models.endpoints.events import Json, events_in, messages, texts, under
from benchmark_resources.models.endpoints.library import listed
from benchmark_tasks.data.chat import Request

_ROOM = {"minimal": 2048, "low": 2048, "high": 16384}
USUAL_ROOM = 4096

# Our count of a prompt can be a third off the model's own, and a server refuses a limit past its window.
_MISCOUNT = 1.5

# The name under which each server gives its thinking as text, and the name under which LiteLLM takes it back.
_TEXTS = {"reasoning_content": "reasoning_content", "reasoning": "reasoning", "thinking": "reasoning_content"}
_GROWING = ("text", "summary", "thinking", "signature")


def expected_to_think(model: Model) -> bool:
    """Whether a model thinks, by its setting, or by LiteLLM's list where that gives its price or address."""
    if model.thinking:
        return model.thinking != "none"
    if not model.litellm or (model.base_url and model.price) or model.litellm.startswith("ollama"):
        return False
    entry = listed(model.litellm)
    if "claude" in model.litellm:
        return bool(entry.get("thinking_on_by_default") or entry.get("thinking_always_on"))
    return bool(entry.get("supports_reasoning")) and entry.get("default_reasoning_effort") != "none"


def thinking_room(model: Model) -> int:
    """Tokens on top of `max_output`, should the model think. A study's own limit includes the thinking."""
    return _ROOM.get(model.thinking or "", USUAL_ROOM) if model.max_output == USUAL_OUTPUT else 0


def longest_reply(model: Model, room: int, window: int | None, prompt: int, exact: bool = False) -> int:
    """A call's reply limit. Thinking gets only what the window has left, so never makes a prompt too long."""
    spare = window - int(prompt * (1 if exact else _MISCOUNT)) - model.max_output if window else room
    return model.max_output + max(0, min(room, spare))


def template_switch(model: Model) -> dict[str, Any]:
    """The request's setting for llama.cpp and vLLM. An embedded model thinks only if it is told to."""
    if model.thinking is None and not model.embedded:
        return {}
    return {"enable_thinking": model.thinking not in (None, "none")}


def _joined(pieces: Iterable[Json]) -> list[dict[str, Any]]:
    """Joins the pieces in which a stream sends each item's text, by their type and index."""
    items: list[dict[str, Any]] = []
    for piece in pieces:
        last = items[-1] if items else {}
        if "data" in piece or any(last.get(key) != piece.get(key) for key in ("type", "index")) or not items:
            items.append(dict(piece))
            continue
        grown = {key: "".join(texts([last, piece], key)) for key in _GROWING if piece.get(key)}
        last |= {key: value for key, value in piece.items() if value} | grown
    return items


def _anthropic_blocks(events: Sequence[Json]) -> list[Json]:
    blocks = [block for block in under(events, "content") if "thinking" in str(block.get("type"))]
    pieces: list[Json] = []
    for event in events:
        for part in under([event], "content_block", "delta"):
            if (kind := str(part.get("type"))).endswith("thinking"):
                pieces.append({**part, "index": event.get("index")})
            elif kind in ("thinking_delta", "signature_delta"):
                pieces.append({**part, "type": "thinking", "index": event.get("index")})
    return blocks + [{key: block[key] for key in block if key != "index"} for block in _joined(pieces)]


def thoughts(events: Sequence[Json]) -> dict[str, Any]:
    """A reply's thinking, as the fields of an assistant's message."""
    if blocks := _anthropic_blocks(events):
        return {"thinking_blocks": blocks}
    parts = messages(events)
    if details := _joined(under(parts, "reasoning_details")):
        return {"reasoning_details": details}
    return {ours: text for theirs, ours in _TEXTS.items() if (text := "".join(texts(parts, theirs)))}


def _calls_made(functions: Iterable[Json]) -> list[tuple[str, object]]:
    """Tool calls as names and arguments, without the IDs and spacing that an outside program may rewrite."""
    made = []
    for function in functions:
        arguments = function["arguments"]
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}")
        made.append((function["name"], arguments))
    return made


def _restored(message: Json, received: str) -> Json:
    """A message with its thinking put back, and the `extra_content` by which Gemini signs a call."""
    events = events_in(received)
    begun = [call for call in under(messages(events), "tool_calls") if call.get("id") is not None]
    extras = [{"extra_content": call["extra_content"]} if "extra_content" in call else {} for call in begun]
    calls = [{**call, **(extras[at] if extras[at:] else {})} for at, call in enumerate(message["tool_calls"])]
    return {**message, **thoughts(events), "tool_calls": calls}


def with_thoughts(request: Request, calls: Sequence[Mapping[Any, Any]]) -> Request:
    """Gives each past use of tools the thinking that came with it, from the ledger's `calls` to this model.

    Providers refuse a tool loop without it. No harness has to carry it, and it survives a restart.
    """
    earlier, restored = [call for call in calls if call["tool_calls"] and call["received"]], []
    made = [_calls_made(json.loads(call["tool_calls"])) for call in earlier]
    for message in reversed(request.messages):
        wanted = _calls_made(call["function"] for call in message.get("tool_calls") or ())
        if wanted in made:
            at = len(made) - 1 - made[::-1].index(wanted)
            message, made = _restored(message, earlier[at]["received"]), made[:at]
        restored.append(message)
    return replace(request, messages=tuple(reversed(restored)))
