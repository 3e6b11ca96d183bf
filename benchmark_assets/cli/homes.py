"""How a command enters a home."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from benchmark_assets.cli.terminal import say, short
from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_tasks.data.errors import CtxbenchError


def say_study(experiment: Experiment) -> None:
    say(f"Study `{experiment.name}`, in {short(experiment.home.path)}.")


def measured(home: Home) -> Experiment:
    if not (home.exists() and home.study.exists()):
        raise CtxbenchError(f"There are no results in {short(home.path)}. Use `ctxbench run`, or set --home.")
    experiment = recall(home)
    say_study(experiment)
    return experiment


@contextmanager
def alone_in(home: Home) -> Iterator[None]:
    lock = home.run_lock()
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Another run is using this home. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
