"""How much of the machine went to other work while something was timed."""

import os
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import psutil

from benchmark_resources.devices.processes import cpu_seconds

# The kernel counts in hundredths of a second, so a shorter time says nothing.
SHORTEST = 0.25

BUSY_CORES = 0.25
BUSY_SHARE = 0.1

# A guest's time is in `user` too. What the hypervisor gave to others, `steal`, counts as work.
_NOT_WORK = ("idle", "iowait", "guest", "guest_nice")


@dataclass(frozen=True)
class Load:
    """CPU seconds so far: of every core, of the cell's cores, and of ctxbench with the cell's processes."""

    at: float
    machine: float
    pinned: float
    ours: float

    @classmethod
    def now(cls, pids: Iterable[int], cores: Collection[int]) -> "Load":
        worked = [
            sum(seconds for name, seconds in core._asdict().items() if name not in _NOT_WORK)
            for core in psutil.cpu_times(percpu=True)
        ]
        pinned = sum(seconds for core, seconds in enumerate(worked) if core in cores)
        return cls(time.monotonic(), sum(worked), pinned, sum(os.times()[:4]) + cpu_seconds(pids))

    def since(self, first: "Load") -> tuple[float, bool] | tuple[None, None]:
        """The cores' worth of other work, and whether that is enough to bend a timing."""
        if (seconds := self.at - first.at) < SHORTEST:
            return None, None
        ours = max(0, self.ours - first.ours)
        others = max(0, self.machine - first.machine - ours) / seconds
        in_the_way = (self.pinned - first.pinned - ours) / seconds
        most = max(BUSY_CORES, BUSY_SHARE * (os.cpu_count() or 1))
        return round(others, 2), others > most or in_the_way > BUSY_CORES
