"""What measuring adds to an attempt, and the reported decode rate against llama-bench.

    python tests/benchmarks/device_speed.py overhead
    python tests/benchmarks/device_speed.py decode [--program]

`overhead` asks the real model one question over and over in one cell, with the sampling switched on and off
by turns. It also adds up the CPU time that the sampling takes, which a noisy machine cannot hide.
`decode` takes turns with `llama-bench`, from the path, on the same file, threads and lengths. With
`--program`, ctxbench serves the model with the `llama-server` on the path, so that the build is the same too.

With Granite 4.0 350M on two quiet EPYC cores, measuring added 0.8% ± 0.4% to an attempt of 0.5 s (80 pairs).
`decode --program` gave 19.7 tokens a second against llama-bench's 21.3 (medians of 12, build 9222). The
embedded build, which is newer, gave 29.8 against 20.7.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import mean, median, stdev
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

from assets.lab import measure
from benchmark_assets.runner import attempt as life
from benchmark_partitions.models import DEFAULT_MODEL, Model
from benchmark_resources.devices.watch import Span, Watchdog
from benchmark_resources.models.embedded.engine import VARIABLE
from benchmark_resources.models.embedded.weights import gguf_file
from project import Project

TASK = "id,type,question,answer\na,text,Count from 1 to 500.,none\n"


def attempts(options, repeats, tokens, **params):
    """Each writes `tokens` tokens, under no schema, as llama-bench does."""
    settings = {"max_output": tokens, "structured": False, "params": {"ignore_eos": True, **params}}
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        project = Project(Path(folder) / "project")
        project.write("tasks.csv", TASK)
        project.study(
            {"tasks": "tasks.csv"},
            models={"m": {"embedded": options.model, **settings}},
            strategies=["none"],
            devices={"d": {"cores": options.threads, "ram": "2GB", "context_window": 2048}},
            repeats=repeats,
        )
        measure(project)
        return project.rows("from attempts order by repeat")


def overhead(options):
    taken, spent, state = {True: [], False: []}, [], {"on": True, "count": 0}
    attempt, span = life.run_attempt, Watchdog.span

    def switched(method, idle):
        def run(watch, *arguments, **more):
            if not state["on"]:
                return idle(watch)
            started = time.thread_time()
            result = method(watch, *arguments, **more)
            spent.append(time.thread_time() - started)
            return result

        return run

    def timed(*arguments):
        count = state["count"] = state["count"] + 1
        state["on"] = count < 4 or count % 4 in (0, 3)  # on, off, off, on: a drift favours neither
        if count == 4:
            spent.clear()
        started = time.perf_counter()
        row = attempt(*arguments)
        taken[state["on"]] += [time.perf_counter() - started] * (count >= 4)
        return row

    with (
        patch.object(life, "run_attempt", timed),
        patch.object(Watchdog, "sample", switched(Watchdog.sample, lambda watch: None)),
        patch.object(Watchdog, "_load", switched(Watchdog._load, lambda watch: watch._loads[-1])),
        patch.object(Watchdog, "span", lambda watch: span(watch) if state["on"] else nullcontext(Span())),
    ):
        attempts(options, 3 + 2 * options.pairs, 16)
    on, off = taken[True], taken[False]
    ratios = [one / other - 1 for one, other in zip(on, off, strict=True)]
    margin = 1.96 * stdev(ratios) / len(ratios) ** 0.5
    print(f"Median attempt: {median(on):.3f} s measured, {median(off):.3f} s not.")
    print(f"{len(ratios)} pairs: median {median(ratios):+.1%}, mean {mean(ratios):+.1%} ± {margin:.1%}.")
    print(
        f"Sampling took {sum(spent) / len(on) * 1000:.1f} ms of CPU an attempt: {sum(spent) / sum(on):.2%}."
    )


def decode(options):
    if options.program:
        os.environ[VARIABLE] = shutil.which("llama-server")
    file, ours, theirs = gguf_file(Model(embedded=options.model), print), [], []
    for _ in range(options.rounds):
        rows = attempts(options, 3, 64)
        assert all(row["completion_tokens"] == 64 for row in rows)
        ours += [row["decode_tokens_per_second"] for row in rows]
        same = ["-m", file, "-t", options.threads, "-p", 0, "-n", 64, "-d", rows[0]["prompt_tokens"], "-r", 3]
        [result] = json.loads(
            subprocess.check_output(["llama-bench", *map(str, same), "-o", "json"], stderr=subprocess.DEVNULL)
        )
        theirs += result["samples_ts"]
    for name, rates in (("ctxbench", ours), ("llama-bench", theirs)):
        print(f"{name}: median {median(rates):.1f} tokens/s, from {min(rates):.1f} to {max(rates):.1f}.")
    print(
        f"Ours is {median(ours) / median(theirs) - 1:+.1%} from llama-bench's, on {options.threads} threads."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["overhead", "decode"])
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--pairs", type=int, default=80)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--program", action="store_true")
    options = parser.parse_args()
    {"overhead": overhead, "decode": decode}[options.what](options)
