"""`ctxbench run`: the study's assets in order, then the closing tables."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from filelock import FileLock, Timeout

from benchmark_assets.cli.scope import Scope
from benchmark_assets.cli.terminal import LiveProgress, say, short, show
from benchmark_assets.experiment import Experiment
from benchmark_assets.home import Home
from benchmark_assets.pipeline.instance import open_instance
from benchmark_assets.pipeline.launcher import Launcher
from benchmark_assets.report.summary import summarise
from benchmark_assets.results.views import results_of, rows
from benchmark_resources.endpoints.prices import tariff_of
from benchmark_resources.gateway import Gateway
from benchmark_resources.langfuse_tracer import open_tracer
from benchmark_resources.ledger import Ledger
from benchmark_tasks.errors import CtxbenchError

_RETRIEVAL = ("Tasks", "Tokens", "Recall", "Precision", "Errors")
_ACCURACY = ("Attempts", "Accuracy (95%)", "Context tokens", "Not answered", "Median s")


@contextmanager
def _alone_in(home: Home) -> Iterator[None]:
    lock = FileLock(home.path / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Another run is using this home. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _refresh(experiment: Experiment, launcher: Launcher, name: str) -> bool:
    """Whether the source passed. If not, the run goes on with that same source's last good snapshot."""
    try:
        launcher.snapshot(name)
    except CtxbenchError as error:
        kept = experiment.home.suite(name).snapshot()
        if kept is None or kept.source != str(experiment.study.suites[name].data):
            raise
        say(f"Error: {error}\nGoing on with the snapshot of {kept.captured_at}.")
        return False
    return True


def _measure(experiment: Experiment, launcher: Launcher, scope: Scope) -> bool:
    fresh = [_refresh(experiment, launcher, name) for name in scope.suites()]
    for name in scope.suites():
        launcher.store(name)
        manifest = experiment.home.suite(name).manifest()
        sizes = ", ".join(f"{store.size:,}" for store in manifest.stores)
        say(f"{name}/store: {manifest.snapshot.size:,} real records, in stores of {sizes}.")
        for warning in manifest.warnings:
            say(f"Warning: {warning}")
    for name in scope.suites():
        for strategy in scope.strategies(name):
            launcher.retrieval(name, strategy, scope.limit)
        for cell in scope.cells(name):
            launcher.cell(name, cell, scope.limit, scope.retry_failed)
    launcher.report()
    return all(fresh)


def _close(experiment: Experiment, scope: Scope) -> bool:
    """Whether all that the run covered is free of errors and budget stops."""
    with results_of(experiment.home) as connection:
        summary = summarise(experiment, connection)
        troubled = rows(connection, "from coverage where errors or budget_stops")
    for suite in summary.suites:
        if suite.retrieval.rows:
            show(suite.retrieval.only(_RETRIEVAL, f"Retrieval in {suite.name}"))
        if suite.accuracy.rows:
            title = ", ".join(filter(None, [f"Accuracy in {suite.name}", suite.answers.shared]))
            show(suite.accuracy.only(_ACCURACY, title))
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
    return not troubled


def run(experiment: Experiment, scope: Scope) -> bool:
    study, home = experiment.study, experiment.home
    experiment.load_keys()
    for model in scope.called_models():
        tariff_of(model, study.every_model[model])  # refuses a model with no price, before any work
    home.create()
    say(f"Study `{experiment.name}`, in {short(home.path)}.")
    with _alone_in(home), ExitStack() as opened:
        ledger = opened.enter_context(closing(Ledger(home.ledger, study.budget.usd)))
        resources = {
            "progress": LiveProgress(),
            "ledger": ledger,
            "gateway": Gateway(ledger, study.every_model, say),
            "langfuse": opened.enter_context(closing(open_tracer(say))),
        }
        launcher = Launcher(experiment, opened.enter_context(open_instance(home)), resources)
        try:
            fresh = _measure(experiment, launcher, scope)
        except KeyboardInterrupt:
            say("Stopped. Finished attempts are kept, and the same command carries on.")
            raise
        finally:
            if home.study.exists():
                home.mark_as_last()
        return _close(experiment, scope) and fresh
