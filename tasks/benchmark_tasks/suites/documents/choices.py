"""Spreads right answers evenly over the positions, so that a model's liking for one letter earns nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from string import ascii_uppercase

from benchmark_tasks.suites.task import Task

_OF_THE_OTHERS = re.compile(
    r"\b(?:all|none|both|neither|any|either) (?:of )?(?:the )?"
    r"(?:above|these|those|others|preceding|foregoing)\b"
    r"|^(?:all|none|both|neither)(?: of them)?\W*$",
    re.I,
)
_BY_POSITION = re.compile(
    r"(?<![\w°])\(?[A-H]\)?(?:,| and| or| nor| &) \(?[A-H]\b|\([a-h]\)(?:,| and| or| nor) \([a-h]\)"
    r"|\b(?i:both|either|neither) [a-h1-8] (?:and|or|nor) [a-h1-8]\b"
    r"|\b(?i:options?|choices?|answers?) \(?[A-H1-8]\b|\b(?i:first|second|last) (?:two|three|option|choice)\b"
    r"|\b(?i:of the below)\b|^[A-H][.)]?$|^\(?[A-Ha-h]\) "
)


def _movable(task: Task) -> int:
    """How many choices, from the first, can change places and still mean the same."""
    if any(map(_BY_POSITION.search, task.choices)) or re.search(r"\b[Oo]ption [A-H]\b|\(A\)", task.question):
        return 0
    fixed = (at for at, choice in enumerate(task.choices) if _OF_THE_OTHERS.search(choice))
    return next(fixed, len(task.choices))


def balanced(tasks: Iterable[Task], seed: int) -> Iterator[Task]:
    """Reorders each task's choices.

    Each answer goes to the position least used so far, so that the first N tasks are balanced too.
    """
    used = Counter[tuple[int, int]]()
    for task in tasks:
        if task.type != "choice":
            yield task
            continue
        count, movable = len(task.choices), _movable(task)
        choices, right = list(task.choices), ascii_uppercase.index(task.answer[0])
        if right < movable:
            positions = Random(f"{seed}:{task.id}").sample(range(movable), movable)
            target = min((used[count, at], rank, at) for rank, at in enumerate(positions))[2]
            choices.insert(target, choices.pop(right))
            right = target
        used[count, right] += 1
        yield task.replace(choices=tuple(choices), answer=(ascii_uppercase[right],))
