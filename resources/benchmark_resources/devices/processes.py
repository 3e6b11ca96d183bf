"""What a process and its descendants use, cheaply enough to read ten times a second.

On Linux this reads /proc itself: psutil scans every process to find children, and gives no peak.
"""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import psutil

# Each process's parent, or None for those that were asked about.
Family = Mapping[int, int | None]

_HAS_PROC = Path(f"/proc/self/task/{os.getpid()}/children").exists()
_KILOBYTES = re.compile(rb"Vm(HWM|RSS|Swap):\s+(\d+)")


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 2**16)
    finally:
        os.close(descriptor)


@lru_cache(maxsize=64)
def _children_by_search(pid: int, second: int) -> list[int]:
    """A process's children by psutil, which reads the whole process table, so is cached for a second."""
    return [child.pid for child in psutil.Process(pid).children()]


def _children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError, psutil.Error):
        if not _HAS_PROC:
            return _children_by_search(pid, int(time.monotonic()))
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208 (paths would double the cost)
            with suppress(OSError):
                found += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
    return found


def family(roots: Iterable[int]) -> Family:
    found: dict[int, int | None] = dict.fromkeys(roots)
    waiting = list(found)
    while waiting:
        parent = waiting.pop()
        new = [child for child in _children(parent) if child not in found]
        found |= dict.fromkeys(new, parent)
        waiting += new
    return found


def cpu_seconds(pids: Iterable[int]) -> float:
    """The processes' CPU time, with that of their children that have ended."""
    total = 0.0
    for pid in pids:
        with suppress(psutil.Error):
            total += sum(psutil.Process(pid).cpu_times()[:4])
    return total


def _resident(pid: int) -> tuple[int, int]:
    """Bytes now, with what is swapped out, and the most ever."""
    if not _HAS_PROC:
        return (now := psutil.Process(pid).memory_info().rss), now
    sizes = {name: int(size) * 1024 for name, size in _KILOBYTES.findall(_read(f"/proc/{pid}/status"))}
    return sizes.get(b"RSS", 0) + sizes.get(b"Swap", 0), sizes.get(b"HWM", 0)


def resident_megabytes(pids: Iterable[int]) -> float:
    """What the processes hold now."""
    total = 0
    for pid in pids:
        with suppress(OSError, psutil.Error):
            total += _resident(pid)[0]
    return total / 2**20


class Memory:
    """Reads memory use. Linux keeps each process's peak, so a spike between readings shows if it sets one."""

    def __init__(self) -> None:
        self._records: dict[int, int] = {}

    def megabytes(self, members: Family) -> float:
        """The most memory that the processes have held since the last reading."""
        total, records = 0, {}
        for pid, parent in members.items():
            with suppress(OSError, psutil.Error):
                forked = parent and psutil.Process(pid).cmdline() == psutil.Process(parent).cmdline()
                now, records[pid] = _resident(pid)
                if not forked:
                    total += max(now, records[pid]) if records[pid] > self._records.get(pid, 0) else now
                elif pid in self._records:  # a new one may be about to exec, and share all that it has
                    total += psutil.Process(pid).memory_full_info().uss
        self._records = records
        return total / 2**20
