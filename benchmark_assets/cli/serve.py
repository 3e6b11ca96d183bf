"""`ctxbench serve`."""

import os
import socket

from benchmark_assets.cli.terminal import say
from benchmark_assets.kinds.retention.session import Session
from benchmark_assets.kinds.retention.suite import RetentionSuite
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import CtxbenchError, some

HOST = "127.0.0.1"


def _suite(study: Study, name: str | None) -> RetentionSuite:
    suites = {key: suite for key, suite in study.suites.items() if isinstance(suite, RetentionSuite)}
    if not suites:
        raise CtxbenchError("The study has no `retention` suite. Add one, or name no study.")
    named = [suite for key, suite in suites.items() if name is None or key.casefold() == name.casefold()]
    if len(named) != 1:
        raise CtxbenchError(f"Name one of the study's `retention` suites with --suite: {some(suites, 12)}.")
    return named[0]


def serve(study: Study, name: str | None, port: int) -> None:
    try:
        from benchmark_assets.kinds.retention.server import application, serve_on
    except ModuleNotFoundError as error:
        raise CtxbenchError(
            f"Serving needs {error.name}. Install the `openenv` extra: pip install -e '.[openenv]'"
        ) from None
    suite = _suite(study, name)
    episodes = {each.episode.id: each for each in suite.labelled(study.seed)[: suite.limit]}
    mode = "with feedback" if suite.feedback else "blind"
    description = f"What to keep in {suite.capacity} slots: {len(episodes):,} episodes, played {mode}."
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CtxbenchError(f"Cannot serve on port {port}: {cause}. Choose another with --port.") from None
    with listener:
        say(f"{description} Ctrl-C stops the server.")
        print(f"http://{HOST}:{listener.getsockname()[1]}", flush=True)
        serve_on(listener, application(lambda: Session(suite, episodes), description))
