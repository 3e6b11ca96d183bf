"""Finds the class of a suite."""

from typing import cast

from benchmark_tasks.suites.kinds import SUITE_KINDS
from benchmark_tasks.suites.suite import Suite


def suite_class(kind: str, question_set: bool) -> type[Suite]:
    """The kind's class, or that of a question set on files of the kind."""
    if not question_set:
        return cast(type[Suite], SUITE_KINDS.load(kind))
    from benchmark_tasks.suites.question_sets.suite import SETS

    if kind not in SETS:
        raise ValueError(f"a question set is of the kind {' or '.join(SETS)}")
    return SETS[kind]
