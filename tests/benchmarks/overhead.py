"""Time and memory per attempt on an instant endpoint, beside Inspect doing the same work.

    python -m venv inspect && inspect/bin/pip install inspect-ai openai
    python tests/benchmarks/overhead.py --inspect inspect/bin/python

Both ask 100 questions over and over, under a JSON schema, over HTTP, then grade and store every reply.
Each figure is the whole command from a cold start. Inspect is handed the finished prompts; ctxbench also
builds its store, selects each context, keeps its ledger and writes its report. CPU seconds are those of the
tool's own processes, without the endpoint's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from whole_command import measure

from project import BIN, Project, environment, first_record, served
from scripted import ScriptedServer

TASKS = 100


def ctxbench(project, server, attempts, options):
    project.study(
        {"scales": [1000], "tasks_per_behaviour": 20, "limit": TASKS},
        models={"m": served(server, price={"input": 0.01, "output": 0.02}, concurrency=options.concurrency)},
        harnesses=[options.harness],
        repeats=attempts // TASKS,
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    taken = measure([BIN / "ctxbench", "run"], cwd=project.path, env=environment(), **quiet)
    assert project.column("select count(*) from attempts where status = 'answered'") == [attempts]
    return taken


def inspect(project, server, attempts, options):
    asked = project.rows(
        "select request, expected from attempts join calls using (attempt_id) where repeat = 0"
    )
    project.write("asked.json", json.dumps(asked))
    script = Path(__file__).with_name("overhead_inspect.py")
    arguments = [f"{server.url}/v1", str(attempts // TASKS), str(options.concurrency)]
    return measure([options.inspect, script, *arguments], cwd=project.path, env=environment())


def children_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--inspect",
        type=os.path.abspath,
        help="a Python that has inspect-ai; without it, ctxbench runs alone",
    )
    parser.add_argument("--attempts", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--concurrency", type=int, default=10)
    parser.add_argument("--harness", default="direct")
    options = parser.parse_args()
    print("| Attempts | Tool | Seconds | ms per attempt | CPU seconds | Peak MB |")
    print("|---:|---|---:|---:|---:|---:|")
    for attempts in options.attempts:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(Path(folder) / "project")
            taken = []
            for tool in (ctxbench, inspect) if options.inspect else (ctxbench,):
                with ScriptedServer(first_record, keep=False) as server:
                    before = children_cpu_seconds()
                    seconds, megabytes = tool(project, server, attempts, options)
                    cpu = children_cpu_seconds() - before
                taken.append((seconds, cpu))
                assert server.calls == attempts, f"{tool.__name__} made {server.calls:,} calls"
                figures = f"{seconds:.1f} | {seconds / attempts * 1000:.1f} | {cpu:.1f} | {megabytes:,.0f}"
                print(f"| {attempts:,} | {tool.__name__} | {figures} |", flush=True)
            if options.inspect:
                wall, cpu = (ours / theirs for ours, theirs in zip(*taken, strict=True))
                print(f"| {attempts:,} | ratio | {wall:.2f} | | {cpu:.2f} | |", flush=True)


if __name__ == "__main__":
    main()
