"""A device's limits, held over the cell process, its children and the embedded model servers together.

A cgroup alone would not do: it charges nothing for files that another process read first, and pages mapped
files out where it should refuse. The watchdog counts mapped pages, and a fork's pages once. cgroup v2 lets a
process make a cgroup beneath its own only in the root, so there the watchdog usually works alone.
"""

import platform
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress

import psutil

from benchmark_partitions.devices import Device
from benchmark_resources.devices import cores
from benchmark_resources.devices.cgroup import Cgroup
from benchmark_resources.devices.hardware import machine_megabytes
from benchmark_resources.devices.watch import Pids, Watchdog
from benchmark_resources.sandbox.child import Child
from benchmark_tasks.data.chat import Stopped

NOT_ENFORCED = "not enforced"
OVER_RAM = "the device's `ram`"

# At its limit a cgroup pages mapped files out, which would hide them from the watchdog, and thrash.
HEADROOM = 1.1


class Limiter:
    """Starts a cell's processes, and holds them to a device's cores and memory.

    The watchdog decides what fits, alike on every machine. A cgroup stops a runaway between two samples.

    `how` says how each limit is enforced. `theirs` are measured too, but never limited or signalled.
    `inherited` says that one of the processes has served an earlier cell.
    """

    def __init__(self, device: Device, theirs: Pids = tuple) -> None:
        self.device = device
        self.how: dict[str, str] = {}
        self.inherited = False
        self._opened = ExitStack()
        self._children: list[Child] = []
        self._cores: list[int] = []
        self._cgroup: Cgroup | None = None
        self._kills = 0
        self._overrun: str | None = None
        if device.cores:
            self.how["cores"] = self._hold_cores(device.cores)
        if device.ram:
            self.how["ram"] = self._hold_ram(device.ram)
        self.watch = Watchdog(self._pids, theirs, self._cores, self._check)

    def _hold_cores(self, count: int) -> str:
        if count > (there := len(cores.allowed())):
            return f"{NOT_ENFORCED}, as this machine gives only {there}"
        if not cores.can_pin():
            return f"{NOT_ENFORCED}, as {platform.system()} has no CPU affinity"
        self._cores = self._opened.enter_context(cores.claimed(count))
        return "affinity"

    def _hold_ram(self, megabytes: int) -> str:
        if megabytes > (there := machine_megabytes()):
            return f"{NOT_ENFORCED}, as this machine has only {there:,} MB"
        with suppress(OSError):
            self._cgroup = self._opened.enter_context(closing(Cgroup(int(megabytes * HEADROOM) * 2**20)))
        return "cgroup and watchdog" if self._cgroup else "watchdog"

    @property
    def threads(self) -> int:
        """The number of threads that a model server should use."""
        return min(self.device.cores, len(cores.allowed())) if self.device.cores else cores.usual_threads()

    def _admit(self, pid: int) -> None:
        try:
            if self._cores:
                cores.pin(pid, self._cores)
        except (OSError, psutil.Error):
            self.how["cores"] = f"{NOT_ENFORCED}, as the system refused to set CPU affinity"
        try:
            if self._cgroup:
                self._cgroup.add(pid)
        except OSError:
            self.how["ram"] = "watchdog"

    def start(self, module: str, settings: object, pass_fds: Sequence[int] = ()) -> Child:
        child = Child(module, settings, pass_fds, self._admit)
        with self.watch.lock:
            self._children = [*(each for each in self._children if each.alive()), child]
        return child

    def _pids(self) -> list[int]:
        return [child.pid for child in self._children if child.alive()]

    def too_much(self, what: str) -> str:
        return f"Out of memory: {what}, and {OVER_RAM} is {self.device.ram:,} MB."

    def _check(self, megabytes: float) -> None:
        if self.device.ram and megabytes > self.device.ram and not self._overrun:
            self._overrun = self.too_much(f"the cell was stopped at {megabytes:,.0f} MB")
        for child in self._children if self._overrun else ():
            if child.alive():
                child.kill()

    def overrun(self) -> Stopped | None:
        """How the work in hand ends, if it went over. This holds until `clear`."""
        with self.watch.lock:
            if self._cgroup and not self._overrun and self._cgroup.kills() > self._kills:
                self._overrun = self.too_much("the kernel stopped the cell")
            return Stopped("does_not_fit", self._overrun) if self._overrun else None

    def clear(self) -> None:
        """Ends every process. Their owners start new ones when they next need them."""
        with self.watch.lock:
            for child in filter(Child.alive, self._children):
                child.end()
            self._children, self._overrun, self.inherited = [], None, False
            self._kills = self._cgroup.kills() if self._cgroup else 0

    def pause(self, kept: Child) -> None:
        """Ends a cell: stops watching, and ends every process but one."""
        self.watch.close()
        with self.watch.lock:
            for child in self._children:
                if child is not kept and child.alive():
                    child.end()
            self._children = [kept]

    def resume(self, device: Device, theirs: Pids) -> None:
        """Begins another cell, whose `device` has the same cores and memory."""
        self.device, self.inherited = device, True
        self.watch = Watchdog(self._pids, theirs, self._cores, self._check)

    def close(self) -> None:
        self.watch.close()
        self.clear()
        self._cgroup = None
        self._opened.close()
