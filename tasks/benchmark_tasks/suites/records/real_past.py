"""Questions about change that the source's own history answers."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise
from random import Random

from benchmark_tasks.data.history import GONE, State
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.records.padding import shifted
from benchmark_tasks.suites.task import Shape

# The labels that a question of some shape can ask of a record.
Labels = Callable[[Record], Sequence[str]]


def _told(record: Record, label: str) -> object:
    if not label:
        return record.id
    return set(record.refs[label]) if label in record.refs else record.value(label).casefold()


def holding(states: Sequence[State], day: str) -> Record:
    return next(state[0] for state in reversed(states) if state[0].updated <= day)


def changed(
    states: Sequence[State], shape: Shape, labels: Labels, rng: Random
) -> tuple[str, tuple[str, ...]] | None:
    """A label and days to ask about, such that the wrong version gives a wrong answer."""
    now = states[-1][0]
    ends = {state[0].id: after[0].updated for state, after in pairwise(states)}
    # A name that two records then shared had no single answer.
    single = [state[0] for state in states if len(state) == 1 and state[0].fields != GONE]

    def day_of(record: Record) -> str:
        start = date.fromisoformat(record.updated)
        days = (date.fromisoformat(ends[record.id]) - start).days if record.id in ends else 1
        return shifted(record.updated, rng.randrange(days))

    options: list[tuple[str, tuple[Record, ...]]]
    if shape == "added":
        options = [
            (label, (old, new))
            for old, new in pairwise(single)
            for label in labels(new)
            if label in old.refs
            and set() < set(new.refs[label]) - set(old.refs[label]) < set(new.refs[label])
        ]
    else:
        current = shape.endswith("_now")
        options = [
            (label, () if current else (old,))
            for old in single[:-1]
            for label in labels(now if current else old)
            if _told(old, label) != _told(now, label)
        ]
    if not options:
        return None
    label, asked = rng.choice(options)
    return label, tuple(map(day_of, asked))
