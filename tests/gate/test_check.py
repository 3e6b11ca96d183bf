"""`ctxbench check` on homes that real runs wrote."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from compatibility.stored import ARCHIVES, unpack
from project import Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

PLUG_IN = """
from benchmark_assets.api import Context, Strategy


class Mine(Strategy):
    def select(self, query):
        return Context("Nothing." if int(query.question.split()[1]) < {broken} else "It is green.")
"""
DATA = "name,colour\nfern,green\nrose,red\n"


def script(body):
    return Say(
        json.dumps({"answer": "green" if "is green" in prompt_of(body) else "<b>red</b>"}), Tokens(90, 5)
    )


def files_of(folder):
    return {file: file.stat().st_mtime_ns for file in (folder, *folder.rglob("*"))}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """A study whose plug-in broke 8 of 24 questions as its data grew, with copies of its home on the way."""
    project = Project(tmp_path_factory.mktemp("gate") / "project")
    project.write(
        "tasks.csv", "Question,Answer\n" + "".join(f"Plant {n} is what?,green\n" for n in range(24))
    )
    with ScriptedServer(script) as server:
        models = {"m": served(server, price={"input": 1, "output": 2})}
        suite = {"data": "plants.csv", "tasks": "tasks.csv"}
        project.study(suite, models=models, plugins={"mine": "mine.py:Mine"}, strategies=["mine"])
        for name, broken, data in (("before", 0, DATA), ("same", 8, f"{DATA}iris,blue\n")):
            project.write("mine.py", PLUG_IN.format(broken=broken))
            project.write("plants.csv", data)
            project.ctxbench("run")
            shutil.copytree(project.home().path, project.path / name)
    return project


def test_a_regression_names_its_questions_and_the_earlier_home_is_only_read(changed):
    then = files_of(changed.path / "before")
    flags = ("--markdown", "out/check.md", "--junit", "out/check.xml")
    said = changed.ctxbench("check", "--against", "before", *flags, exits=1).stdout
    assert "lost 33.3 points" in said and "8 questions broke" in said
    assert "Plant 7 is" in said and "Plant 8 is" not in said
    assert "`Plant 7 is what?`" in (changed.path / "out/check.md").read_text()
    assert "<b>red</b>" in ElementTree.parse(changed.path / "out/check.xml").find(".//failure").text
    assert files_of(changed.path / "before") == then


def test_the_same_results_pass_within_their_limits(changed):
    limits = ("--min-accuracy", "66%", "--max-latency", "1min", "--max-usd", "0.0001")
    assert "Check passed" in changed.ctxbench("check", "--against", "same", *limits).stdout
    assert "misses --max-usd" in changed.ctxbench("check", "--max-usd", "0.00009", exits=1).stdout


def test_a_run_with_no_models_is_judged_by_what_it_delivered(changed):
    unanswered = shutil.ignore_patterns("answers", "grades", "calls")
    shutil.copytree(changed.path / "same", changed.path / "retrieved", ignore=unanswered)
    said = changed.ctxbench("check", "--home", "retrieved", "--against", "before", exits=1).stdout
    assert "mine (retrieval) failed. It lost 33.3 points" in said and "It is not measured" in said
    said = changed.ctxbench("check", "--home", "retrieved", "--against", "same", "--no-models").stdout
    assert "Cells: 1 passed." in said


def test_results_older_than_the_code_do_not_pass(changed):
    code = (changed.path / "mine.py").read_text()
    changed.write("mine.py", PLUG_IN.format(broken=24))
    try:
        assert "`mine` has changed" in changed.ctxbench("check", "--against", "same", exits=3).stdout
    finally:
        changed.write("mine.py", code)


def test_bad_input_exits_2(changed):
    damaged = shutil.copytree(changed.path / "before", changed.path / "damaged")
    next(damaged.glob("results/grades/*/*.parquet")).write_text("cut")
    for flags, words in (
        ([], "Give --against"),
        (["--against", ".ctxbench"], "Did you mean .ctxbench/study?"),
        (["--against", ".ctxbench/study"], "the home being checked"),
        (["--against", "damaged"], "is damaged"),
    ):
        assert words in changed.ctxbench("check", *flags, exits=2).stderr


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda file: file.name)
def test_a_home_of_an_earlier_release_pairs(project, archive):
    unpack(archive, project.path)
    shutil.copytree(project.home().path, project.path / "before")
    said = project.ctxbench("check", "--against", "before", "--only", "suite=records", exits=3).stdout
    assert said.count("6 of the earlier home's 6 scored tasks") == 2


@pytest.mark.slow
def test_a_retriever_that_crashes_once_passes_no_check(project):
    project.write("plants.csv", DATA)
    project.write("tasks.csv", "Question,Answer\nIs the fern green?,yes\nWhat colour is the rose?,red\n")
    project.write("mine.py", "def find(question):\n    return {'W': ['red']}[question[0]]\n")
    project.study(
        {"data": "plants.csv", "tasks": "tasks.csv"}, plugins={"mine": "mine.py:find"}, strategies=["mine"]
    )
    project.ctxbench("run", "--no-models", exits=1)
    assert "KeyError" in project.ctxbench("check", "--min-accuracy", "90%", exits=3).stdout
