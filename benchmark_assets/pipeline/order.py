"""The order of work. The command line, the UI's jobs and the sensors all come here, with the run lock held.

    snapshot, store  ->  retrieval  ->  answers, grades (in a race or not)  ->  audits, report

One Dagster run cannot span two kinds of partition, so each step is a run of its own.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.closing import Closing, Trouble
from benchmark_assets.pipeline.fleet.checks import check_fleet
from benchmark_assets.pipeline.launcher import Caller, Launcher
from benchmark_assets.pipeline.lines import snapshot_line, store_lines
from benchmark_assets.pipeline.scope import Scope
from benchmark_assets.results.advice.freshness import UNFINISHED, note_run
from benchmark_assets.results.earlier import current_attempts, drop_stale_indexes
from benchmark_assets.runner.fresh import begin_fresh, end_fresh
from benchmark_partitions.cells import Cell, cells_of
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text
from benchmark_tasks.suites.suite import NA

_WITH_MODELS = "run_with_models"


@dataclass(frozen=True)
class Outcome:
    """How a run ended, within its scope.

    `unread` says why a source gave way to its last good snapshot, `skipped` why a suite was given up, and
    `unfinished` what kept workers from their cells. `gone` counts the attempts that are no longer current.
    """

    closing: Closing
    troubles: Sequence[Trouble]
    failed_audit: bool
    unread: Sequence[str]
    skipped: Sequence[str]
    unfinished: Sequence[str]
    gone: int

    @property
    def causes(self) -> list[str]:
        """Why the run failed in part. Empty if it did not."""
        problems = (self.closing.problems or ["Some attempts ended in errors."]) if self.troubles else []
        alarms = (self.closing.alarms or ["An audit failed."]) if self.failed_audit else []
        return [*self.unread, *self.skipped, *self.unfinished, *problems, *alarms]


class _Study:
    """One pass over the steps, and what went wrong on the way."""

    def __init__(self, scope: Scope, launcher: Launcher, attended: bool) -> None:
        self._scope, self._launcher, self._attended = scope, launcher, attended
        self._experiment, self._say = scope.experiment, launcher.say
        self.suites = scope.suites()
        self.unread: dict[str, str] = {}
        self.skipped: list[str] = []
        self.unfinished: list[str] = []

    def for_each_suite(self, step: Callable[[str], None]) -> None:
        """Where nobody is there to mend it, one suite's fault does not hold back the others' results."""
        for name in list(self.suites):
            try:
                step(name)
            except CtxbenchError as error:
                self.skipped.append(f"{name}: {error}")
                if self._attended:
                    raise
                if self.suites == [name]:
                    raise CtxbenchError(" ".join(self.skipped)) from None
                self.suites.remove(name)
                note_run(self._experiment, name, "The last run failed.")

    def snapshot(self, name: str) -> None:
        """If the source fails, the run goes on with that same source's last good snapshot."""
        suite, folder = self._experiment.study.suites[name], self._experiment.home.suite(name)
        try:
            self._launcher.snapshot_if_due(name)
        except CtxbenchError as error:
            if not folder.history(suite):
                raise
            self.unread[name] = str(error)
            self._say(f"Error: {error}")
            self._say(f"Going on with the snapshot of {folder.in_force(suite)[-1].captured_at}.")
        else:
            if line := snapshot_line(self._experiment, name):
                self._say(line)

    def store(self, name: str) -> None:
        self._launcher.store(name)
        for line in store_lines(self._experiment, name):
            self._say(line)

    def _race_is_run(self, name: str, margin: float) -> bool:
        scope, cells, receipts = self._scope, self._scope.cells(name), self._launcher.receipts
        again = scope.retry_failed or scope.fresh or any(cell.base in scope.study.plugins for cell in cells)
        return not cells or (not again and receipts.holds(receipts.race(name, cells, scope.limit, margin)))

    def expect(self, name: str) -> None:
        """Tells the progress what is to come, so that it knows the time left for the whole."""
        scope, racing = self._scope, self._scope.race is not None
        for strategy in scope.strategies(name):
            self._launcher.expect_retrieval(name, strategy, scope.limit)
        if scope.race is None or not self._race_is_run(name, scope.race):
            for cell in scope.cells(name):
                self._launcher.expect_cell(name, cell, scope.limit, scope.retry_failed, racing)

    def retrieval(self, name: str) -> None:
        for strategy in self._scope.strategies(name):
            self._launcher.retrieval(name, strategy, self._scope.limit)

    def _race(self, name: str, margin: float) -> None:
        scope, cells = self._scope, self._scope.cells(name)
        if not self._race_is_run(name, margin):
            from benchmark_assets.pipeline.racing import race  # with DuckDB and SciPy

            self.unfinished += race(self._launcher, name, cells, scope.limit, margin, scope.retry_failed)
        elif cells:
            self._say(f"{name}/race: up to date.")
        for cell in cells:
            self._launcher.progress.forecast.settle(f"{name}/answers {cell.key}")

    def _in_full(self, *names: str) -> None:
        cells = [(name, cell) for name in names for cell in self._scope.cells(name)]
        self.unfinished += self._launcher.cells(cells, self._scope.limit, self._scope.retry_failed)

    def cells(self) -> None:
        if (margin := self._scope.race) is not None:
            self.for_each_suite(lambda name: self._race(name, margin))
        elif self._experiment.home.fleet.exists():  # so that no worker waits for another's suite
            self._in_full(*self.suites)
        else:
            self.for_each_suite(self._in_full)

    def report(self) -> None:
        problem = "The last run left cells unfinished." if self.unfinished else None
        for name in self.suites:
            unread = name in self.unread
            note_run(self._experiment, name, "The last run could not read the data." if unread else problem)
        self._launcher.report()
        for name in self.suites:
            self._experiment.home.suite(name).rebuilding.unlink(missing_ok=True)


def _in_order(study: _Study, stores_built: Callable[[], None]) -> None:
    study.for_each_suite(study.snapshot)
    study.for_each_suite(study.store)
    stores_built()
    study.for_each_suite(study.expect)
    study.for_each_suite(study.retrieval)
    study.cells()
    study.report()


def _note_failure(scope: Scope, problem: str) -> None:
    """A report that is left from an earlier run would still give that run's confidence."""
    home = scope.experiment.home
    for name in scope.suites():
        note_run(scope.experiment, name, problem)
    if (home.report / "index.html").exists():
        from benchmark_assets.report.write import write_report
        from benchmark_assets.results.views import results_of

        with suppress(Exception), results_of(home) as connection:  # the first fault is the news
            write_report(recall(home), connection)


def _outcome(scope: Scope, study: _Study, gone: int) -> Outcome:
    closing = Closing.of(scope.experiment.home)
    covered: set[tuple[str, str | None]] = {
        (name, key)
        for name in scope.suites()
        for key in (*scope.strategies(name), *(cell.key for cell in scope.cells(name)))
    }
    troubles = [each for each in closing.troubles if (each.suite, each.key) in covered]
    covered |= {(name, None) for name in scope.suites() if scope.models}
    failed = not covered.isdisjoint(closing.failed_audits)
    return Outcome(closing, troubles, failed, [*study.unread.values()], study.skipped, study.unfinished, gone)


def note_run_with_models(home: Home) -> None:
    write_text(home.results / _WITH_MODELS, "")


def has_run_with_models(home: Home) -> bool:
    """Whether the user has started the study, or one of its cells, with models. Until then no sensor pays."""
    answered = (Cell.from_key(file.stem) for file in home.results.glob("answers/*/*.parquet"))
    return (home.results / _WITH_MODELS).exists() or any(cell.model != NA for cell in answered)


def check(scope: Scope) -> None:
    """Refuses what cannot be run, before anything is written."""
    scope.experiment.load_keys()
    scope.check_prices()
    check_fleet(scope.experiment, (cell for name in scope.suites() for cell in scope.cells(name)))


def measure(scope: Scope, caller: Caller, stores_built: Callable[[], None] = lambda: None) -> Outcome:
    """Measures all in the scope that is not yet measured, and ends with a current report."""
    experiment, home = scope.experiment, scope.experiment.home
    with Launcher(experiment, caller, begin_fresh(home) if scope.fresh else "") as launcher:
        before, study = current_attempts(home), _Study(scope, launcher, attended=caller.name != "sensor")
        for name in scope.suites():
            note_run(experiment, name, UNFINISHED)
        if scope.models:
            note_run_with_models(home)
        try:
            _in_order(study, stores_built)
        except KeyboardInterrupt:
            launcher.say("Stopped. Finished attempts are kept, and the same command carries on.")
            _note_failure(scope, "The last run was stopped.")
            raise
        except Exception:
            _note_failure(scope, "The last run failed.")
            raise
    outcome = _outcome(scope, study, len(before - current_attempts(home)) if before else 0)
    out_of_money = outcome.troubles and any(each.budget_stops for each in outcome.closing.troubles)
    if caller.name != "sensor" and not (outcome.unfinished or out_of_money):
        end_fresh(home)
    drop_stale_indexes(home)
    return outcome


def prepare(experiment: Experiment, suite: str, caller: Caller) -> None:
    """The steps before a partition that is materialized by itself."""
    with Launcher(experiment, caller) as launcher:
        launcher.snapshot_if_due(suite)
        launcher.store(suite)


def finish(experiment: Experiment, caller: Caller) -> None:
    """The steps after one: it grades what has been answered, and writes the report. It asks no question."""
    with Launcher(experiment, caller) as launcher:
        for name in (name for name in experiment.study.suites if experiment.home.suite(name).is_built()):
            for cell in cells_of(experiment.study, name):
                if launcher.has_attempts(name, cell):
                    launcher.grades(name, cell)
        launcher.report()
