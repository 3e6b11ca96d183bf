"""Which cores a cell gets."""

import os
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock
from platformdirs import user_cache_path


def can_pin() -> bool:
    return hasattr(os, "sched_setaffinity")


def allowed() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if can_pin() else list(range(os.cpu_count() or 1))


def usual_threads() -> int:
    return min(len(allowed()), max(2, psutil.cpu_count(logical=False) or len(allowed())))


def _is_second_thread(core: int) -> bool:
    with suppress(OSError):
        siblings = Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list").read_text()
        return re.split(r"\D", siblings)[0] != str(core)
    return False


@contextmanager
def claimed(count: int) -> Iterator[list[int]]:
    """Claims cores for a cell: physical ones first, and those that no other cell holds, if there are any."""
    folder = user_cache_path("ctxbench") / "cores" / socket.gethostname()
    cores, free = sorted(allowed(), key=_is_second_thread), list[int]()
    with ExitStack() as held:
        for core in cores:
            if len(free) < count:
                with suppress(OSError):  # held by another, or there is nowhere to write
                    held.enter_context(FileLock(folder / f"{core}.lock", blocking=False, thread_local=False))
                    free.append(core)
        yield list(dict.fromkeys([*free, *cores]))[:count]


def pin(pid: int, cores: list[int]) -> None:
    """Holds a process to the cores. Threads and children that it starts later inherit them."""
    os.sched_setaffinity(pid, cores)
    for thread in psutil.Process(pid).threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)
