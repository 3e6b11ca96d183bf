"""Which cells a check covers, and where a strategy's retrieval stands in for its answers."""

from collections.abc import Mapping, Set

from benchmark_assets.results.gate.measurements import ANSWERS, RETRIEVAL, Measurement, Subject
from benchmark_tasks.suites.suite import NA

Measurements = Mapping[Subject, Measurement]


def with_results(measurements: Measurements) -> set[Subject]:
    return {subject for subject, each in measurements.items() if each.measured}


def calls_model(subject: Subject) -> bool:
    return subject.axes.get("model", NA) != NA


def select(
    now: Measurements, before: Measurements | None, only: Mapping[str, Set[str]], models: bool
) -> list[Subject]:
    """The subjects of either home. Retrieval is among them where a strategy has no answers to go by.

    A suite that no model has answered in either home was run with `--no-models`, and lacks no cell.
    """
    present, earlier = with_results(now), with_results(before or {})
    answering = {subject.suite for subject in present | earlier if calls_model(subject) and models}
    chosen = [
        subject
        for subject in dict.fromkeys([*now, *(each for each in before or () if each in earlier)])
        if all(subject.axes.get(axis) in names for axis, names in only.items())
        and (subject.suite in answering or not calls_model(subject))
    ]
    cells = [subject for subject in chosen if subject.stage == ANSWERS]
    compared = present if before is None else present & earlier
    covered = {(cell.suite, cell.strategy) for cell in cells if cell in compared}
    listed = {(cell.suite, cell.strategy) for cell in cells}

    def stands_in(subject: Subject) -> bool:
        """Where the retrieval is missing too, the strategy's cells already say so."""
        place = subject.suite, subject.strategy
        known = subject in compared or (subject in earlier and not any(map(earlier.__contains__, cells)))
        return place not in covered and (known or place not in listed)

    def crashed(subject: Subject) -> bool:
        """The answers may be from before it broke, as after a run with `--no-models`."""
        own = (now[cell] for cell in cells if cell in now and cell.strategy == subject.strategy)
        return subject in now and bool(now[subject].crashes) and not any(each.crashes for each in own)

    return [
        subject for subject in chosen if subject.stage != RETRIEVAL or stands_in(subject) or crashed(subject)
    ]
