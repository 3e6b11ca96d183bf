"""A verdict on each cell, with its reasons, and the one that follows for the whole home."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from benchmark_assets.results.advice.choice import MARGIN
from benchmark_assets.results.gate.comparison import Comparison, accuracy_of, aligned, compare
from benchmark_assets.results.gate.measurements import ANSWERS, Measurement, Subject
from benchmark_assets.results.gate.regression import regressed, undecided
from benchmark_assets.results.gate.selection import Measurements, calls_model, select, with_results
from benchmark_assets.results.statistics import Rate
from benchmark_assets.strategies.loading import CEILING, FLOOR
from benchmark_tasks.suites.variants import base_of

LEAST_TASKS = 20
LEAST_SHARE = 0.5  # of the tasks that the earlier home scored

_IN_FULL = "`ctxbench run --no-race` measures it in full"
_BASELINE = "Make the earlier home with `ctxbench run --no-race`"


class Status(StrEnum):
    """Gravest first."""

    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    PASSED = "passed"
    SKIPPED = "skipped"


class Finding(NamedTuple):
    """One sentence, and what it alone would make of the cell. A mere remark is `SKIPPED`."""

    status: Status
    text: str = ""


@dataclass(frozen=True)
class Thresholds:
    margin: float = MARGIN
    min_accuracy: float | None = None
    max_latency: float | None = None
    max_usd: float | None = None

    @property
    def has_limits(self) -> bool:
        return (self.min_accuracy, self.max_latency, self.max_usd) != (None, None, None)


@dataclass(frozen=True)
class Verdict:
    subject: Subject
    status: Status
    reasons: Sequence[str]
    now: Measurement | None
    accuracy: Rate | None
    comparison: Comparison | None


@dataclass(frozen=True)
class Gate:
    """Every verdict. `stale` says, by suite, why its results may not be those of the present study."""

    verdicts: Sequence[Verdict]
    stale: Mapping[str, Sequence[str]]
    has_earlier: bool

    @property
    def doubts(self) -> list[str]:
        """What keeps the check from passing, apart from any one cell. Checking nothing is no pass."""
        found = [f"The results of `{suite}` are stale. {' '.join(why)}" for suite, why in self.stale.items()]
        judged = [each for each in self.verdicts if each.status != Status.SKIPPED]
        if self.has_earlier and not any(each.comparison for each in judged):
            found.append("No cell could be compared with the earlier home.")
        elif not judged:
            found.append("No cell was checked.")
        return found

    @property
    def status(self) -> Status:
        return _gravest(
            [*(each.status for each in self.verdicts), *(Status.INCONCLUSIVE for _ in self.doubts)]
        )


def _gravest(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=list(Status).index, default=Status.SKIPPED)


def _remark(text: str) -> Finding:
    return Finding(Status.SKIPPED, text)


def _doubt(text: str) -> Finding:
    return Finding(Status.INCONCLUSIVE, text)


def _absence(subject: Subject, now: Measurement | None, needed: bool) -> Finding:
    if now is None:
        return _doubt("It was measured before, and is no longer in the study. --only leaves it out.")
    if now.dropped:
        weeded = f"The race weeded it out by its retrieval, so it has no answers. {_IN_FULL}."
        return _doubt(weeded) if needed else _remark(weeded)
    if not needed:
        return _remark("It is measured in neither home.")
    instead = ", or check retrieval alone with --no-models" if calls_model(subject) else ""
    return _doubt(f"It is not measured. Run it, or leave it out with --only{instead}.")


def _progress(now: Measurement, before: Measurement | None) -> Iterator[Finding]:
    """A cell may stop short of its plan where the earlier one did too, as under the same `--limit`."""
    if now.waiting:
        yield _doubt(f"A run failed or was stopped in {now.waiting:,} of its attempts. Run again.")
    if now.invalid:
        yield _doubt(f"Invalid attempts: {now.invalid:,}. Run with --retry-failed.")
    if before and before.waiting:
        yield _doubt(f"The earlier run failed or was stopped in {before.waiting:,} of its attempts.")
    if now.measured < now.planned:
        done = f"{now.measured:,} of {now.planned:,} attempts"
        behind = before and any(key.task in now.asked for key in before.scored.keys() - now.trials.keys())
        if now.dropped and behind and before and not before.dropped:
            yield _doubt(f"The race dropped it after {done}, and did not before. {_IN_FULL}.")
        elif now.dropped:
            yield _remark(f"The race dropped it after {done}. {_IN_FULL}.")
        elif behind or not before:
            yield _doubt(f"It is unfinished, with {done}.")
        else:
            yield _remark(f"It has {done}, and the earlier home has no others.")


def _crashes(now: Measurement, before: Measurement | None) -> Iterator[Finding]:
    """An error is no noise, so a new one never passes, however few points it costs."""
    if crashes := now.crashes:
        new = [crashes[key] for key in crashes if not (before and key in before.crashes)]
        text = f"Trials that ended in an error: {len(crashes):,}"
        if new:
            yield _doubt(f"{text}. Mend it, and run with --retry-failed. One says: {new[0].said}")
        else:
            yield _remark(f"{text}, as in the earlier home. One says: {next(iter(crashes.values())).said}")


def _overlap(before: Measurement, comparison: Comparison | None) -> Finding:
    shared, earlier = comparison.tasks if comparison else 0, len({key.task for key in before.scored})
    text = f"{shared:,} of the earlier home's {earlier:,} scored tasks"
    if not comparison or shared < max(LEAST_TASKS, LEAST_SHARE * earlier):
        if before.dropped:
            return _remark(f"The earlier race dropped it, so only {shared:,} tasks compare. {_BASELINE}.")
        if not earlier:
            return _doubt("The earlier home scored none of its tasks, so there is nothing to compare.")
        return _doubt(
            f"Too little in common: {text} are scored now too, with the same question and expected answer. "
            f"It takes at least {LEAST_TASKS}, and at least half."
        )
    if unpaired := len(before.scored.keys() - comparison.paired):
        return Finding(Status.PASSED, f"Compared on {text}. Earlier trials with no match now: {unpaired:,}.")
    return Finding(Status.PASSED)


def _losses(compared: Mapping[Subject, Comparison], margin: float) -> Iterator[tuple[Subject, Finding]]:
    """A finding for each subject that lost more than the margin."""
    changes = [each.change for each in compared.values()]
    worse = regressed(changes, margin)
    unclear = undecided(changes, [each.change_by_task for each in compared.values()], margin)
    for at, (subject, each) in enumerate(compared.items()):
        lost = f"It lost {-100 * each.difference.value:.1f} points"
        if at in worse:
            yield (
                subject,
                Finding(Status.FAILED, f"{lost}, beyond the margin of {100 * margin:g} and beyond noise."),
            )
        elif at in unclear:
            yield subject, _doubt(f"{lost}, but its tasks are in too few clusters to tell that from noise.")
        elif each.change.is_beyond(margin):
            yield subject, _remark(f"{lost}, which noise could explain. More tasks would tell.")


def _limits(
    subject: Subject, now: Measurement, accuracy: Rate | None, limits: Thresholds
) -> Iterator[Finding]:
    share = "accuracy" if subject.stage == ANSWERS else "share of tasks delivered"
    for flag, limit, sign, what, value, unit in (
        ("--min-accuracy", limits.min_accuracy, -1, share, accuracy.value if accuracy else None, ""),
        ("--max-latency", limits.max_latency, 1, "median time", now.latency, " s"),
        ("--max-usd", limits.max_usd, 1, "cost of a question", now.usd, " USD"),
    ):
        if limit is None:
            continue
        if value is None:
            yield _doubt(f"Its {what} is not measured, so {flag} cannot be checked.")
        elif round(sign * (value - limit), 12) > 0:
            yield Finding(Status.FAILED, f"Its {what}, {value:.6g}{unit}, misses {flag} {limit:g}.")
        else:
            yield Finding(Status.PASSED)


def judge(
    now: Measurements,
    before: Measurements | None,
    thresholds: Thresholds,
    only: Mapping[str, Set[str]],
    stale: Mapping[str, Sequence[str]],
    models: bool = True,
) -> Gate:
    """Limits spare `none` and `oracle`, which nobody ships, unless `only` names them."""
    subjects, present = select(now, before, only, models), with_results(now)
    earlier = {
        subject: aligned(each, now[subject]) if subject in present else each
        for subject, each in (before or {}).items()
        if each.measured
    }
    both = (subject for subject in subjects if subject in present and subject in earlier)
    compared = {subject: found for subject in both if (found := compare(earlier[subject], now[subject]))}
    answered = {(each.suite, each.strategy) for each in subjects if each.stage == ANSWERS and each in present}
    losses = dict(_losses(compared, thresholds.margin))

    def findings(subject: Subject, accuracy: Rate | None) -> Iterator[Finding]:
        spared = base_of(subject.strategy) in (FLOOR, CEILING) and "strategy" not in only
        has_answers = subject.stage != ANSWERS and (subject.suite, subject.strategy) in answered
        limited = thresholds.has_limits and not (spared or has_answers)
        if thresholds.has_limits and spared:
            yield _remark("Limits apply to it only if --only names it.")
        if subject in present:
            yield from _crashes(now[subject], earlier.get(subject))
        if before is None and not limited:
            return
        if subject not in present:
            yield _absence(subject, now.get(subject), limited or subject in earlier)
            return
        if subject in losses:
            yield losses[subject]
        if subject in earlier:
            yield _overlap(earlier[subject], compared.get(subject))
        elif before and subject in before and before[subject].dropped:
            yield _remark(f"The earlier race weeded it out, so no task compares. {_BASELINE}.")
        elif before is not None:
            yield _remark("The earlier home did not measure it.")
        if limited:
            yield from _limits(subject, now[subject], accuracy, thresholds)
        if limited or subject in earlier:
            yield from _progress(now[subject], earlier.get(subject))

    def verdict(subject: Subject) -> Verdict:
        accuracy = accuracy_of(now[subject]) if subject in present else None
        found = sorted(findings(subject, accuracy), key=lambda each: list(Status).index(each.status))
        status, reasons = _gravest(each.status for each in found), [each.text for each in found if each.text]
        if subject.suite in stale and status != Status.SKIPPED:
            status, reasons = Status.INCONCLUSIVE, ["Its results are stale.", *reasons]
        return Verdict(subject, status, reasons, now.get(subject), accuracy, compared.get(subject))

    return Gate(list(map(verdict, subjects)), stale, before is not None)
