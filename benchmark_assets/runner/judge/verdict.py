"""Reads a verdict. Words may stand around it, but one that the judged reply holds is never taken."""

import json
import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from benchmark_assets.runner.judge.prompt import unfenced
from benchmark_tasks.data.chat import Reply, Stopped
from benchmark_tasks.data.replies import spoken

MOST_OBJECTS = 50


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


def _verdicts_in(text: str) -> dict[str, dict[str, Any]]:
    """The outermost JSON objects that have `correct`, by their text."""
    decoder = json.JSONDecoder(object_pairs_hook=_no_key_twice, strict=False)
    found, end = {}, 0
    for start in islice(re.finditer(r'\{\s*"', text), MOST_OBJECTS):
        if start.start() < end:
            continue
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            if re.match(r'\{\s*"(?:reason|correct)"', text[start.start() :]):
                return {}  # what a broken verdict quotes is not the judge's own
            continue
        if "correct" in value:
            found[text[start.start() : end]] = value
    return found


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_copied(said: str, verdict: dict[str, Any], judged: str, alone: bool) -> bool:
    """Among other words, even a loose copy of a verdict in the judged reply may be a quotation."""
    held = _squeezed(judged).replace("’", "'")
    loosely = not alone and re.search(rf"correct\W{{1,3}}{verdict['correct'] is True}", held, re.I)
    return _squeezed(said).replace("’", "'") in held or bool(loosely)


def read_verdict(reply: Reply, judged: str) -> Verdict:
    if reply.cut_off:
        return Verdict(None, "The verdict was cut off. Raise the judge's `max_output`.")
    whole = unfenced(reply.text)
    text = whole if whole in _verdicts_in(whole) else unfenced(spoken(reply.text))
    if not text:
        return Verdict(None, "The judge said nothing.")
    verdicts = _verdicts_in(text)
    own = [each for said, each in verdicts.items() if not _is_copied(said, each, judged, alone=said == text)]
    if verdicts and not own:
        return Verdict(None, "The judge only repeated a verdict that the reply holds.")
    if len({repr(each["correct"]) for each in own}) != 1:
        return Verdict(None, "The judge's reply is not a verdict: one JSON object with `correct` in it.")
    found = own[-1]
    if not isinstance(found["correct"], bool):
        return Verdict(None, "The verdict is out of range: `correct` is neither true nor false.")
    # JSON can spell half a surrogate pair, which no file can hold.
    return Verdict(found["correct"], str(found.get("reason", "")).encode(errors="replace").decode())
