"""The whole suite through the command line, on an agent that really calls the tools."""

import json
import threading
from collections import Counter, defaultdict
from decimal import Decimal
from itertools import count
from statistics import mean, median

import pytest
import yaml

from code_suite.agent import able
from code_suite.repos import built
from project import Project, served
from scripted import Say, ScriptedServer

pytestmark = pytest.mark.slow

PRICE = {"input": 1, "output": 2}
STRATEGIES = ("shell", "code-tools", "guided")


def run(project, script, repeats, exits=0, **settings):
    with ScriptedServer(script) as server:
        study = {
            "suites": {"repo": {"kind": "code", "data": "sample:code", "limit": 5}},
            "models": {"agent": served(server, price=PRICE, concurrency=8)},
            "repeats": repeats,
            **settings,
        }
        project.write("study.yaml", yaml.safe_dump(study))
        project.ctxbench("run", exits=exits)
    return server


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    project, together, arrivals = Project(tmp_path_factory.mktemp("matrix") / "p"), threading.Barrier(8), []

    def script(body):
        arrivals.append(body)
        if len(arrivals) <= 8:
            together.wait(120)
        return able(body)

    return project, run(project, script, repeats=5, budget={"usd": 1}), together


def test_five_tasks_three_strategies_and_five_repeats_give_75_rows_under_one_cap(matrix):
    project, server, together = matrix
    found = project.rows("from attempts")
    assert Counter((row["behaviour"], row["strategy"]) for row in found) == {
        (behaviour, strategy): 5
        for behaviour in ("definition", "outline", "imports", "changes", "workflow")
        for strategy in STRATEGIES
    }
    assert not together.broken  # eight requests were open at once
    assert all(row["correct"] and row["valid"] and row["cycles"] > 1 for row in found)
    assert all(bool(row["mcp_chars"]) == (row["strategy"] != "shell") for row in found)
    assert sum(row["usd"] for row in found) == pytest.approx(float(server.bill))
    assert 0 < server.bill < Decimal(1)
    assert "failed" not in project.column("select outcome from audits")


def test_the_report_gives_each_tasks_figures(matrix):
    project, *_ = matrix
    found = project.rows("from attempts where task_id = 'workflow-1' and strategy = 'guided'")
    tokens = [row["prompt_tokens"] + row["completion_tokens"] for row in found]
    usd = f"{mean(row['usd'] for row in found):.6f}"
    figures = f"{median(tokens):,.0f} | {mean(tokens):,.0f} | {mean(tokens):,.0f} | {usd} | {usd} | 0 |"
    assert f"| workflow-1 | guided | 5 of 5 | 1.00 | {figures}" in project.report("report.md")
    assert "What the tools delivered" in project.report()


def test_the_manifest_shows_one_system_prompt_and_three_sets_of_tools(matrix):
    project, server, _ = matrix
    manifest = json.loads(project.report("manifest-repo.json"))
    assert [manifest["corpus_sha256"]] == project.column("select distinct snapshot_sha256 from attempts")
    assert len({each["system_prompt_sha256"] for each in manifest["strategies"].values()}) == 1
    assert len({each["tools_sha256"] for each in manifest["strategies"].values()}) == 3
    assert not any("response_format" in body for body in server.requests)


def test_a_shrug_an_error_and_a_pending_call_score_zero(project, tmp_path):
    tasks, asked = built("sample:code", tmp_path / "home")[1], defaultdict(count)

    def script(body):
        task = next(each for each in tasks if each.question in body["messages"][1]["content"])
        right, call = json.dumps({"answer": task.answer}), [("shell", {"command": "true"})]
        if len(body["messages"]) > 2:  # the right answer came with a tool call, and is not the last word
            return (
                Say("bad request", status=400)
                if task.type == "text"
                else Say(right, calls=call, cut_off=True)
            )
        return Say(right, calls=call) if next(asked[task.id]) else "I do not know."

    run(project, script, repeats=2, exits=1, strategies=["shell"])
    assert project.column("select score from attempts") == [0] * 10
    assert Counter(project.column("select status from attempts")) == {
        "answered": 5,
        "error": 1,
        "truncated": 4,
    }
