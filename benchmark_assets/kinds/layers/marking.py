"""An attempt is right by what it did. Its words count only where the task asks a question."""

import re
from collections.abc import Sequence

from benchmark_tasks.grading.replies import affirmed, answering
from benchmark_tasks.suites.scenario import Effect, Wanted
from benchmark_tasks.suites.task import Task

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
