"""A cell's figures, as its materializations show them, and the faults that fail them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from statistics import fmean

from benchmark_assets.results.parquet import Row, read_rows
from benchmark_assets.results.statistics import rate
from benchmark_assets.results.validity import invalid_attempts
from benchmark_assets.runner.workload import Part, Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_tasks.suites.task import UNREADABLE

MOST_REASONS = 3
BATCH = 500

_SPENT = ("tokens_injected", "prompt_tokens", "completion_tokens", "usd")
_GRADED = ("attempt_id", "round", "task_id", "cluster", "correct", "judge_stop", "reason", *_SPENT)


def _spending(rows: Sequence[Row]) -> dict[str, float]:
    """Tokens are a question's mean, and are left out where none is known. `usd` is the whole cell's."""
    names = {"context_tokens": "tokens_injected", **{name: name for name in _SPENT[1:3]}}
    known = {name: [row[column] for row in rows if row[column] is not None] for name, column in names.items()}
    means = {name: round(fmean(values), 1) for name, values in known.items() if values}
    usd = fsum(row["usd"] for row in rows)
    return {**means, "usd": usd, "usd_per_question": usd / len(rows)} if rows else {}


def _accuracy(rows: Sequence[Row]) -> dict[str, float | str]:
    clusters = defaultdict[str, list[bool]](list)
    for row in (scored := [row for row in rows if row["correct"] is not None]):
        clusters[row["cluster"]].append(row["correct"])
    if not scored:
        return {}
    found = rate(
        [(sum(each), len(each)) for each in clusters.values()], len({row["task_id"] for row in scored})
    )
    return {"accuracy": round(found.value, 4), "interval_95": f"{found.low:.2f}–{found.high:.2f}"}


def _causes(what: str, reasons: Iterable[str]) -> str:
    counted = Counter(reasons).most_common(MOST_REASONS)
    return " ".join(f"{count:,} {what}{'s' * (count > 1)} failed: {reason}" for reason, count in counted)


def of_answers(work: Workload, cell: Cell, ledger: Ledger, part: Part) -> tuple[dict[str, float], str]:
    """What the cell has spent, and why attempts in the part that was asked for failed, if any did."""
    current = [attempt.id for attempt in work.attempts(cell)]
    asked = set(current if part is None else (attempt.id for attempt in work.attempts(cell, part)))
    columns, rows = (*_SPENT, "attempt_id", "status", "reason"), list[Row]()
    for at in range(0, len(current), BATCH):
        for key, row in ledger.attempts.latest(current[at : at + BATCH]).items():
            rows.append({name: row.get(name) for name in columns} | {"attempt_id": key})
    stopped = (
        row for row in rows if row["attempt_id"] in asked and row["status"] in ("error", "budget_stop")
    )
    reasons = (row["reason"] or row["status"] for row in stopped)
    return _spending(rows), _causes("attempt", (each for each in reasons if not each.startswith(UNREADABLE)))


def of_grades(work: Workload, cell: Cell) -> tuple[dict[str, float | str], str]:
    """The figures of the valid attempts at every scale, and why the judge gave no verdict, if it did not."""
    invalid = invalid_attempts(work.home, work.name)
    rows = list(read_rows(work.home.partition("grades", work.name, cell.key), _GRADED))
    valid = [row for row in rows if (row["attempt_id"], row["round"]) not in invalid]
    unjudged = (row["reason"] or row["judge_stop"] for row in rows if row["judge_stop"])
    return {**_accuracy(valid), **_spending(valid)}, _causes("verdict", unjudged)


def of_retrieval(rows: Sequence[Row]) -> str:
    """Why measurements failed, if any did."""
    errors = (row["error"] for row in rows if row["error"] is not None)
    return _causes("measurement", (each for each in errors if not each.startswith(UNREADABLE)))
