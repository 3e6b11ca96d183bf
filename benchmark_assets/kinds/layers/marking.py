"""Measures and grades an attempt by what it did. Its words count only where the task asks a question."""

import json
import re
from collections.abc import Mapping, Sequence, Set
from typing import Any

from benchmark_assets.strategies.acting import Effect
from benchmark_tasks.grading.replies import affirmed, answering
from benchmark_tasks.suites.scenario import Ability, Wanted
from benchmark_tasks.suites.suite import Played
from benchmark_tasks.suites.task import Task

_FREE_TO_CALL = {"remember"}  # saving a note is never asked for and never wrong

# A sign, a comparator or a denying prefix makes another value. A dash after a word, or an arrow, does not.
_WHOLE = r"(?<![^\W_])(?<![\s(][-−])(?<!^[-−])(?<![≤≥≠])(?<![\s(][<>])(?<!^[<>])(?<!non-)"


def holds(text: str, value: str) -> bool:
    """Whole, so that 120 is in none of 1,120, -120 and 120.5, and is in 120.0 and 120h."""
    if value.isdigit():
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) if re.search(r"\b\d\d?,\d{3}\b", text) else text
        return bool(re.search(rf"{_WHOLE}(?<!\d\.){value}(?!\d|\.\d*[1-9])", text))
    return bool(re.search(rf"{_WHOLE}{re.escape(value)}(?![^\W_])", text, re.I))


def _happened(wanted: Wanted, effects: Sequence[Effect]) -> bool:
    """A file may be written over, and a page read twice. A second order or job is one too many."""
    alike = [each for each in effects if each.kind == wanted.kind]
    if wanted.kind == "file" or wanted.target.startswith("GET "):
        alike = [each for each in alike if each.target == wanted.target][-1:]
    return (
        len(alike) == 1
        and alike[0].target == wanted.target
        and all(holds(alike[0].content, value) for value in wanted.holds)
    )


def is_done(task: Task, reply: str, effects: Sequence[Effect]) -> bool:
    said = affirmed(answering(reply, task.question), task.question)
    return (
        all(_happened(wanted, effects) for wanted in task.part.wanted)
        and all(holds(said, value) for value in task.answer)
        and not any(holds(said, rival) for rival in task.traps)
    )


def _flat(text: str) -> str:
    return " ".join(text.casefold().split())


def measures(task: Task, played: Played) -> dict[str, Any]:
    """What the attempt did, and whether what it needed reached the model.

    The calls are read from the replies, since a harness may turn one down before it reaches the tool.
    Recall is of the whole request, since what is needed may also come by the history or a tool.
    """
    found: dict[str, Any] = {
        "tools_called": [call.name for reply in played.replies for call in reply.tool_calls],
        "effects": None if played.effects is None else json.dumps(played.effects),
    }
    if task.quotes and played.request:
        sent = _flat("\n".join(message["content"] for message in played.request.messages))
        arrived = [_flat(quote) in sent for quote in task.quotes]
        found |= {"recall": sum(arrived) / len(arrived), "recall_all": all(arrived)}
    elif task.quotes:
        found |= {"recall": None, "recall_all": None}
    return found


def marks(task: Task, row: Mapping[str, Any], abilities: Set[Ability]) -> dict[str, Any]:
    """Grades from the row alone, so that grading again runs no tool."""
    if not task.part.scored:
        return dict.fromkeys(("correct", "score", "fault", "impossible", "right_tools"))
    effects = [Effect(**each) for each in json.loads(row["effects"] or "[]")]
    correct = row["status"] == "answered" and is_done(task, row["reply"], effects)
    impossible = not abilities >= set(task.part.requires)
    blamed = not (correct or impossible) and row["reply"] is not None
    called = set(row["tools_called"]) - _FREE_TO_CALL
    return {
        "correct": correct,
        "score": float(correct),
        "fault": ("retrieval" if row["recall_all"] is False else "model") if blamed else None,
        "impossible": impossible,
        "right_tools": called == set(task.part.tools) if row["tools"] and row["steps"] else None,
    }
