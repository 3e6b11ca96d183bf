"""The runner's side of the cell process: starts it, talks to it, and starts another when it dies."""

import threading
import weakref
from collections.abc import Callable
from multiprocessing import Pipe

from benchmark_assets.runner.messages import Done, Job, Setup
from benchmark_resources.chat import Reply, Request, Stopped
from benchmark_resources.child import Child


class Died(Exception):
    """The process ended or hung in the middle of a job."""


class _Running:
    """Its pipes close when the last lane lets go of it, so no lane has one closed under it."""

    def __init__(self, lanes: int) -> None:
        pipes = [Pipe() for _ in range(lanes)]
        theirs = [end.fileno() for _, end in pipes]
        self.child = Child("benchmark_assets.runner.cell_main", {"lanes": theirs}, theirs)
        weakref.finalize(self, self.child.close)
        self.lanes = [ours for ours, _ in pipes]
        self.ended = False
        for _, end in pipes:
            end.close()

    def exchange(self, lane: int, message: object, seconds: float | None) -> Done | Request:
        try:
            self.lanes[lane].send(message)
            if self.lanes[lane].poll(seconds):
                answer: Done | Request = self.lanes[lane].recv()
                return answer
            reason = (
                f"The strategy took more than {seconds:g} s. Make it faster, or raise `strategy_timeout`."
            )
        except (EOFError, OSError):
            reason = f"The cell process died ({self.child.last_words()})."
        self.ended = True
        self.child.kill()
        raise Died(reason)


class CellProcess:
    """Each lane carries one job at a time. A strategy that cannot be opened is not tried again."""

    def __init__(self, setup: Setup, lanes: int, timeout: float) -> None:
        self._setup, self.lanes, self._timeout = setup, lanes, timeout
        self._running: _Running | None = None
        self._broken: str | None = None
        self._starting = threading.Lock()

    @property
    def pid(self) -> int | None:
        running = self._running
        return running.child.pid if running else None

    def _ready(self) -> _Running | None:
        with self._starting:
            if not self._broken and (self._running is None or self._running.ended):
                running = self._running = _Running(self.lanes)
                try:
                    opened = running.exchange(0, self._setup, None)  # preparing may rightly take hours
                    if isinstance(opened, Done) and isinstance(opened.result, Stopped):
                        self._broken = opened.result.reason
                except Died as died:
                    self._broken = str(died)
            return None if self._broken else self._running

    def run(self, job: Job, lane: int = 0, ask: Callable[[Request], Reply | Stopped] | None = None) -> Done:
        if (running := self._ready()) is None:
            return Done(Stopped("error", f"The strategy could not start: {self._broken}", resumable=True))
        message = running.exchange(lane, job, self._timeout)
        while isinstance(message, Request):
            assert ask
            message = running.exchange(lane, ask(message), self._timeout)
        return message

    def close(self) -> None:
        self._broken = "The cell has ended."
        running, self._running = self._running, None
        if running:
            running.child.kill()
