"""Times a user's first runs, each in an empty folder, with the model already downloaded.

python tests/benchmarks/first_run.py TABLE [--tasks FILE] [--ctxbench PROGRAM] [--only RUN ...] [--keep DIR]

PROGRAM may be that of an older release. Each line of output is shown with its time.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def timed(command, folder):
    """Seconds, and the CPU-seconds of the command and of the processes that it waited for."""
    started, before = time.perf_counter(), os.times()
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, **output) as process:
        for line in process.stdout:
            print(f"{time.perf_counter() - started:6.1f}  {line}", end="", file=sys.stderr, flush=True)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--tasks", type=Path, help="questions on the table, for a third run")
    parser.add_argument("--ctxbench", default=str(Path(sys.executable).with_name("ctxbench")))
    parser.add_argument("--only", nargs="+", choices=("default", "generated", "brought"))
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the homes")
    given = parser.parse_args()
    if not (program := shutil.which(given.ctxbench)):
        parser.error(f"{given.ctxbench} is not a program")

    init = ["init", given.table.resolve()]
    runs = {"default": [["run"]], "generated": [init, ["run"], ["advise"]]}
    if given.tasks:
        runs["brought"] = [[*init, "--tasks", given.tasks.resolve()], ["run"], ["advise"]]
    with TemporaryDirectory() as scratch:
        for name in filter((given.only or runs).__contains__, runs):
            (folder := Path(given.keep or scratch, name)).mkdir(parents=True)
            times = {words[0]: timed([Path(program).absolute(), *words], folder) for words in runs[name]}
            seconds, cpu = map(sum, zip(*times.values(), strict=True))
            parts = ", ".join(f"{step} {wall:.0f} s ({own:.0f})" for step, (wall, own) in times.items())
            print(f"{name}: {seconds:.0f} s ({cpu:.0f} CPU-seconds): {parts}", flush=True)


if __name__ == "__main__":
    main()
