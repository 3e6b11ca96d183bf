"""The longest that a tool loop can be, for planning."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from benchmark_assets.runner.rehearsal import filler
from benchmark_assets.strategies.acting import Bounds
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.chat import Request

Message = Mapping[str, Any]

# The results of a harness's own tools are not ours to cut. This much is assumed of each.
MOST_GRANTED_BYTES = 16_000


def worst_loop(
    first: Request, context: Context, earlier: Sequence[Message], max_output: int, bounds: Bounds = Bounds()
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
