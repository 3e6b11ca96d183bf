"""The tools that were offered and called are those declared.

A tool that the model makes up, and that is refused, is no fault.
"""

import json
import re
from collections.abc import Iterator, Set

from benchmark_assets.results.audits.finding import PASSED, Finding, failed, unknown
from benchmark_assets.results.audits.recorded import RecordedAttempt
from benchmark_tasks.data.errors import some

_REFUSAL = re.compile(r"\b(no (such )?tool|unknown tool|tool \S+ (not found|is not available))\b", re.I)
_LONGEST_REFUSAL = 500


def _results(attempt: RecordedAttempt) -> Iterator[tuple[str, str]]:
    """Each tool's name, with what the model was told that it returned."""
    for call in attempt.answers:
        names: dict[str, str] = {}
        for message in call.messages:
            names |= {each["id"]: each["function"]["name"] for each in message.get("tool_calls", ())}
            if message["role"] == "tool":
                yield names.get(message.get("tool_call_id", ""), "(unnamed)"), message["content"]


def tools(attempt: RecordedAttempt, earlier: Set[str] = frozenset()) -> Finding | None:
    """Checks an attempt's tools. It may carry results of those that `earlier` turns were granted.

    A model that makes up a tool, and is refused, has only got its task wrong.
    """
    if not attempt.answers:
        return None
    if attempt.cut_short and any(call.tools for call in attempt.answers):
        return unknown("The cell process ended before it told which tools the strategy grants.")
    declared = set(attempt.row["tools"] or ())
    offered = {name for call in attempt.answers for name in call.tools}
    if extra := offered - declared:
        return failed(f"The model was offered {some(sorted(extra))}, which the strategy does not grant.")
    refused = set()
    for name, result in _results(attempt):
        if name not in declared and name not in earlier:
            if len(result) > _LONGEST_REFUSAL or not _REFUSAL.search(result):
                return failed(f"The harness ran the tool {name}, which the strategy does not grant.")
            refused.add(name)
    if (lacking := declared - offered) and attempt.replied:
        return failed(f"The strategy grants {some(sorted(lacking))}, which the model was never offered.")
    called = {each["name"] for call in attempt.answers for each in json.loads(call.row["tool_calls"] or "[]")}
    if unanswered := called - declared - refused:
        return unknown(f"The model called {some(sorted(unanswered))}, undeclared, and no result is recorded.")
    return PASSED
