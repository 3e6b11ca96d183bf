"""`ctxbench refresh`: reads the study's sources again, and measures nothing."""

from benchmark_assets.cli.homes import alone_in, say_study
from benchmark_assets.cli.terminal import LiveProgress, printable, say
from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.launcher import Caller, Launcher
from benchmark_assets.pipeline.scope import Scope
from benchmark_tasks.data.errors import CtxbenchError


def _refresh(experiment: Experiment, launcher: Launcher, name: str, accept: bool) -> bool:
    suite, folder = experiment.study.suites[name], experiment.home.suite(name)
    before = folder.history(suite)
    try:
        if changes := accept and folder.held_back(suite):
            fetched = folder.required_candidate(suite).captured_at
            say(f"{name}/candidate: accepting what was fetched at {fetched}. {changes}")
        launcher.snapshot(name, accept=bool(changes))
    except CtxbenchError as error:
        stays = f"\nThe snapshot of {before[-1].captured_at} stays." if before else ""
        say(f"Error: {error}{stays}")
        return False
    latest = (history := folder.history(suite))[-1]
    outcome = "new snapshot" if history != before else "unchanged, snapshot"
    pinned = f" The suite stays pinned to {suite.snapshot}." if suite.snapshot else ""
    print(printable(f"{name}: {outcome} {latest.sha256[:12]}, of {latest.size:,} records.{pinned}"))
    return True


def refresh(experiment: Experiment, scope: Scope, accept: bool) -> bool:
    """Whether every source passed its checks. With `accept`, one that is held back is kept, not fetched."""
    home = experiment.home
    experiment.load_keys()
    home.create()
    say_study(experiment)
    with alone_in(home), Launcher(experiment, Caller(LiveProgress())) as launcher:
        passed = [_refresh(experiment, launcher, name, accept) for name in scope.suites()]
        if any(passed):
            if not home.study.exists():  # otherwise its results belong to the study that it remembers
                experiment.remember()
            home.mark_as_last()
    return all(passed)
