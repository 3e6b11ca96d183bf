"""Replies that were paid for earlier, and may answer the same request again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from benchmark_tasks.data.chat import Stage, Stopped

Call = Mapping[Any, Any]


def origin(call: Call) -> int:
    """The call that really left, of which this one may be a copy."""
    return int(call["reused_from"] or call["call_id"])


class StoredReplies:
    """Finds a stored call by its request. Whoever gives the `calls` vouches for their model and settings.

    Earlier ones are preferred, and each serves once. `refused` are requests that end as they did before.
    """

    def __init__(self, calls: Iterable[Call] = (), refused: Mapping[str, Stopped] | None = None) -> None:
        self.taken: list[int] = []
        self._refused = refused or {}
        self._by_request: dict[tuple[str, str], list[Call]] = defaultdict(list)
        for call in calls:
            if call["state"] == "replied":
                self._by_request[call["stage"], call["request"]].append(call)

    def take(self, step: int, stage: Stage, request: str) -> Call | None:
        """Returns a copy that costs nothing, or None if the request must be sent."""
        if request in self._refused:
            raise self._refused[request]
        same = self._by_request.get((stage, request), ())
        if not (unused := [call for call in same if origin(call) not in self.taken]):
            return None
        call = min(unused, key=lambda call: call["step"] != step)
        self.taken.append(origin(call))
        copy = {name: value for name, value in call.items() if name != "call_id"}
        saved = call["charged"] + (call["saved"] or 0)
        free = {"reserved": 0, "charged": 0, "withheld": 0}
        return copy | free | {"reused_from": origin(call), "saved": saved}
