"""Whether one strategy saved anything against a control. A cheaper wrong answer never does.

The smaller of two gains is shown: on the correct attempts alone, and for each correct answer with the wrong
attempts counted. The verdict describes the attempts that were run, and has no interval.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from benchmark_assets.results.parquet import Row

Measure = Callable[[Row], float | None]


def tokens(row: Row) -> float | None:
    if row["calls_unknown"] or row["prompt_tokens"] is None:
        return None
    return float(row["prompt_tokens"] + row["completion_tokens"])


def usd(row: Row) -> float | None:
    return None if row["calls_unknown"] else float(row["usd_measured"])


def per_correct(found: Sequence[Row], measure: Measure) -> float | None:
    known = [value for row in found if (value := measure(row)) is not None]
    correct = sum(bool(row["correct"]) for row in found)
    return sum(known) / correct if correct and len(known) == len(found) else None


def _when_right(found: Sequence[Row], tasks: Counter[str], measure: Measure) -> float:
    """The mean of each task's correct attempts, added up over the same tasks on both sides."""
    right = [row for row in found if row["correct"] and row["task_id"] in tasks]
    counts = Counter(row["task_id"] for row in right)
    return sum((measure(row) or 0) / counts[row["task_id"]] for row in right)


def _change(ours: Sequence[Row], control: Sequence[Row], tasks: Counter[str], measure: Measure) -> str:
    own, theirs = per_correct(ours, measure), per_correct(control, measure)
    if own is None or theirs is None or not (before := _when_right(control, tasks, measure)):
        return ""
    low, high = sorted([own / theirs - 1, _when_right(ours, tasks, measure) / before - 1])
    what = "tokens" if measure is tokens else "cost"
    if high <= -0.005:
        return f"saves {-high:.0%} of {what}"
    return f"adds {low:.0%} to {what}" if low >= 0.005 else f"no clear change in {what}"


def verdict(ours: Sequence[Row], control: Sequence[Row]) -> str:
    asked = [{(row["task_id"], row["repeat"]) for row in side} for side in (ours, control)]
    if asked[0] != asked[1] or any(row["resumable"] for row in (*ours, *control)):
        return "unfinished"
    own, theirs = (Counter(row["task_id"] for row in side if row["correct"]) for side in (ours, control))
    if not own:
        return "no correct answer"
    if not theirs:
        return "correct where the control never was"
    if own.total() < theirs.total():
        return "fewer correct answers"
    if worse := len(theirs - own):
        return f"fewer correct answers on {worse:,} of the tasks"
    changes = (_change(ours, control, theirs, measure) for measure in (tokens, usd))
    return ", ".join(filter(None, changes)) or "usage unknown"
