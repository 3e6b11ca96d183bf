"""Runs the `code` suite on this project and on a large repository, and times indexing at several sizes.

python tests/benchmarks/code_repositories.py [--package litellm] [--only index|run]

The large repository holds an installed package's Python files. The agent is scripted, so its correct
answers show that the tasks can be done with the tools, and say nothing of any model.

On a first-generation AMD EPYC, indexing took 0.4 CPU-seconds a MB, from 450 files (6.5 MB) to 3,603 (50 MB).
"""

import argparse
import resource
import shutil
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from whole_command import measure

from benchmark_assets.kinds.code.tools.index import build_index
from code_suite.agent import able
from code_suite.repos import repository, run_git
from project import BIN, CHECKOUT, Project, environment, served
from scripted import ScriptedServer

LEAST_FILES = 2000
SHARES = (8, 4, 2, 1)


def sources(package):
    """In a seeded order, so that a part of them is like the whole."""
    root = Path(find_spec(package).origin).parent
    files = sorted(root.rglob("*.py"))
    if len(files) < LEAST_FILES:
        sys.exit(f"{package} has {len(files):,} Python files. Choose one with {LEAST_FILES:,} or more.")
    Random(0).shuffle(files)
    return [(str(file.relative_to(root.parent)), file.read_bytes()) for file in files]


def with_history(folder, files):
    """The second commit brings four files, and the last definition of eight others."""
    cut = {name: text.rpartition(b"\ndef ")[0] for name, text in files[4:] if text.count(b"\ndef ") > 2}
    before = dict(files[4:]) | dict(list(cut.items())[:8])
    return repository(folder, before, {name: text for name, text in files if before.get(name) != text})


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


def time_indexing(folder, files):
    print("| Files | MB | Seconds | CPU seconds | CPU seconds per MB |\n|---:|---:|---:|---:|---:|")
    for share in SHARES:
        part = files[: len(files) // share]
        repo, size = with_history(folder / "indexed", part), sum(len(text) for _, text in part) / 1e6
        run_git(repo, "tag", "base", "HEAD~1")
        started, used = time.perf_counter(), cpu_seconds()
        build_index(repo, folder / f"index-{share}")
        seconds, cpu = time.perf_counter() - started, cpu_seconds() - used
        print(f"| {len(part):,} | {size:.1f} | {seconds:.2f} | {cpu:.2f} | {cpu / size:.2f} |", flush=True)
        shutil.rmtree(repo)


def run_suite(folder, data, base):
    project = Project(folder)
    with ScriptedServer(able, keep=False) as server:
        study = {
            "suites": {"repo": {"kind": "code", "data": str(data), "base": base}},
            "models": {"scripted": served(server, concurrency=4, max_output=1024)},
        }
        project.write("study.yaml", yaml.safe_dump(study))
        seconds, megabytes = measure([BIN / "ctxbench", "run"], cwd=folder, env=environment())
    print(f"\n{data}: {seconds:,.0f} s, {megabytes:,.0f} MB at the peak")
    sql = """select strategy, scale as files, count(*) as attempts, count(*) filter (correct) as correct,
        count(*) filter (not valid) as invalid, list(task_id) filter (not correct) as missed
        from attempts group by all order by all"""
    print(*project.rows(sql), sep="\n")
    _, _, table = project.report("report.md").partition("### Where a tool disagrees with the answer")
    print(table.partition("###")[0].strip() or "No tool disagrees with an answer.", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", default="litellm")
    parser.add_argument("--only", choices=["index", "run"])
    given = parser.parse_args()
    found = sources(given.package)
    with TemporaryDirectory() as scratch:
        if given.only != "run":
            time_indexing(Path(scratch), found)
        if given.only != "index":
            run_suite(Path(scratch, "own"), CHECKOUT, "HEAD~20")
            run_suite(Path(scratch, "large"), with_history(Path(scratch, "package"), found), "HEAD~1")
