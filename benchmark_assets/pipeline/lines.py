"""What a run says of a suite's snapshot and stores."""

from collections.abc import Iterator
from datetime import UTC, datetime

from benchmark_assets.home.experiment import Experiment
from benchmark_tasks.data.origin import Live
from benchmark_tasks.suites.suite import RECORDS

MOST_SIZES = 5


def _age(moment: str) -> str:
    minutes = max(0, (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    for unit, length in (("days", 1440), ("hours", 60), ("minutes", 1)):
        if minutes >= 2 * length:
            return f"{minutes // length:,.0f} {unit} ago"
    return "just now"


def snapshot_line(experiment: Experiment, name: str) -> str:
    """Empty for local data, which is always as it is now."""
    suite, folder = experiment.study.suites[name], experiment.home.suite(name)
    used, seen = folder.in_force(suite)[-1], folder.candidate(suite)
    if suite.snapshot:
        return f"{name}/snapshot: pinned to {used.sha256[:12]}, captured {_age(used.captured_at)}."
    if not isinstance(suite.data, Live):
        return ""
    last = seen if seen and seen.sha256 == used.sha256 else used
    cure = "`ctxbench refresh` fetches it again"
    return f"{name}/snapshot: {used.sha256[:12]}, fetched {_age(last.captured_at)}. {cure}."


def store_lines(experiment: Experiment, name: str) -> Iterator[str]:
    suite, manifest = experiment.study.suites[name], experiment.home.suite(name).manifest()
    sizes = [store.size for store in manifest.stores]
    stores = "stores of " + ", ".join(f"{size:,}" for size in sizes)
    if len(sizes) > MOST_SIZES:
        stores = f"{len(sizes):,} stores of {min(sizes):,} to {max(sizes):,}"
    unit, count = suite.record_unit, suite.real_records(manifest.snapshot, sizes)
    real = "real " * (unit == RECORDS)  # as opposed to their padding
    yield f"{name}/store: {count:,} {real}{unit}, in {stores}."
    yield from (f"Warning: {warning}" for warning in manifest.warnings)
