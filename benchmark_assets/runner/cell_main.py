"""The cell process. It holds a strategy and a harness, and imports neither Dagster nor LiteLLM."""

import os
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.protocol import Turn
from benchmark_assets.runner.messages import Done, Job, Setup
from benchmark_assets.strategies.loading import select
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.chat import Reply, Request, Stopped
from benchmark_resources.child import Parent
from benchmark_tasks.errors import CtxbenchError


def _described(error: BaseException) -> str:
    if isinstance(error, CtxbenchError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(
        (each for each in reversed(frames) if not each.filename.startswith((sys.base_prefix, "<"))),
        frames[-1],
    )
    return f"{type(error).__name__}: {str(error)[:500]} ({Path(frame.filename).name}, line {frame.lineno})"


class Worker:
    def __init__(self, setup: Setup) -> None:
        self._strategy = setup.strategy.open(setup.store, setup.indexes)
        self._harness = HARNESSES.load(setup.harness)() if setup.harness else None
        self._selecting = threading.Lock()  # a strategy need not be safe for threads

    def _do(self, job: Job, runner: Connection) -> Done:
        chosen: list[Context] = []

        def choose() -> Context:
            with self._selecting:
                chosen.append(select(self._strategy, job.query))
            return chosen[-1]

        def prompt(context: Context) -> Request:
            assert job.prompt
            return job.prompt.request(context.text)

        def ask(request: Request) -> Reply:
            runner.send(request)
            reply: Reply | Stopped = runner.recv()
            if isinstance(reply, Stopped):
                raise reply
            return reply

        turn = Turn(choose, prompt, ask)
        result: Reply | Stopped | None = None
        started = time.perf_counter()
        try:
            if self._harness and job.prompt:
                result = self._harness.run(turn)
            else:
                choose()
        except Stopped as stopped:
            result = Stopped(stopped.status, stopped.reason, stopped.resumable)
        except BaseException as error:  # a plug-in may even call sys.exit()
            result = Stopped("error", _described(error))
        return Done(result, chosen[-1] if chosen else None, time.perf_counter() - started, turn.seconds)

    def serve(self, runner: Connection) -> None:
        while True:
            runner.send(self._do(runner.recv(), runner))


def main() -> None:
    parent = Parent()
    for descriptor in parent.settings["lanes"]:
        os.set_inheritable(descriptor, False)
    first, *others = (Connection(descriptor) for descriptor in parent.settings["lanes"])
    try:
        worker = Worker(first.recv())
    except BaseException as error:
        first.send(Done(Stopped("error", _described(error))))
        return
    first.send(Done(None))
    for lane in others:
        threading.Thread(target=worker.serve, args=[lane], daemon=True).start()
    worker.serve(first)


if __name__ == "__main__":
    main()
