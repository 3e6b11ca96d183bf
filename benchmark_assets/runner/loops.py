"""The longest that a tool loop can be, for planning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchmark_assets.strategies.acting import Bounds
from benchmark_assets.strategies.assisted import filler
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.models.endpoints.prices import HIDDEN_TOKENS
from benchmark_tasks.data.chat import Request

Message = Mapping[str, Any]

# The results of a harness's own tools are not ours to cut. This much is assumed of each.
MOST_GRANTED_BYTES = 16_000

# What a model may count of a prompt, against our count; and the least that a call and its result add.
LEAST_SHARE = 0.5
LEAST_GROWTH = 8
BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Allowed:
    """The most of each that one call or loop can take. No loop takes the most of all at once."""

    calls: int
    prompt_tokens: int
    reply_tokens: int
    reserved_tokens: int


def allowed_loop(first_tokens: int, allowance: int, max_output: int, bounds: Bounds) -> Allowed:
    """For a loop that only its allowance ends. Every call sends again all that the one before it sent."""
    calls, left = 0, float(allowance)
    while left > 0 and calls < bounds.steps:
        left -= first_tokens * LEAST_SHARE + calls * LEAST_GROWTH
        calls += 1
    reserved = allowance * BYTES_PER_TOKEN + calls * HIDDEN_TOKENS
    return Allowed(calls, allowance, min(calls * max_output, allowance), reserved)


def worst_loop(
    first: Request, context: Context, earlier: Sequence[Message], max_output: int, bounds: Bounds
) -> tuple[list[Request], list[Message]]:
    """Every request, and all that the turn could leave to later ones, as history or as notes.

    Each reply is of full length, and the first calls every tool that the turn may.
    """
    reply = {"role": "assistant", "content": filler(max_output)}
    size = MOST_GRANTED_BYTES if context.granted else bounds.result_bytes
    results = [{"role": "tool", "tool_call_id": "0" * 40, "content": "x " * (size // 2)}] * bounds.tool_calls
    said: list[Message] = []
    requests = []
    for step in range(bounds.steps if context.tools or context.granted else 1):
        requests.append(replace(first, messages=(*earlier, *first.messages, *said)))
        said += [reply, *(results if step == 0 else ())]
    return requests, [first.messages[-1], *said]
