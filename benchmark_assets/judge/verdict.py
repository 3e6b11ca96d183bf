"""Reads a verdict. The judge's whole reply must be one, so a verdict that it only quotes is never taken."""

import json
from dataclasses import dataclass
from typing import Any

from benchmark_assets.judge.prompt import unfenced
from benchmark_resources.chat import Reply, Stopped


@dataclass(frozen=True)
class Verdict:
    """With `correct` None, `reason` says why there is none. `stop` is what kept the judge from replying."""

    correct: bool | None
    reason: str
    stop: Stopped | None = None


def _no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


def _object(text: str) -> dict[str, Any] | None:
    try:
        found = json.loads(text, object_pairs_hook=_no_key_twice, strict=False)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _squeezed(text: str) -> str:
    return "".join(text.split())


def read_verdict(reply: Reply, judged: str) -> Verdict:
    if reply.cut_off:
        return Verdict(None, "The verdict was cut off. Raise the judge's `max_output`.")
    text = unfenced(reply.text)
    if (found := _object(text)) is None:
        found = _object(text := unfenced(text.rpartition("</think>")[2]))
    if not text:
        return Verdict(None, "The judge said nothing.")
    if found is None or "correct" not in found:
        return Verdict(None, "The judge's reply is not a verdict: one JSON object with `correct` in it.")
    if not isinstance(found["correct"], bool):
        return Verdict(None, "The verdict is out of range: `correct` is neither true nor false.")
    if _squeezed(text) in _squeezed(judged):
        return Verdict(None, "The judge only repeated a verdict that the reply holds.")
    # JSON can spell half a surrogate pair, which no file can hold.
    return Verdict(found["correct"], str(found.get("reason", "")).encode(errors="replace").decode())
