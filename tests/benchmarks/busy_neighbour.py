"""How much slower the embedded model runs beside one busy process, on two cores.

    python tests/benchmarks/busy_neighbour.py [--spins 300000 3000 0] [--rounds 2]

Each of `--spins` is a GOMP_SPINCOUNT to compare with ctxbench's own; 300000 is GNU OpenMP's default. The
servers take turns, so that a drift of the machine favours none. Run it on Linux, with nothing else running.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, closing, contextmanager, nullcontext
from statistics import median
from unittest.mock import patch

import httpx

from benchmark_partitions.models import DEFAULT_MODEL, Model
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_resources.sandbox.child import Child

CALL = {"prompt": "one two three four " * 16, "n_predict": 17, "ignore_eos": True, "cache_prompt": False}


@contextmanager
def server(file, spin):
    settings = {"file": str(file), "name": "m", "window": 512, "key": "k", "threads": 2, "cpu_only": True}
    with patch.dict(os.environ, {"GOMP_SPINCOUNT": spin} if spin.isdigit() else {}):
        child = Child("benchmark_resources.models.embedded.server", settings)
    with closing(child):
        yield child.announcement()


@contextmanager
def busy_process():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def timed(address):
    """The call's seconds, and the tokens that it read and wrote in a second."""
    started = time.perf_counter()
    headers = {"Authorization": "Bearer k"}
    reply = httpx.post(f"{address}/completion", json=CALL, headers=headers, timeout=300, trust_env=False)
    timings = reply.json()["timings"]
    return time.perf_counter() - started, timings["prompt_per_second"], timings["predicted_per_second"]


def main(options):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    file, taken = gguf_file(Model(embedded=options.model), print), defaultdict(list)
    with ExitStack() as opened:
        servers = {spin: opened.enter_context(server(file, spin)) for spin in ["ctxbench", *options.spins]}
        for _ in range(options.rounds):
            for busy in (False, True):
                with busy_process() if busy else nullcontext():
                    for spin, address in servers.items():
                        taken[spin, busy].append(timed(address))
    print("| Spin | Alone: s, read/s, written/s | Beside a busy process | Slowdown |\n|---|---|---|---|")
    for spin in servers:
        alone, beside = ([*map(median, zip(*taken[spin, busy], strict=True))] for busy in (False, True))
        both = " | ".join("{:.2f}, {:.0f}, {:.1f}".format(*figures) for figures in (alone, beside))
        print(f"| {spin} | {both} | {beside[0] / alone[0]:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--spins", nargs="*", default=["300000"])
    parser.add_argument("--rounds", type=int, default=2)
    main(parser.parse_args())
