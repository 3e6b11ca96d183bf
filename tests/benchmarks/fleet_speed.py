"""Times the whole of `ctxbench run` on a slow scripted endpoint, with one worker and then with two.

python tests/benchmarks/fleet_speed.py

It starts a Postgres and a Redis of its own. The workers are up before the clock starts, as a fleet's are.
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
