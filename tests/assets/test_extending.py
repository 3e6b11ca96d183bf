"""The examples in tests/extensions, added to a copy of the source and run."""

import ast
import json
import re
import shutil
import subprocess

import duckdb
import pytest

from benchmark_tasks.suites.kinds import SUITE_KINDS
from project import BIN, CHECKOUT, Project, environment, prompt_of, served
from scripted import ScriptedServer

# Each example's file or folder, with its catalog's file and name, and its line there.
EXAMPLES = {
    "strategies/shortest.py": (
        "benchmark_assets/strategies/__init__.py",
        "_FOR_DATA",
        '"shortest": "strategies.shortest:Shortest",',
    ),
    "harnesses/twice.py": (
        "benchmark_assets/harnesses/__init__.py",
        "HARNESSES",
        '"twice": "benchmark_assets.harnesses.twice:Twice",',
    ),
    "kinds/spelling": (
        "tasks/benchmark_tasks/suites/kinds.py",
        "SUITE_KINDS",
        '"spelling": "benchmark_assets.kinds.spelling.suite:Spelling",',
    ),
}
PACKAGES = ("benchmark_assets", "tasks/benchmark_tasks")
CORE = (
    *(
        f"benchmark_assets/{name}"
        for name in ("runner", "results", "report", "pipeline", "home", "harnesses")
    ),
    *("benchmark_assets/strategies", "partitions", "tasks/benchmark_tasks/suites/suite.py"),
)


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


def extended(root, *examples):
    """A copy of the source, with the file or folder and the one line of each example."""
    for package in PACKAGES:
        shutil.copytree(CHECKOUT / package, root / package)
    for example in examples:
        given = CHECKOUT / "tests/extensions" / example
        (shutil.copytree if given.is_dir() else shutil.copy)(given, root / "benchmark_assets" / example)
        path, catalog, line = EXAMPLES[example]
        text = (root / path).read_text(encoding="utf-8")
        at = text.index("{", text.index(f"\n{catalog} = ")) + 1
        (root / path).write_text(f"{text[:at]}\n{line}{text[at:]}", encoding="utf-8")
    return environment(PYTHONPATH=f"{root}:{root / 'tasks'}")


def run(project, variables):
    done = subprocess.run(
        [BIN / "ctxbench", "run"], cwd=project.path, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_suite_kind_is_one_folder_and_one_line(tmp_path, server):
    server.script = lambda body: json.dumps({"answer": "pmup" if "pump" in prompt_of(body) else "unsure"})
    (project := Project(tmp_path / "project")).write("words.txt", "pump valve")
    suites = {"words": {"kind": "spelling", "data": "words.txt"}}
    project.study(suites=suites, strategies=["none"], models={"mine": served(server)})

    run(project, extended(tmp_path / "source", "kinds/spelling"))

    found = duckdb.sql(f"select task_id, letters, correct from '{project.home().report}/attempts.csv'")
    assert sorted(found.fetchall()) == [("pump", 4, True), ("valve", 5, False)]
    assert re.search(r"Longest word reversed.*?\| *none *\| *4 *\|", project.report("report.md"), re.S)


def test_a_strategy_and_a_harness_are_one_file_and_one_line_each(tmp_path, server):
    server.script = lambda body: json.dumps({"answer": "red"})
    (project := Project(tmp_path / "project")).write(
        "parts.csv", "name,colour\nsafety valve,green\npump,red\n"
    )
    project.write("tasks.csv", "Question,Answer\nWhat colour is the pump?,red\n")
    suite = {"data": "parts.csv", "tasks": "tasks.csv"}
    project.study(suite, strategies=["shortest"], harnesses=["twice"], models={"mine": served(server)})

    run(project, extended(tmp_path / "source", "strategies/shortest.py", "harnesses/twice.py"))

    assert project.rows("select strategy, harness, calls, correct from attempts") == [
        {"strategy": "shortest", "harness": "twice", "calls": 2, "correct": True}
    ]
    [first, _] = project.column("select request from calls where stage = 'answer' order by call_id")
    assert "colour: red" in first and "green" not in first


def kinds_named(file):
    """The lines that compare something with a kind's name, or import a kind."""
    names = "|".join(SUITE_KINDS.paths)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and re.search(
            rf"\.(kinds|suites)\.({names})\b", node.module or ""
        ):
            yield node.lineno
        elif isinstance(node, ast.Compare | ast.Match):
            text = ast.unparse(node)
            if re.search(r"kind|unit|suite", text) and re.search(rf"(?<![\w\])]\[)'({names})'", text):
                yield node.lineno


@pytest.mark.parametrize("place", CORE)
def test_the_core_names_no_suite_kind(place):
    files = [path] if (path := CHECKOUT / place).is_file() else list(path.rglob("*.py"))
    assert files
    assert [f"{file.relative_to(CHECKOUT)}:{line}" for file in files for line in kinds_named(file)] == []


def test_a_kind_that_is_named_is_noticed(tmp_path):
    (file := tmp_path / "core.py").write_text('if suite.kind in ("code", "other"):\n    pass\n')
    assert list(kinds_named(file)) == [1]
