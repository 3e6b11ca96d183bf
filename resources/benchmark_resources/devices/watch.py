"""Samples a cell's processes and the machine, on a thread of its own."""

import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from benchmark_resources.devices.energy import Energy
from benchmark_resources.devices.load import Load
from benchmark_resources.devices.processes import Family, Memory, family

INTERVAL = 0.1

Pids = Callable[[], Iterable[int]]


@dataclass(eq=False)
class Span:
    """What was seen over a stretch of time. Other work is judged over the last second at least."""

    megabytes: float = 0.0
    joules: float | None = None
    other_cores: float | None = None
    busy: bool | None = None


class _Group:
    def __init__(self, roots: Pids) -> None:
        self._roots, self._memory = roots, Memory()
        self.members: Family = {}

    def megabytes(self, search: bool) -> float:
        roots = dict.fromkeys(self._roots())
        if search or [*roots] != [pid for pid, parent in self.members.items() if parent is None]:
            self.members = family(roots)
        return self._memory.megabytes(self.members)


class Watchdog:
    """Samples processes. `check` is told the memory of `ours`, which we started. `theirs` are a user's."""

    def __init__(
        self,
        ours: Pids,
        theirs: Pids = tuple,
        cores: Collection[int] = (),
        check: Callable[[float], None] = lambda megabytes: None,
    ) -> None:
        self._ours, self._theirs = _Group(ours), _Group(theirs)
        self._cores, self._check = cores, check
        self._energy = Energy()
        for group in (self._ours, self._theirs):
            group.megabytes(search=True)  # what they used before now is in no span
        self._loads = deque([self._load()], maxlen=round(1 / INTERVAL) + 1)
        self._open: set[Span] = set()
        self._ended = threading.Event()
        self.lock = threading.RLock()
        threading.Thread(target=self._watch, daemon=True).start()

    def sample(self, search: bool = True) -> None:
        with self.lock:
            ours = self._ours.megabytes(search)
            total = round(ours + self._theirs.megabytes(search), 1)
            for span in self._open:
                span.megabytes = max(span.megabytes, total)
            self._check(ours)

    def _load(self) -> Load:
        return Load.now({**self._ours.members, **self._theirs.members}, self._cores)

    def forget_load(self) -> None:
        """Starts the record of load afresh, since the CPU time of processes that have ended may be lost."""
        with self.lock:
            self.sample()
            self._loads.clear()
            self._loads.append(self._load())

    def _watch(self) -> None:
        while not self._ended.wait(INTERVAL):
            with self.lock:
                self.sample()
                self._energy.joules()
                self._loads.append(self._load())

    @contextmanager
    def span(self) -> Iterator[Span]:
        with self.lock:
            self._open.add(span := Span())
            before, load = self._energy.joules(), self._loads[-1]
        try:
            yield span
        finally:
            with self.lock:
                self.sample(search=False)
                self._open.discard(span)
                after = self._energy.joules()
                # A counter that stands still is a virtual machine's stand-in, or too coarse for the span.
                span.joules = None if before is None or after is None else round(after - before, 6) or None
                first = min(load, self._loads[0], key=lambda each: each.at)
                span.other_cores, span.busy = self._loads[-1].since(first)

    def close(self) -> None:
        self._ended.set()
