"""`ctxbench run`: the study's assets in order, then the closing tables."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime

from benchmark_assets.cli.homes import alone_in, say_study
from benchmark_assets.cli.refresh import take_snapshot
from benchmark_assets.cli.signals import stop_on_signals
from benchmark_assets.cli.terminal import LiveProgress, printable, say, short, show
from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.pipeline.fleet.checks import check_fleet
from benchmark_assets.pipeline.instance import open_instance
from benchmark_assets.pipeline.launcher import Launcher
from benchmark_assets.pipeline.scope import Scope
from benchmark_assets.report.summary import summarise
from benchmark_assets.report.write import write_report
from benchmark_assets.results.advice.freshness import UNFINISHED, note_run
from benchmark_assets.results.earlier import current_attempts, drop_stale_indexes
from benchmark_assets.results.views import results_of, rows
from benchmark_assets.runner.fresh import begin_fresh, end_fresh
from benchmark_assets.runner.race import Race
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.tracing.langfuse_tracer import open_tracer
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.origin import Live
from benchmark_tasks.suites.suite import RECORDS

MOST_SIZES = 5

# With no cell, the fault is no attempt's.
_FAILED_AUDITS = """
    select distinct suite, cell from stored.current semi join stored.faults using (attempt_id, finished_at)
    union all select suite, null from audits where outcome = 'failed' and failed = 0"""

_OUT_OF_MONEY = """
    from stored.current where suite = ? and list_contains(?, cell) and list_contains(?, task_id)
    and 'budget_stop' in (status, judge_stop) limit 1"""

_FINISHED = """
    select cell, count(*) from stored.current
    where suite = ? and list_contains(?, task_id) and not resumable and judge_stop is null group by cell"""


def _age(moment: str) -> str:
    minutes = max(0, (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds() // 60)
    for unit, length in (("days", 1440), ("hours", 60), ("minutes", 1)):
        if minutes >= 2 * length:
            return f"{minutes // length:,.0f} {unit} ago"
    return "just now"


def _say_kept(experiment: Experiment, name: str) -> None:
    suite, folder = experiment.study.suites[name], experiment.home.suite(name)
    used, seen = folder.in_force(suite)[-1], folder.candidate(suite)
    if suite.snapshot:
        say(f"{name}/snapshot: pinned to {used.sha256[:12]}, captured {_age(used.captured_at)}.")
    elif isinstance(suite.data, Live):
        last = seen if seen and seen.sha256 == used.sha256 else used
        cure = "`ctxbench refresh` fetches it again"
        say(f"{name}/snapshot: {used.sha256[:12]}, fetched {_age(last.captured_at)}. {cure}.")


def _snapshot(experiment: Experiment, launcher: Launcher, name: str) -> bool:
    """False if the source failed. The run then goes on with that same source's last good snapshot."""
    suite, folder = experiment.study.suites[name], experiment.home.suite(name)
    try:
        if folder.needs_capture(suite):
            take_snapshot(experiment, launcher, name)
    except CtxbenchError as error:
        if not folder.history(suite):
            raise
        say(f"Error: {error}")
        say(f"Going on with the snapshot of {folder.in_force(suite)[-1].captured_at}.")
        return False
    _say_kept(experiment, name)
    return True


def _race(work: Workload, launcher: Launcher, scope: Scope, margin: float) -> list[str]:
    unfinished, asked = list[str](), defaultdict[Cell, frozenset[str]](frozenset)

    def launch(cells: Sequence[Cell], tasks: frozenset[str]) -> bool:
        """Only the tasks that are new to a cell, so that a failed attempt is retried once."""
        by_new = defaultdict[frozenset[str], list[tuple[str, Cell]]](list)
        with results_of(work.home) as connection:
            finished = dict(connection.execute(_FINISHED, [work.name, list(tasks)]).fetchall())
        for cell in cells:
            lacking = finished.get(cell.key, 0) < sum(1 for _ in work.attempts(cell, tasks))
            again = scope.retry_failed or launcher.run.fresh_since or cell.base in work.study.plugins
            if (new := tasks - asked[cell]) and (lacking or again):
                by_new[new].append((work.name, cell))
            asked[cell] |= tasks
        for new, placed in by_new.items():
            unfinished.extend(launcher.cells(placed, new, scope.retry_failed, say))
        with results_of(work.home) as connection:
            stopped = rows(connection, _OUT_OF_MONEY, work.name, [cell.key for cell in cells], list(tasks))
        return not (unfinished or stopped)

    Race(work, scope.limit, margin, launch, say).run(scope.cells(work.name))
    return unfinished


def _answer(experiment: Experiment, launcher: Launcher, scope: Scope, ledger: Ledger) -> list[str]:
    if scope.race is None:
        cells = [(name, cell) for name in scope.suites() for cell in scope.cells(name)]
        return launcher.cells(cells, scope.limit, scope.retry_failed, say)
    works = (Workload(experiment, name, ledger) for name in scope.suites())
    return [problem for work in works for problem in _race(work, launcher, scope, scope.race)]


def _measure(
    experiment: Experiment, launcher: Launcher, scope: Scope, ledger: Ledger
) -> tuple[bool, list[str]]:
    """Whether every source could be read, and what kept workers from finishing their cells."""
    readable = [_snapshot(experiment, launcher, name) for name in scope.suites()]
    for name in scope.suites():
        launcher.store(name)
        manifest = experiment.home.suite(name).manifest()
        sizes = [store.size for store in manifest.stores]
        stores = "stores of " + ", ".join(f"{size:,}" for size in sizes)
        if len(sizes) > MOST_SIZES:
            stores = f"{len(sizes):,} stores of {min(sizes):,} to {max(sizes):,}"
        suite = experiment.study.suites[name]
        unit, count = suite.record_unit, suite.real_records(manifest.snapshot, sizes)
        real = "real " * (unit == RECORDS)  # as opposed to their padding
        say(f"{name}/store: {count:,} {real}{unit}, in {stores}.")
        for warning in manifest.warnings:
            say(f"Warning: {warning}")
    experiment.home.mark_as_last()  # so that `advise` and `query` find it while the run goes on
    for name in scope.suites():
        for strategy in scope.strategies(name):
            launcher.retrieval(name, strategy, scope.limit)
    unfinished = _answer(experiment, launcher, scope, ledger)
    for name, read in zip(scope.suites(), readable, strict=True):
        problem = "The last run left cells unfinished." if unfinished else None
        note_run(experiment, name, problem if read else "The last run could not read the data.")
    launcher.report()
    for name in scope.suites():
        experiment.home.suite(name).rebuilding.unlink(missing_ok=True)
    return all(readable), unfinished


def _close(experiment: Experiment, scope: Scope) -> bool:
    """Whether all that the run covered is free of errors, budget stops and failed audits."""
    with results_of(experiment.home) as connection:
        summary = summarise(experiment, connection)
        troubled = rows(connection, "from coverage where errors or budget_stops")
        failed = rows(connection, _FAILED_AUDITS)
    for suite in summary.suites:
        for table in suite.brief:
            show(table)
        for line in filter(None, (*suite.cautions, suite.audited, *suite.alarms)):
            print(printable(line))
        if (advice := suite.advice).choice:
            lines = (advice.stale, f"{advice.line}. `ctxbench advise` says why.", " ".join(advice.caveats))
            print(printable("\n".join(filter(None, lines))))
    print(f"\n{summary.coverage}\n{summary.spending}\nReport: {short(experiment.home.report / 'index.html')}")
    covered = {
        (name, key)
        for name in scope.suites()
        for key in (*scope.strategies(name), *(cell.key for cell in scope.cells(name)))
    }
    troubled = [row for row in troubled if (row["suite"], row["key"]) in covered]
    if troubled:
        say("\n".join(["", *(problem for suite in summary.suites for problem in suite.problems)]))
    if any(row["errors"] + row["budget_stops"] > row["resumable"] for row in troubled):
        say("Attempts that broke on their own task are run again only with --retry-failed.")
    answered = {(name, None) for name in scope.suites() if scope.models}
    return not troubled and not {(row["suite"], row["cell"]) for row in failed} & {*covered, *answered}


def _ran_out_of_money(experiment: Experiment) -> bool:
    with results_of(experiment.home) as connection:
        return bool(rows(connection, "from coverage where budget_stops"))


def _note_failure(experiment: Experiment, scope: Scope, problem: str) -> None:
    """A report that is left from an earlier run would still give that run's confidence."""
    for name in scope.suites():
        note_run(experiment, name, problem)
    if (experiment.home.report / "index.html").exists():
        with suppress(Exception), results_of(experiment.home) as connection:  # the first fault is the news
            write_report(recall(experiment.home), connection)


def run(experiment: Experiment, scope: Scope, fresh: bool = False) -> bool:
    study, home = experiment.study, experiment.home
    experiment.load_keys()
    scope.check_prices()
    check_fleet(experiment, (cell for name in scope.suites() for cell in scope.cells(name)))
    if home.fleet.exists():
        stop_on_signals()  # so that the workers are told
    home.create()
    say_study(experiment)
    with alone_in(home), ExitStack() as opened:
        ledger = opened.enter_context(closing(Ledger(home.ledger, study.budget.usd)))
        resources = {
            "progress": LiveProgress(),
            "ledger": ledger,
            "gateway": Gateway(ledger, study.every_model, say),
            "langfuse": opened.enter_context(closing(open_tracer(say))),
        }
        since = begin_fresh(home) if fresh else ""
        launcher = Launcher(
            experiment, opened.enter_context(open_instance(home)), resources, fresh_since=since
        )
        before = current_attempts(home)
        for name in scope.suites():
            note_run(experiment, name, UNFINISHED)
        try:
            readable, unfinished = _measure(experiment, launcher, scope, ledger)
        except KeyboardInterrupt:
            say("Stopped. Finished attempts are kept, and the same command carries on.")
            _note_failure(experiment, scope, "The last run was stopped.")
            raise
        except Exception:
            _note_failure(experiment, scope, "The last run failed.")
            raise
        finally:
            if home.study.exists():
                home.mark_as_last()
        clean = _close(experiment, scope)
        if not unfinished and (clean or not _ran_out_of_money(experiment)):
            end_fresh(home)
        drop_stale_indexes(home)
        if before and (gone := len(before - current_attempts(home))):
            say(
                f"Earlier attempts that no longer count, since the study, its data or the code changed: "
                f"{gone:,}. The `history` view keeps them, with their grades."
            )
        for problem in unfinished:
            say(f"Error: {problem} The same command finishes what is missing.")
        return clean and readable and not unfinished
