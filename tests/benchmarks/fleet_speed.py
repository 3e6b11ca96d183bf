"""Times the whole of `ctxbench run` on a slow scripted endpoint, with one worker and then with two.

python tests/benchmarks/fleet_speed.py

It starts a Postgres and a Redis of its own. The workers are up before the clock starts, as a fleet's are.

The study is 48 attempts in four cells on two devices, and a call takes 2.5 s.

What would limit a fleet of 100 is worked out on paper, with assumed times:

- A busy worker holds 2 Postgres connections and opens a third for each Dagster event. The coordinator needs
  about 10. That is 310.
- An attempt of one call holds the ledger's lock for about 9 round trips and 3 flushes. At 0.5 ms and 1 ms
  that allows 130 attempts a second, and with round trips of 30 ms under 4.
- The coordinator creates and grades each cell's run in turn, at about 1 s a cell, so it keeps up if a cell
  takes over 100 s. A judge's calls come on top, and are then the first limit.
- A worker reads a suite's data once a cell, to check it. After a cell it exports every cell's changed calls,
  which grows with the square of the fleet: up to 100 GB for 1,000 cells at 1 MB a file.
- Each call in flight reserves its worst case. At 0.01 USD a call, workers wait for each other within 1 USD
  of the cap.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from fleet import servers
from fleet.crowd import Workers, callers
from project import BIN, Project, environment, first_record, served
from scripted import Say, ScriptedServer

ATTEMPTS = 48  # six tasks, two repeats, two strategies and two devices


def timed(machines, postgres, redis, delay):
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedServer(lambda body: Say(first_record(body), delay=delay)) as model,
    ):
        project = Project(Path(folder).resolve() / "project")
        project.study(
            models={"m": served(model, api_key_env="MY_KEY", concurrency=1)},
            devices={f"device{at}": {"machine": machine} for at, machine in enumerate(machines)},
            strategies=["keyword", "oracle"],
            repeats=2,
        )

        def ctxbench(*arguments):
            options = {"cwd": project.path, "env": environment(**servers.PASSWORDS), "text": True}
            done = subprocess.run([BIN / "ctxbench", *arguments], capture_output=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr

        ctxbench("fleet", "init", "--postgres", postgres, "--redis", redis)
        with closing(Workers(project)) as workers:
            workers.start(*set(machines))
            started = time.perf_counter()
            ctxbench("run")
            seconds = time.perf_counter() - started
        assert project.column("select status from attempts") == ["answered"] * ATTEMPTS
        assert model.calls == ATTEMPTS and set(callers(model)) == set(machines)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=2.5, help="The endpoint's seconds for a call.")
    delay = parser.parse_args().delay
    with servers.postgres() as postgres, servers.redis() as redis:
        print(f"{ATTEMPTS} attempts in 4 cells, at {delay} s a call.")
        one = timed(["alpha", "alpha"], postgres, redis, delay)
        print(f"One worker:  {one:.1f} s, of which the endpoint {ATTEMPTS * delay:.0f} s.", flush=True)
        two = timed(["alpha", "beta"], postgres, redis, delay)
        print(f"Two workers: {two:.1f} s, of which the endpoint {ATTEMPTS * delay / 2:.0f} s.")
    print(f"Two are {one / two:.2f} times as fast.")


if __name__ == "__main__":
    main()
