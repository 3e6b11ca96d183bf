"""The CPU time of a run with nothing to do, against that of importing Dagster and DuckDB.

python tests/benchmarks/idle_run.py            # the default study, on a scripted model, raced and not
python tests/benchmarks/idle_run.py ARGUMENTS  # `ctxbench run ARGUMENTS` in this folder, which it runs first
"""

import resource
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmark_partitions.study_file import BUILT_IN
from project import BIN, environment, first_record, served
from scripted import ScriptedServer

REPEATS = 3
IMPORTING = [sys.executable, "-c", "import dagster, duckdb"]


def cpu_seconds(command):
    """User and system time, with that of its children."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=environment(), capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compare(*arguments):
    run = [BIN / "ctxbench", "run", *arguments]
    first = cpu_seconds(run)
    pairs = [(cpu_seconds(run), cpu_seconds(IMPORTING)) for _ in range(REPEATS)]  # in turns
    idle, importing = map(median, zip(*pairs, strict=True))
    print(
        f"run {' '.join(arguments)}: first {first:.1f} s; then {idle:.2f} s (slowest {max(pairs)[0]:.2f} s) "
        f"against {importing:.2f} s, {idle / importing:.2f} times",
        flush=True,
    )


def on_the_default_study():
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ScriptedServer(first_record) as model:
        study = yaml.safe_load(BUILT_IN["default"].read_bytes()) | {"models": {"m": served(model)}}
        Path("study.yaml").write_text(yaml.safe_dump(study))
        compare("--race")
        compare("--no-race")


if __name__ == "__main__":
    compare(*sys.argv[1:]) if sys.argv[1:] else on_the_default_study()
