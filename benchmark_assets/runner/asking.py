"""Passes the cell process's calls to the gateway, and keeps apart the time that is not the cell's doing."""

import time
from collections import defaultdict
from typing import Protocol

from benchmark_assets.runner.messages import Call, Done
from benchmark_resources.models.endpoints.endpoint import Endpoint
from benchmark_resources.models.endpoints.timing import Timing
from benchmark_resources.models.gateway import Meter
from benchmark_tasks.data.chat import Reply, Request, Stage, Stopped


class Asker(Protocol):
    def ask(self, call: Call) -> Reply | Stopped: ...

    def times(self, done: Done) -> tuple[float | None, float | None]:
        """The seconds and the CPU seconds of the work that `done` ended."""


class Metered:
    """`overhead` is the time that went on retries, waits and loading, by stage.

    `replies` are those that the harness got, each with one of the `timings`, and `answered` is the request
    behind the last of them.
    """

    def __init__(self, meter: Meter, selector: Endpoint) -> None:
        self.meter = meter
        self.overhead: dict[Stage, float] = defaultdict(float)
        self.replies: list[Reply] = []
        self.timings: list[Timing | None] = []
        self.answered: Request | None = None
        self._answering, self._selector = meter.endpoint, selector

    def ask(self, call: Call) -> Reply | Stopped:
        meter = self.meter
        meter.endpoint = self._answering if call.stage == "answer" else self._selector
        started, before = time.perf_counter(), meter.model_seconds
        try:
            reply = meter.call(call.stage, call.request)
            self.overhead[call.stage] += meter.timing.loading if meter.timing else 0
            if call.stage == "answer":
                self.timings.append(meter.timing)
                self.replies.append(reply)
                self.answered = call.request
            return reply
        except Stopped as stopped:
            return stopped
        finally:
            self.overhead[call.stage] += time.perf_counter() - started - (meter.model_seconds - before)

    def times(self, done: Done) -> tuple[float | None, float | None]:
        own, servers = done.cpu_seconds, self.meter.server_cpu_seconds
        return (
            None if done.seconds is None else done.seconds - sum(self.overhead.values()),
            None if own is None or servers is None else own + servers,
        )
