"""The runner's side of the cell process: starts it, talks to it, and starts another when it dies."""

import json
import select
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing
from multiprocessing import Pipe
from pathlib import Path

from benchmark_assets.results.contract import Preparation
from benchmark_assets.runner.asking import Asker
from benchmark_assets.runner.messages import Call, Done, Job, Setup, could_not_start
from benchmark_assets.strategies.fetching import fetch_ahead
from benchmark_resources.devices.watch import Watchdog
from benchmark_resources.sandbox.child import Child
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.files import write_text

Start = Callable[[str, object, Sequence[int]], Child]


class Died(Exception):
    """The process ended or hung in the middle of a job."""


class _Running:
    """Its pipes close when the last lane lets go of it, so no lane has one closed under it."""

    def __init__(self, lanes: int, start: Start) -> None:
        pipes = [Pipe() for _ in range(lanes)]
        theirs = [end.fileno() for _, end in pipes]
        self.child = start("benchmark_assets.runner.cell_main", {"lanes": theirs}, theirs)
        weakref.finalize(self, self.child.close)
        self.lanes = [ours for ours, _ in pipes]
        self._polls = [select.poll() for _ in pipes]  # a lane's own `poll` makes a new one each time
        for poll, lane in zip(self._polls, self.lanes, strict=True):
            poll.register(lane, select.POLLIN)
        self.ended = False
        self.used: set[int] = set()
        for _, end in pipes:
            end.close()

    def _exchange(self, lane: int, message: object, seconds: float | None) -> Done | Call:
        try:
            self.lanes[lane].send(message)
            if self._polls[lane].poll(seconds and seconds * 1000):
                answer: Done | Call = self.lanes[lane].recv()
                return answer
            reason = (
                f"The strategy or harness took more than {seconds:g} s. "
                "Make it faster, or raise `strategy_timeout`."
            )
        except (EOFError, OSError):
            reason = f"The cell process died ({self.child.last_words()})."
        self.ended = True
        self.child.kill()
        raise Died(reason)

    def until_done(self, lane: int, work: Setup | Job, seconds: float | None, asker: Asker | None) -> Done:
        message = self._exchange(lane, work, seconds)
        while isinstance(message, Call):
            assert asker
            message = self._exchange(lane, asker.ask(message), seconds)
        return message


def _size(index: Path) -> int:
    return sum(file.stat().st_size for file in index.rglob("*") if file.is_file())


class CellProcess:
    """Each lane carries one job at a time. A strategy that cannot be opened is not tried again."""

    def __init__(
        self, setup: Setup, lanes: int, timeout: float, preparer: Asker | None = None, start: Start = Child
    ) -> None:
        self.setup, self.lanes, self._timeout, self._preparer = setup, lanes, timeout, preparer
        self._spawn = start
        self._running: _Running | None = None
        self._broken: Stopped | None = None
        self._moved = False
        self._starting = threading.Lock()
        self.preparation = Preparation()

    @property
    def _is_alive(self) -> bool:
        running = self._running
        return bool(running and not running.ended and not self._broken and running.child.alive())

    @property
    def is_up(self) -> bool:
        """Whether the strategy is open on the present store."""
        return self._is_alive and not self._moved

    def _start(self) -> None:
        fetch_ahead(self.setup.strategy)
        if not (self._running and self._is_alive):
            self._running = _Running(self.lanes, self._spawn)
        self._moved = False
        self._open(self._running)

    def _open(self, running: _Running) -> None:
        pid = running.child.pid
        with closing(Watchdog(lambda: [pid])) as watch, watch.span() as span:
            try:
                opened = running.until_done(0, self.setup, None, self._preparer)  # preparing may take hours
            except Died as died:
                opened = Done(could_not_start(str(died)))
        kept = self.setup.index.with_suffix(".cost")
        if isinstance(opened.result, Stopped):
            self._broken = opened.result
        elif opened.seconds is not None:
            times = self._preparer.times(opened) if self._preparer else (opened.seconds, opened.cpu_seconds)
            cost = Preparation(
                prepare_seconds=times[0],
                prepare_cpu_seconds=times[1],
                prepare_peak_rss_mb=span.megabytes,
                index_bytes=_size(self.setup.index),
            )
            write_text(kept, json.dumps(vars(cost)))
        if kept.exists():
            kept.touch()  # an index that is in use is not dropped as stale
            self.preparation = Preparation(**json.loads(kept.read_bytes()))

    def move_to(self, setup: Setup, preparer: Asker | None = None) -> bool:
        """Between jobs, has the next open the strategy on another store. Says if the process lives on."""
        if not (alive := self._is_alive):
            self.close()
        self.setup, self._preparer, self._moved = setup, preparer, True
        self._broken, self.preparation = None, Preparation()
        return alive

    def _ready(self) -> _Running | Stopped:
        with self._starting:
            if not (self._broken or self.is_up):
                self._start()
            found = self._broken or self._running
            assert found
            return found

    def start(self) -> Stopped | None:
        """Ahead of the first job, which would otherwise do it. Says why, if it cannot."""
        found = self._ready()
        return found if isinstance(found, Stopped) else None

    def run(self, job: Job, lane: int = 0, asker: Asker | None = None) -> Done:
        """Does a job, whose calls go to `asker`. Raises `Died` only if another lane may be to blame."""
        running = self._ready()
        if isinstance(running, Stopped):
            return Done(running)
        try:
            if job.follows and lane not in running.used:
                raise Died("The cell process died between two tasks of a scenario.")
            running.used.add(lane)
            return running.until_done(lane, job, self._timeout, asker)
        except Died as died:
            if self.lanes > 1:
                raise
            return Done(Stopped("error", str(died)))

    def close(self) -> None:
        self._broken = could_not_start("The cell has ended.")
        running, self._running = self._running, None
        if running:
            running.child.end()
