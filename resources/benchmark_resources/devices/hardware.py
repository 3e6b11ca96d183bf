"""The machine that is really there."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from benchmark_resources.devices.cgroup import own_limit


def machine_megabytes() -> int:
    """The machine's memory or, in a container, what the container may have."""
    total = psutil.virtual_memory().total
    return min(total, own_limit() or total) // 2**20


def _processor() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if platform.system() == "Darwin":
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True)
        facts = Path("/proc/cpuinfo").read_text(errors="replace")
        for key in ("Model", "model name", "Hardware"):  # a board's name says more than its core's
            if found := re.search(rf"^{key}\s*: (.+)", facts, re.M):
                return found[1]
    return platform.processor()


@cache
def hardware() -> str:
    cores = os.cpu_count() or 1
    parts = (
        " ".join(_processor().split()),
        f"{cores} core{'s' * (cores != 1)}",
        f"{machine_megabytes() / 1024:.1f} GB",
        f"{platform.system()} {platform.machine()}",
    )
    return ", ".join(filter(None, parts))
