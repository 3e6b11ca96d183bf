"""Which of a dataset's answers a rule can grade."""

import re

from benchmark_tasks.suites.task import Task

MOST_WORDS = 4
TRUTHS = {"yes": "true", "no": "false"}

_EITHER = re.compile(r"(.+?)\. (.+?) \(including the last day\) is also acceptable\.?")
# With one of these, the same answer can be put in quite other words.
_LOOSE = re.compile(
    r"[;(]|\. |^(?:yes|no)\b.|\b(?:before|after|last|next|week(?:end)? of|since|few|or|likely|probably)\b",
    re.I,
)


def with_answer(task: Task, answer: str) -> Task:
    """A dataset's task, as `text` if its answer is short and else as `open`, for the judge."""
    either = _EITHER.fullmatch(answer)
    accepted = either.groups() if either else (answer.removesuffix("."),)
    if all(len(each.split()) <= MOST_WORDS and not _LOOSE.search(each) for each in accepted):
        return task.model_copy(update={"type": "text", "answer": accepted})
    return task.model_copy(update={"type": "open", "answer": (answer,)})
