"""The resident memory of a cell's processes, sampled while attempts run."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache

import psutil

INTERVAL = 0.1

_process = lru_cache(maxsize=8)(psutil.Process)


@dataclass(eq=False)
class Peak:
    megabytes: float = 0.0


class MemoryWatch:
    """Finding `descendants` reads the whole process table, so it is done only where there can be any."""

    def __init__(self, pids: Callable[[], Iterable[int | None]], descendants: bool = False) -> None:
        self._pids, self._descendants = pids, descendants
        self._open: set[Peak] = set()
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _sample(self) -> None:
        total, processes = 0, []
        for pid in filter(None, self._pids()):
            with suppress(psutil.Error):
                processes.append(_process(pid))
                processes += _process(pid).children(recursive=True) if self._descendants else []
        for process in processes:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        for peak in self._open.copy():
            peak.megabytes = max(peak.megabytes, round(total / 2**20, 1))

    def _watch(self) -> None:
        while not self._ended.wait(INTERVAL):
            self._sample()

    @contextmanager
    def peak(self) -> Iterator[Peak]:
        self._open.add(peak := Peak())
        try:
            yield peak
        finally:
            self._sample()
            self._open.discard(peak)

    def close(self) -> None:
        self._ended.set()
