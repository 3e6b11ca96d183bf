"""Strategies that call a model: who is asked, who pays, and what a bad reply does."""

import json
import re

import pytest

from project import served
from scripted import Say, ScriptedServer

PRICE = {"input": 1, "output": 2}


def selecting(body):
    """Summarises when there is no schema, and otherwise gives the least that the schema allows."""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema is None:
        return "Nine routes serve the harbour."
    return json.dumps({key: [] for key in schema["properties"]})


@pytest.fixture
def study(project, model):
    def write(selector, strategies):
        project.study(
            {"scales": [100], "tasks_per_behaviour": 1, "limit": 2},
            models={
                "one": served(model, price=PRICE),
                "two": served(model, price=PRICE, temperature=1),
                "helper": served(selector, price=PRICE),
            },
            roles={"selector": "helper"},
            answer_with=["one", "two"],
            strategies=strategies,
        )

    return write


def test_a_summary_is_paid_for_once_and_a_selection_by_each_attempt(project, model, study):
    with ScriptedServer(selecting) as selector:
        study(selector, ["compressed", "selected"])
        planned = project.ctxbench("plan").stdout
        assert selector.calls == model.calls == 0
        project.ctxbench("run")
        questions = project.column("select distinct question from attempts")

    calls = project.rows("from calls")
    by_stage = {stage: [c for c in calls if c["stage"] == stage] for stage in ("prepare", "select", "answer")}
    assert {call["model"] for call in by_stage["prepare"] + by_stage["select"]} == {"helper"}
    assert len(by_stage["answer"]) == model.calls == 8
    assert len({call["request"] for call in by_stage["prepare"]}) == len(by_stage["prepare"]) > 1
    assert not any(question in call["request"] for call in by_stage["prepare"] for question in questions)
    assert sum(call["usd"] for call in calls) == pytest.approx(float(model.bill + selector.bill))

    for attempt in project.rows("from attempts"):
        own = [call for call in calls if call["attempt_id"] == attempt["attempt_id"]]
        assert attempt["prompt_tokens"] == sum(call["prompt_tokens"] for call in own)
        assert (len(own) > 1) == (attempt["strategy"] == "selected")
        assert attempt["cpu_seconds"] > 0
        if attempt["strategy"] == "compressed":
            assert {call["owner"] for call in by_stage["prepare"]} == {attempt["preparation_id"]}
            assert attempt["prepare_seconds"] > 0
            assert attempt["recall"] is None

    total = re.search(r"Total +\d+ +(\d+).* ([\d.]+) *$", planned, re.M)
    assert int(total[1]) >= len(calls)
    assert float(total[2]) >= float(model.bill + selector.bill)


def test_a_cut_off_summary_is_an_error_until_it_is_asked_for_again(project, model, study):
    with ScriptedServer(lambda body: Say("Nine routes", cut_off=True)) as selector:
        study(selector, ["compressed"])
        assert "cut off" in project.ctxbench("run", exits=1).stderr
        assert project.column("select status from attempts") == ["error"] * 4
        assert (selector.calls, model.calls) == (6, 0)  # the first window, halved until one record is left

        selector.script = selecting
        project.ctxbench("run", "--retry-failed")
    assert project.column("select status from attempts") == ["answered"] * 4
