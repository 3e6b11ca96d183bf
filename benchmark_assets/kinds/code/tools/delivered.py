"""What tools put before the model, read from the last request that it answered."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from benchmark_assets.kinds.code.tools.results import LOAD_SKILL, MARKER, OWN_TOOLS, READ_FILE, SHELL
from benchmark_tasks.data.chat import Request, Tool
from benchmark_tasks.data.tokens import count_tokens


def _results(messages: Sequence[Mapping[str, Any]]) -> dict[str, list[str]]:
    """By tool. Results follow their calls in order, and a server may give several calls one ID."""
    results, waiting = defaultdict(list), []
    for message in messages:
        waiting += [call["function"]["name"] for call in message.get("tool_calls", ())]
        if message["role"] == "tool":
            results[waiting.pop(0) if waiting else ""].append(message["content"])
    return results


def tool_use(calls: Sequence[Mapping[Any, Any]]) -> dict[str, Any]:
    """The columns of an attempt in a repository. A result that no request carried is not counted."""
    replied = [call for call in calls if call["state"] == "replied" and call["stage"] == "answer"]
    if not (replied and json.loads(replied[0]["request"]).get("tools")):  # a plug-in gives the model none
        return {}
    last = json.loads(replied[-1]["request"])
    tools, results = tuple(Tool(**each) for each in last.get("tools", ())), _results(last["messages"])
    every = [text for texts in results.values() for text in texts]
    served = (text for tool in tools if tool.name not in OWN_TOOLS for text in results[tool.name])
    steps = {call["step"]: json.loads(call["tool_calls"] or "[]") for call in replied}
    return {
        "cycles": len(steps),
        "tools_called": [each["name"] for called in steps.values() for each in called],
        "tool_definition_tokens": count_tokens(json.dumps(Request((), tools=tools).functions())),
        "tool_chars": sum(map(len, every)),
        "shell_lines": sum(text.count("\n") + 1 for text in results[SHELL]),
        "file_lines": sum(text.count("\n") + 1 for text in results[READ_FILE]),
        "mcp_chars": sum(map(len, served)),
        "skill_chars": sum(map(len, results[LOAD_SKILL])),
        "results_capped": sum(text.endswith(MARKER) for text in every),
    }
