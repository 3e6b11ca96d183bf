"""`ctxbench run`: asks the pipeline for the study, then prints how it ended."""

from benchmark_assets.cli.homes import alone_in, say_study
from benchmark_assets.cli.signals import stop_on_signals
from benchmark_assets.cli.terminal import LiveProgress, printable, say, short, show
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline import order
from benchmark_assets.pipeline.launcher import Caller
from benchmark_assets.pipeline.scope import Scope


def _close(outcome: order.Outcome, home: Home) -> None:
    for each in outcome.closing.shown:
        if isinstance(each, str):
            print(printable(each))
        else:
            show(each)
    print(f"Report: {short(home.report / 'index.html')}")
    if outcome.troubles:
        say("\n".join(["", *outcome.closing.problems]))
    if any(each.errors + each.budget_stops > each.resumable for each in outcome.troubles):
        say("Attempts that broke on their own task are run again only with --retry-failed.")
    if outcome.gone:
        say(
            f"Earlier attempts that no longer count, since the study, its data or the code changed: "
            f"{outcome.gone:,}. The `history` view keeps them, with their grades."
        )
    for problem in outcome.unfinished:
        say(f"Error: {problem} The same command finishes what is missing.")


def run(scope: Scope) -> bool:
    """Whether all that the run covered is free of errors, budget stops and failed audits."""
    home = scope.experiment.home
    order.check(scope)
    if home.fleet.exists():
        stop_on_signals()  # so that the workers are told
    home.create()
    say_study(scope.experiment)
    with alone_in(home):
        try:
            # Marked early too, so that `advise` and `query` find it while the run goes on.
            outcome = order.measure(scope, Caller(LiveProgress()), stores_built=home.mark_as_last)
        finally:
            if home.study.exists():
                home.mark_as_last()
    _close(outcome, home)
    return not outcome.causes
