"""`ctxbench invalidate`: takes attempts out of every comparison by hand, or puts them back."""

from collections.abc import Mapping, Sequence, Set

from benchmark_assets.cli.homes import alone_in
from benchmark_assets.cli.terminal import LiveProgress, say, short, show
from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.launcher import Caller, Launcher
from benchmark_assets.pipeline.runs import made_by
from benchmark_assets.pipeline.scope import read_only
from benchmark_assets.report.table import Table, counted
from benchmark_assets.results import validity
from benchmark_assets.results.parquet import Row
from benchmark_assets.results.views import results_of, rows
from benchmark_tasks.data.errors import CtxbenchError

LONGEST_REASON = 1000

_ATTEMPTS = """select attempt_id, round, finished_at, suite, cell, model, strategy, harness, device
    from stored.current"""


def _list(home: Home) -> None:
    sql = """select number::text as "Number", made_at as "Made", reason as "Reason", count(*) as "Attempts"
        from stored.invalid i where i.number is not null group by i.number, made_at, reason
        order by i.number"""
    with results_of(home) as connection:
        if found := rows(connection, sql):
            show(Table.listing("Invalidations", found, 3))
        else:
            say("Nothing is invalidated by hand. To do that, give --reason.")


def _chosen(home: Home, only: Mapping[str, Set[str]], run: str | None) -> list[Row]:
    with results_of(home) as connection:
        attempts: list[Row] = list(rows(connection, _ATTEMPTS))
    if attempts and run is not None:
        attempts = made_by(home, run, attempts)
    attempts = [each for each in attempts if all(each[axis] in names for axis, names in only.items())]
    if not attempts:
        raise CtxbenchError("No attempt of the study matches, so nothing was invalidated.")
    return attempts


def invalidate(
    home: Home, reason: str | None, only: Sequence[str], run: str | None, undo: int | None
) -> None:
    if not home.study.exists():
        raise CtxbenchError(f"{short(home.path)} holds no results. Run a study first, or give --home.")
    narrowed = bool(only) or run is not None
    if undo is not None and (reason is not None or narrowed):
        raise CtxbenchError("--undo takes back one whole invalidation. Give it alone.")
    if undo is None and reason is None and not narrowed:
        _list(home)
        return
    reason = " ".join((reason or "").encode(errors="replace").decode().split())
    if undo is None and not 0 < len(reason) <= LONGEST_REASON:
        raise CtxbenchError(f"Say why with --reason, in up to {LONGEST_REASON:,} characters.")
    experiment = recall(home)
    axes = read_only(experiment.study, only)
    with alone_in(home), Launcher(experiment, Caller(LiveProgress())) as launcher:
        if undo is None:
            attempts = _chosen(home, axes, run)
            number = validity.invalidate(home, attempts, reason)
            cure = f"`ctxbench invalidate --undo {number}` takes that back"
            say(f"Invalidated {counted(len(attempts), 'attempt')}. {cure}.")
        else:
            validity.undo(home, undo)
            say(f"Invalidation {undo} is undone.")
        launcher.report()
    say(f"Report: {short(home.report / 'index.html')}")
