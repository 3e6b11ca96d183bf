"""Pairs a subject's trials with those of the same tasks in an earlier home.

Trials pair by task, scale and repeat. Retrieval is compared by `recall_all` where both homes have it for a
task, and else by `answer_delivered`. The interval is the cell's own, with no correction for the number of
cells.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmark_assets.results.advice.outcomes import Outcomes
from benchmark_assets.results.gate.measurements import Measurement, Trial, TrialKey
from benchmark_assets.results.gate.regression import Change
from benchmark_assets.results.statistics import Difference, Rate
from benchmark_tasks.suites.task import Task


@dataclass(frozen=True)
class Broken:
    """A task that is right less often than it was, with what was said in one trial that broke."""

    task: Task
    trials: int
    right_before: int
    right_now: int
    said_before: str | None
    said_now: str | None


@dataclass(frozen=True)
class Comparison:
    """A subject in both homes, on the `tasks` that they share."""

    tasks: int
    before: Rate
    now: Rate
    difference: Difference
    change: Change
    change_by_task: Change
    broken: Sequence[Broken]
    paired: frozenset[TrialKey]


@dataclass(frozen=True)
class _Pair:
    before: Trial
    now: Trial
    was_right: bool
    is_right: bool


def _outcomes(tasks: Sequence[Task], **right: Sequence[bool]) -> Outcomes:
    """The outcomes of trials, given each one's task and, under a name for each home, its mark."""
    marks = np.array(list(right.values()), bool)
    return Outcomes(
        cells=list(right),
        right=marks,
        scored=np.ones_like(marks),
        task=np.unique([task.id for task in tasks], return_inverse=True)[1],
        cluster=np.array([task.cluster for task in tasks]),
        behaviour=np.array([task.behaviour for task in tasks]),
        brought=np.array([task.origin == "brought" for task in tasks]),
        answerable=np.array([task.answerable for task in tasks]),
    )


def accuracy_of(measurement: Measurement) -> Rate | None:
    if not (trials := measurement.scored.values()):
        return None
    right = [bool(trial.right) for trial in trials]
    return _outcomes([trial.task for trial in trials], now=right).accuracy("now")


def _sole_scales(measurement: Measurement) -> dict[Hashable, int]:
    scales = defaultdict[Hashable, set[int]](set)
    for key in measurement.trials:
        scales[key.task].add(key.scale)
    return {task: min(own) for task, own in scales.items() if len(own) == 1}


def aligned(before: Measurement, now: Measurement) -> Measurement:
    """The earlier trials, where a task with one scale in each home takes the present one.

    The scale of data that is not padded is its size, which a new row or another way of cutting text changes.
    """
    then, present = _sole_scales(before), _sole_scales(now)
    moved = {task: present[task] for task in then.keys() & present.keys()}
    trials = {key._replace(scale=moved.get(key.task, key.scale)): each for key, each in before.trials.items()}
    return replace(before, trials=trials)


def _change(groups: NDArray[np.generic], outcomes: Outcomes) -> Change:
    before, now = outcomes.right.astype(int)
    gained = np.bincount(np.unique(groups, return_inverse=True)[1], now - before)
    return Change(gained.astype(np.int64), len(groups))


def _pair(before: Trial, now: Trial) -> _Pair | None:
    """By the first measure that both have, so that two measures are never set against each other."""
    both = zip(before.marks, now.marks, strict=True)
    return next(
        (_Pair(before, now, old, new) for old, new in both if old is not None and new is not None), None
    )


def _broken(pairs: Mapping[TrialKey, _Pair]) -> list[Broken]:
    """Those that lost most come first."""
    by_task = defaultdict[Hashable, list[_Pair]](list)
    for key, pair in pairs.items():
        by_task[key.task].append(pair)
    found = []
    for own in by_task.values():
        before, now = sum(pair.was_right for pair in own), sum(pair.is_right for pair in own)
        if now < before:
            shown = next(pair for pair in own if pair.was_right and not pair.is_right)
            found.append(Broken(shown.now.task, len(own), before, now, shown.before.said, shown.now.said))
    return sorted(found, key=lambda each: (each.right_now - each.right_before) / each.trials)


def compare(before: Measurement, now: Measurement) -> Comparison | None:
    """None if no trial is scored in both. Clusters are those of the present tasks."""
    shared = (
        (key, _pair(before.trials[key], each)) for key, each in now.trials.items() if key in before.trials
    )
    if not (pairs := {key: pair for key, pair in shared if pair}):
        return None
    outcomes = _outcomes(
        [pair.now.task for pair in pairs.values()],
        before=[pair.was_right for pair in pairs.values()],
        now=[pair.is_right for pair in pairs.values()],
    )
    old, new = outcomes.accuracy("before"), outcomes.accuracy("now")
    difference = outcomes.paired("now", "before")
    assert old and new and difference
    changes = _change(outcomes.cluster, outcomes), _change(outcomes.task, outcomes)
    return Comparison(difference.tasks, old, new, difference, *changes, _broken(pairs), frozenset(pairs))
