"""`ctxbench check`: a gate for CI."""

import re
from collections.abc import Sequence
from math import isfinite
from pathlib import Path

from benchmark_assets.cli.criteria import read_margin, read_seconds
from benchmark_assets.cli.homes import measured
from benchmark_assets.cli.terminal import printable, short, show
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.scope import read_only
from benchmark_assets.report.gate import as_junit, as_markdown, headline, noteworthy, questions, table
from benchmark_assets.results.advice.freshness import why_stale
from benchmark_assets.results.gate.measurements import measurements_of
from benchmark_assets.results.gate.verdicts import Gate, Status, Thresholds, judge
from benchmark_tasks.data.errors import CtxbenchError, some

EXIT_CODES = {Status.PASSED: 0, Status.FAILED: 1, Status.INCONCLUSIVE: 3}


def _read_accuracy(text: str) -> float:
    """Up to 1 it is a share, and above that a percentage."""
    found = re.fullmatch(r"\s*(\d{1,3}(?:\.\d*)?|\.\d+)\s*(%?)\s*", text)
    if not found or float(found[1]) > 100:
        raise CtxbenchError(f"--min-accuracy {text}: give a share of the tasks, as 80% or 0.8.")
    return float(found[1]) / (100 if found[2] or float(found[1]) > 1 else 1)


def read_thresholds(margin: str, accuracy: str | None, latency: str | None, usd: float | None) -> Thresholds:
    if usd is not None and not isfinite(usd):
        raise CtxbenchError(f"--max-usd {usd}: give an amount, such as 0.001.")
    return Thresholds(
        read_margin(margin),
        None if accuracy is None else _read_accuracy(accuracy),
        None if latency is None else read_seconds(latency, "--max-latency"),
        usd,
    )


def _earlier_home(path: Path, present: Home) -> Home:
    home = Home.for_reading(path)
    if not home.exists():
        markers = (*home.path.glob("*/ctxbench.json"), *home.path.glob(".ctxbench/*/ctxbench.json"))
        near = some(sorted(short(marker.parent) for marker in markers))
        hint = f"Did you mean {near}?" if near else "Give a copy of the folder .ctxbench/<study>."
        raise CtxbenchError(f"--against {path}: that is not a home. {hint}")
    if home.path == present.path:
        raise CtxbenchError(
            f"--against {path}: that is the home being checked. Copy a home before the change, or set --home."
        )
    return home


def _tell(gate: Gate) -> None:
    if gate.verdicts:
        show(table(gate))
    for each in noteworthy(gate):
        heading = f"\n{each.subject.suite}: {each.subject.name} {each.status}."
        broke = questions(each)
        print(printable("\n".join([" ".join([heading, *each.reasons, *broke[:1]]), *broke[1:]])))
    print(printable("\n".join(["", *gate.doubts, headline(gate)])))


def check(
    home: Home,
    against: Path | None,
    thresholds: Thresholds,
    only: Sequence[str],
    markdown: Path | None,
    junit: Path | None,
    models: bool = True,
) -> int:
    """Prints the verdicts, writes the files that are asked for, and returns the exit code."""
    if against is None and not thresholds.has_limits:
        raise CtxbenchError("Give --against HOME, or one of --min-accuracy, --max-latency and --max-usd.")
    experiment = measured(home)
    part = read_only(experiment.study, only)
    before = None if against is None else measurements_of(_earlier_home(against, home))
    now = measurements_of(home)
    suites = [suite for suite in experiment.study.suites if suite in part.get("suite", {suite})]
    stale = {suite: why for suite in suites if (why := why_stale(experiment, suite))}
    unbuilt = (suite for suite in suites if not home.suite(suite).is_built())
    stale = {suite: ["The suite has not been run."] for suite in unbuilt} | stale
    gate = judge(now, before, thresholds, part, stale, models)
    _tell(gate)
    for file, written in ((markdown, as_markdown), (junit, as_junit)):
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(written(gate), encoding="utf-8")
    return EXIT_CODES[gate.status]
