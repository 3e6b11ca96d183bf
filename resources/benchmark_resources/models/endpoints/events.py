"""What a reply says of itself, read from the JSON that came back. LiteLLM drops or rewrites much of it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

Json = Mapping[str, Any]

_ENDINGS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason")
_FILTERS = re.compile(
    r"content_filter.*|refusal|guardrail_intervened|safety|recitation|blocklist|prohibited_content|spii", re.I
)
_INTERRUPTIONS = ("error", "abort", "insufficient_system_resource")


def events_in(body: str) -> list[dict[str, Any]]:
    """The reply's JSON objects: one if it came whole, and one for each line of a stream."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(body)
        return [event for event in (whole if isinstance(whole, list) else [whole]) if isinstance(event, dict)]
    events = []
    for line in body.split("\n"):
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line.removeprefix("data:")), dict):
                events.append(event)
    return events


def under(parts: Iterable[Json], *keys: str) -> list[Json]:
    """The objects that the parts hold under any of the keys, alone or in a list."""
    values = (part.get(key) for part in parts for key in keys)
    lists = (value if isinstance(value, list) else [value] for value in values)
    return [each for held in lists for each in held if isinstance(each, dict)]


def texts(parts: Iterable[Json], *keys: str) -> Iterator[str]:
    return (value for part in parts for key in keys if isinstance(value := part.get(key), str) and value)


def messages(events: Sequence[Json]) -> list[Json]:
    """The reply's message, or the pieces of it in a stream."""
    return under([*events, *under(events, "choices")], "message", "delta")


def _endings(events: Sequence[Json]) -> list[str]:
    parts = [*events, *under(events, "choices", "candidates", "delta")]
    unfinished = under([*events, *under(events, "response")], "incomplete_details")
    return [*texts(parts, *_ENDINGS), *texts(unfinished, "reason")]


def ended(events: Sequence[Json]) -> bool:
    """Whether a stream said why it stopped. LiteLLM reports one that was cut short as complete."""
    last = events[-5:]
    closed = any(event.get("done") is True or event.get("type") == "response.completed" for event in last)
    return closed or bool(_endings(last) or refusal(events))


def interrupted(events: Sequence[Json]) -> bool:
    """Whether the server gave up on the reply, though its status was 200."""
    return any(ending in _INTERRUPTIONS for ending in _endings(events))


def refusal(events: Sequence[Json]) -> str | None:
    """The provider's cause, if it withheld the reply. A model that declines in its text has replied."""
    outputs = under(under([*events, *under(events, "response")], "output"), "content")
    causes = [
        "".join(texts([*messages(events), *outputs], "refusal")),
        *texts(under(events, "promptFeedback"), "blockReason"),
        *filter(_FILTERS.fullmatch, _endings(events)),
    ]
    return next(filter(None, causes), None)


def served_model(events: Sequence[Json]) -> str | None:
    return next(texts([*events, *under(events, "message", "response")], "model", "modelVersion"), None)


def served_by(received: str | None) -> str | None:
    """The provider to which a router passed the call."""
    return next(texts(events_in(received), "provider"), None) if received and "provider" in received else None
