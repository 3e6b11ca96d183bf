"""Runs a command, and prints its time and the peak memory of all its processes together.

python tests/benchmarks/whole_command.py ctxbench run
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def _resident(process):
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_info().rss
    return total


def measure(command, **options):
    """Seconds and megabytes. Memory is sampled five times a second, and shared pages count each time."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, **options)
    while process.poll() is None:
        peak = max(peak, _resident(process))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e6


if __name__ == "__main__":
    print("{:,.1f} s, {:,.0f} MB at the peak".format(*measure(sys.argv[1:])))
