"""`ctxbench serve`, for the suite kinds that have a server."""

import os
import socket

from benchmark_assets.cli.terminal import say
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.suites.kinds import parts

HOST = "127.0.0.1"


def serve(study: Study, name: str | None, port: int) -> None:
    servers = parts("commands:server")
    kinds = " or ".join(f"`{kind}`" for kind in servers)
    if not (suites := {key: suite for key, suite in study.suites.items() if suite.kind in servers}):
        raise CtxbenchError(f"The study has no {kinds} suite. Add one, or name no study.")
    named = [suite for key, suite in suites.items() if name is None or key.casefold() == name.casefold()]
    if len(named) != 1:
        raise CtxbenchError(f"Name one of the study's {kinds} suites with --suite: {some(suites, 12)}.")
    description, serve_on = servers[named[0].kind](named[0], study.seed)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CtxbenchError(f"Cannot serve on port {port}: {cause}. Choose another with --port.") from None
    with listener:
        say(f"{description} Ctrl-C stops the server.")
        print(f"http://{HOST}:{listener.getsockname()[1]}", flush=True)
        serve_on(listener)
