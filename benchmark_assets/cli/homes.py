"""How a command enters a home."""

from contextlib import AbstractContextManager

from benchmark_assets.cli.terminal import say, short
from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.locking import taking_turns
from benchmark_tasks.data.errors import CtxbenchError


def say_study(experiment: Experiment) -> None:
    say(f"Study `{experiment.name}`, in {short(experiment.home.path)}.")


def measured(home: Home) -> Experiment:
    if not (home.exists() and home.study.exists()):
        raise CtxbenchError(f"There are no results in {short(home.path)}. Use `ctxbench run`, or set --home.")
    experiment = recall(home)
    say_study(experiment)
    return experiment


def alone_in(home: Home) -> AbstractContextManager[None]:
    return taking_turns(home, say)
