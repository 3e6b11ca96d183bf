"""The examples in the docs, run as they are written."""

import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from benchmark_assets.cli.main import app
from benchmark_assets.home.experiment import choose
from benchmark_partitions.cells import cells_of
from project import CHECKOUT, environment

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.S)


def commands(page):
    """The arguments of each `ctxbench` command in the page's shell examples."""
    for line in "".join(examples(page, "sh")).splitlines():
        for command in re.findall(r"(?:^|&& )ctxbench (.*?)(?= && | > |$)", line):
            yield shlex.split(command, comments=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_has_only_flags_that_exist(page):
    for words in commands(page):
        command = get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {flag for each in command.params for flag in each.opts}
        assert {word for word in words if word.startswith("--")} <= flags


def test_the_library_example_runs_without_dagster_or_litellm(tmp_path):
    program = examples("shipping.md", "python")[1] + "import sys\nprint(*sys.modules)"
    settings = environment(XDG_CACHE_HOME=str(tmp_path))
    context, modules = subprocess.check_output(
        [sys.executable, "-c", program], env=settings, text=True
    ).splitlines()
    assert context.startswith("id: stop:4384 | name: Boatyard")
    assert not {"dagster", "litellm"} & set(modules.split())


@pytest.mark.slow
def test_the_plug_in_example_is_measured_and_the_queries_run(project):
    project.write("search.py", "".join(examples("shipping.md", "python")[2:]))
    study = examples("shipping.md", "yaml")[0].replace("plugins:", "plugins:\n  named: search.py:Named")
    project.write("study.yaml", study.replace("[mine,", "[mine, named,"))
    project.ctxbench("run", "--no-models")
    [row] = project.rows(
        "select count(*) as tasks, avg(recall) as recall from retrieval where strategy = 'named'"
    )
    assert row["tasks"] == 24 and row["recall"] > 0.8
    assert project.rows("select * from retrieval where strategy = 'mine' and recall > 0")
    for line in examples("results.md", "sh")[0].splitlines():
        assert "strategy" in project.ctxbench(*shlex.split(line)[1:]).stdout
    queries = [words[1] for page in PAGES for words in commands(page) if words[0] == "query"]
    assert len([project.rows(sql) for sql in queries]) > 5


def test_the_example_study_has_the_cells_that_it_says(project):
    project.write("study.yaml", examples("studies.md", "yaml")[0])
    assert len(cells_of(choose(str(project.path / "study.yaml"), project.path).study, "buses")) == 16


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
