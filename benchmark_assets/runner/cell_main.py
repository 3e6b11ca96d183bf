"""The cell process. It holds a strategy and a harness, and imports neither Dagster nor LiteLLM."""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import gettempdir

from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.harnesses.protocol import Harness, Playing, Turn
from benchmark_assets.harnesses.strategy_reply import strategy_reply
from benchmark_assets.runner.messages import Call, Done, Job, Setup, could_not_start
from benchmark_assets.runner.workspaces import Steps, Workspaces
from benchmark_assets.strategies.acting import Acting, Workspace
from benchmark_assets.strategies.assisted import SelectorModel
from benchmark_assets.strategies.loading import select
from benchmark_assets.strategies.protocol import Context
from benchmark_resources.imports import export_on_use, without_collection
from benchmark_resources.sandbox.child import Parent
from benchmark_tasks.data import tokens
from benchmark_tasks.data.chat import Reply, Request, Stage, Stopped, ToolCall
from benchmark_tasks.data.errors import CtxbenchError


def _described(error: BaseException) -> str:
    if isinstance(error, CtxbenchError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frame = next(
        (each for each in reversed(frames) if not each.filename.startswith((sys.base_prefix, "<"))),
        frames[-1],
    )
    return f"{type(error).__name__}: {str(error)[:500]} ({Path(frame.filename).name}, line {frame.lineno})"


def _call(runner: Connection, stage: Stage, request: Request) -> Reply:
    runner.send(Call(stage, request))
    reply: Reply | Stopped = runner.recv()
    if isinstance(reply, Stopped):
        raise reply
    return reply


def _clocks() -> tuple[float, float]:
    """With the children that have ended, such as those that run a model's queries."""
    times = os.times()
    return time.perf_counter(), time.process_time() + times.children_user + times.children_system


@cache
def _harness(name: str) -> type[Harness]:
    export_on_use("langsmith.types")  # LangGraph imports it
    with without_collection():
        kind = HARNESSES.load(name)
    gc.unfreeze()  # the strategy is open by now, and must be freed for the next store
    return kind


class Stopwatch:
    seconds: float | None = None
    cpu_seconds: float | None = None

    @contextmanager
    def running(self, clocks: Callable[[], tuple[float, float]] = _clocks) -> Iterator[None]:
        before = clocks()
        try:
            yield
        finally:
            self.seconds, self.cpu_seconds = (
                end - start for start, end in zip(before, clocks(), strict=True)
            )

    def leave_out(self, seconds: float, cpu_seconds: float) -> None:
        self.seconds = max((self.seconds or 0) - seconds, 0)
        self.cpu_seconds = max((self.cpu_seconds or 0) - cpu_seconds, 0)


class Worker:
    def __init__(self, setup: Setup, runner: Connection) -> None:
        self._selecting = threading.Lock()  # a strategy need not be safe for threads
        self._lane = threading.local()
        self._first, self._bounds, self._store = runner, setup.strategy.bounds, setup.store
        self.preparation = Stopwatch()
        model = SelectorModel(self._ask_selector, **vars(setup.selector)) if setup.selector else None
        self._strategy = setup.strategy.open(setup.store, setup.indexes, model, self.preparation.running)
        self._harness: Harness | None = None
        if setup.harness and setup.harness_config:
            self._harness = _harness(setup.harness)(replace(setup.harness_config, prepared=setup.index))

    def _ask_selector(self, request: Request) -> Reply:
        if not hasattr(self._lane, "runner"):
            return _call(self._first, "prepare", request)
        self._selecting.release()  # or one slow call would hold up every lane
        try:
            return _call(self._lane.runner, "select", request)
        finally:
            self._selecting.acquire()

    def _do(self, job: Job, workspace: Workspace, runner: Connection) -> Done:
        chosen: list[Context] = []
        own_replies: list[Reply] = []
        loads: list[tuple[float, float]] = []
        harness, steps = self._harness, Steps(self._bounds)
        acting = self._strategy if isinstance(self._strategy, Acting) else None

        def choose() -> Context:
            self._lane.runner = runner  # here, since a harness may choose on a thread of its own
            with self._selecting:
                loaded = len(tokens.loads)
                chosen.append(select(self._strategy, job.query, workspace))
                loads.extend(tokens.loads[loaded:])
            return chosen[-1]

        def prompt(context: Context) -> Request:
            assert job.prompt
            return replace(job.prompt.request(context.text), tools=context.tools)

        def send(request: Request) -> Reply:
            steps.before()
            return steps.after(_call(runner, "answer", request))

        def ask(request: Request) -> Reply:
            # An outside program is measured as it is, so its calls always go to the model.
            ours = chosen and job.answer_type and harness and not harness.starts_programs
            if ours and (text := strategy_reply(chosen[-1], job.answer_type, self._store)):
                own_replies.append(Reply(text))
                return own_replies[-1]
            if not (chosen and (chosen[-1].tools or chosen[-1].granted)):
                return _call(runner, "answer", request)
            # An outside program keeps its own account, so it must see every call.
            if acting and harness and not harness.starts_programs:
                return acting.step(request, workspace, send, prompt)
            return send(request)

        def use(call: ToolCall) -> str:
            return acting.use(call, workspace) if acting else f"There is no tool `{call.name}`."

        turn, watch = Turn(choose, prompt, ask, use, job.history, workspace.folder), Stopwatch()
        result: Reply | Stopped | None = None
        try:
            with (
                acting.attending(workspace) if acting and harness and job.prompt else nullcontext(),
                watch.running(harness.clocks if harness and harness.starts_programs else _clocks),
            ):
                if isinstance(self._strategy, Playing) and job.prompt:
                    memory, result = self._strategy.play(job.query, job.prompt, ask)
                    chosen.append(memory)
                elif harness and job.prompt:
                    result = harness.run(turn)
                else:
                    choose()
        except Stopped as stopped:
            result = Stopped(stopped.status, stopped.reason, stopped.resumable)
        except BaseException as error:  # a plug-in may even call sys.exit()
            result = Stopped("error", _described(error))
        # The tokenizer loads on first use, so that a strategy that counts nothing is not charged its memory.
        for seconds, cpu_seconds in loads:
            watch.leave_out(seconds, cpu_seconds)
            if "choose" in turn.seconds:
                turn.seconds["choose"] = max(turn.seconds["choose"] - seconds, 0)
        context = chosen[-1] if chosen else None
        if context and acting:
            context = acting.gathered(context, workspace)
        return Done(
            result,
            context,
            watch.seconds,
            watch.cpu_seconds,
            turn.seconds,
            turn.usage,
            workspace.effects,
            bool(own_replies),
        )

    def workspaces(self) -> Workspaces:
        folder = self._harness.config.folder if self._harness else Path(gettempdir())
        return Workspaces(folder, isinstance(self._strategy, Acting))

    def handle(self, job: Job, workspaces: Workspaces, runner: Connection) -> None:
        done = self._do(job, workspaces.of(job), runner)
        if not self._harness:
            workspaces.clear()  # nobody else would
        runner.send(done)


def _open(setup: Setup, runner: Connection, current: list[Worker]) -> bool:
    try:
        current.append(worker := Worker(setup, runner))
    except Stopped as stopped:
        runner.send(Done(Stopped(stopped.status, f"While preparing: {stopped.reason}", stopped.resumable)))
        return False
    except BaseException as error:
        runner.send(Done(could_not_start(_described(error))))
        return False
    runner.send(Done(None, None, worker.preparation.seconds, worker.preparation.cpu_seconds))
    return True


def _serve(runner: Connection, current: list[Worker]) -> None:
    """One lane. Setups come on the first, between jobs, and replace the worker that all lanes share."""
    workspaces = None
    while True:
        if isinstance(message := runner.recv(), Job):
            workspaces = workspaces or current[0].workspaces()
            current[0].handle(message, workspaces, runner)
            continue
        current.clear()  # before the next one opens
        if not _open(message, runner, current):
            return


def main() -> None:
    parent = Parent()
    for descriptor in parent.settings["lanes"]:
        os.set_inheritable(descriptor, False)
    first, *others = (Connection(descriptor) for descriptor in parent.settings["lanes"])
    current: list[Worker] = []
    for lane in others:
        threading.Thread(target=_serve, args=[lane, current], daemon=True).start()
    _serve(first, current)


if __name__ == "__main__":
    main()
