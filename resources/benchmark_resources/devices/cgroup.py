"""A memory cgroup beneath this process's own, which is only ever read and never left."""

import os
import re
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

_MOUNT = Path("/sys/fs/cgroup")

# It waits for its input to close, so the cgroup goes however ctxbench ends.
_REMOVER = """
read -r _
for _ in $(seq 100); do
    rmdir "$0" && exit
    kill -9 $(cat "$0/cgroup.procs") || [ -d "$0" ] || exit
    sleep 0.1
done"""


def own_cgroup() -> Path | None:
    """This process's memory cgroup. A container may mount its own as the root, whatever its path."""
    with suppress(OSError):
        lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
        paths = {name: path for _, names, path in lines for name in names.split(",")}
        controller = "memory" if "memory" in paths else ""
        for folder in (_MOUNT / controller / paths.get(controller, "").lstrip("/"), _MOUNT / controller):
            with suppress(OSError):
                if str(os.getpid()) in (folder / "cgroup.procs").read_text().split():
                    return folder
    return None


def _limit_file(folder: Path) -> Path:
    return folder / ("memory.max" if (folder / "memory.max").exists() else "memory.limit_in_bytes")


def own_limit() -> int | None:
    """This process's memory limit in bytes, if it has one."""
    with suppress(OSError, ValueError):
        if folder := own_cgroup():
            return int(_limit_file(folder).read_text())
    return None


class Cgroup:
    """A new cgroup with a memory limit. Raises `OSError` where the user may not make one."""

    def __init__(self, limit: int) -> None:
        parent = own_cgroup()
        if parent is None:
            raise FileNotFoundError("This process is in no memory cgroup.")
        self.path = parent / f"ctxbench-{uuid.uuid4().hex}"
        self._remover = subprocess.Popen(
            ["/bin/sh", "-c", _REMOVER, self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
        )
        try:
            self.path.mkdir()
            _limit_file(self.path).write_text(str(limit))
        except OSError:
            self.close()
            raise
        for name, value in (("swap.max", 0), ("memsw.limit_in_bytes", limit), ("oom_control", 0)):
            with suppress(OSError):  # each is of one version only, and swap may not be accounted
                (self.path / f"memory.{name}").write_text(str(value))
        second = (self.path / "memory.events").exists()
        self._events = self.path / ("memory.events" if second else "memory.oom_control")

    def add(self, pid: int) -> None:
        (self.path / "cgroup.procs").write_text(str(pid))

    def kills(self) -> int:
        """How many processes the kernel has ended for want of memory."""
        found = re.search(r"^oom_kill (\d+)", self._events.read_text(), re.M)
        return int(found[1]) if found else 0

    def close(self) -> None:
        self._remover.communicate()
