"""What a sure pick needs, through the real commands: people's questions, a fair rival and current results."""

import json
import os
import re
from dataclasses import replace

import pytest

from benchmark_assets.home.experiment import recall
from benchmark_assets.results.advice.advice import Criteria, Doubt, advise
from benchmark_assets.results.advice.freshness import why_stale
from benchmark_assets.results.views import results_of
from project import Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

PLUG_INS = """
from benchmark_assets.api import Context, Strategy


class Good(Strategy):
    def select(self, query):
        return Context("The secret is out.")


class Poor(Strategy):
    def select(self, query):
        return Context("Nothing of use.")


class Greedy(Strategy):
    def select(self, query):
        return Context("The secret is out. " + "More. " * query.token_limit)
"""
DATA = "name,colour\nfern,green\nrose,red\niris,blue\n"
TASKS = "Question,Answer\n" + "".join(f"Is it {n}?,yes\n" for n in range(24))


def script(body):
    prompt = prompt_of(body)
    hard = int(re.search(r"Is it (\d+)", prompt)[1]) % 8 == 0
    return Say(
        json.dumps({"answer": "secret" in prompt and (not hard or "More." in prompt)}), Tokens(len(prompt), 5)
    )


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("confidence") / "project")
    for name, text in {"mine.py": PLUG_INS, "plants.csv": DATA, "tasks.csv": TASKS}.items():
        project.write(name, text)
    plugins = {name.lower(): f"mine.py:{name}" for name in ("Greedy", "Poor", "Good")}
    suite = {"data": "plants.csv", "tasks": "tasks.csv", "context_budget": 40}
    with ScriptedServer(script) as server:
        project.study(
            suite, models={"m": served(server)}, plugins=plugins, strategies=list(plugins), race=True
        )
        project.said = project.ctxbench("run")
        yield project


def advice_of(project, sql=None, strategies=None):
    experiment = recall(project.home())
    if strategies:
        experiment = replace(experiment, study=experiment.study.model_copy(update={"strategies": strategies}))
    with results_of(project.home()) as connection:
        if sql:
            connection.execute(sql)
        return advise(experiment, connection, "records", Criteria())


def test_every_output_gives_one_pick_and_one_confidence(ran):
    [found] = json.loads(ran.ctxbench("advise", "--json").stdout)
    assert (found["pick"], found["confidence"]) == ("m__good__direct__local", "sure")
    assert (found["stale"], found["doubts"], found["brought_tasks"]) == ([], [], 24)
    assert "Use `good` (sure)" in ran.said.stdout
    assert '<span class="confidence sure">' in ran.report() and "provisional |" not in ran.report("report.md")


def test_a_plug_in_that_passes_its_budget_is_flagged_and_wins_nothing(ran):
    sql = "select distinct strategy from {} where over_budget"
    assert ran.column(sql.format("attempts")) == ran.column(sql.format("retrieval")) == ["greedy"]
    assert ran.column("select bool_and(correct) from attempts where strategy = 'greedy'") == [True]
    assert ran.rows("select cell, leader from dropped") == [
        {"cell": "m__poor__direct__local", "leader": "m__good__direct__local"}
    ]
    advice = advice_of(ran)
    assert advice.left_out["m__greedy__direct__local"] == "it passes the context budget"
    assert [rival.cell for rival in advice.choice.rivals] == ["m__poor__direct__local"]
    assert "`greedy` passed the context budget of 40 tokens in 24 of 24" in ran.said.stdout
    assert "Over budget" in ran.report()


@pytest.mark.parametrize(
    "origin", ["'generated'", "'drafted'", "null", "if(question < 'Is it 2', origin, null)"]
)
def test_a_pick_is_not_sure_without_twenty_questions_that_people_wrote(ran, origin):
    advice = advice_of(ran, f"update stored.grades set origin = {origin}")
    assert advice.doubts(advice.choice) == [Doubt.FEW_BROUGHT]
    assert {advice.confidence_of(own) for own in advice.by_behaviour.values()} == {"provisional"}


def test_a_pick_is_not_sure_without_a_fair_rival(ran):
    advice = advice_of(ran, strategies=("good", "greedy"))
    assert Doubt.NO_RIVAL in advice.doubts(advice.choice)


def test_beating_none_alone_is_not_enough(ran):
    renamed = "update stored.grades set cell = replace(cell, 'poor', 'none')"
    advice = advice_of(ran, renamed, ("good", "none"))
    assert advice.choice.rivals[0].ruled_out and Doubt.NO_RIVAL in advice.doubts(advice.choice)


@pytest.mark.parametrize(
    ("name", "old", "new", "reasons"),
    [
        ("plants.csv", "red", "tan", ["The data, plants.csv, has changed."]),
        ("plants.csv", "red", "red", []),
        ("tasks.csv", "3?,yes", "3?,no", ["The task file, tasks.csv, has changed."]),
        ("study.yaml", "context_budget: 40", "context_budget: 50", ["The study has changed."]),
        ("study.yaml", "race: true", "# no race", []),
        ("study.yaml", "suites:", "suites", ["The study file has changed, and can no longer be read."]),
        (
            "mine.py",
            "of use",
            "at all",
            [f"The plug-in `{n}` has changed." for n in ("greedy", "poor", "good")],
        ),
    ],
)
def test_an_edit_makes_advice_stale_and_a_touch_does_not(ran, name, old, new, reasons):
    file, experiment = ran.path / name, recall(ran.home())
    before = file.read_text()
    try:
        file.write_text(before.replace(old, new))
        os.utime(file, (0, 0))
        assert why_stale(experiment, "records") == reasons
    finally:
        file.write_text(before)
    assert not why_stale(experiment, "records")


def test_after_a_failed_run_the_advice_and_the_report_say_so_first(ran):
    ran.write("tasks.csv", "Question,Answer,type\nIs it 1?,yes,nonsense\n")
    ran.ctxbench("run", exits=2)
    ran.write("tasks.csv", TASKS)
    said = ran.ctxbench("advise").stdout.strip()
    assert said.startswith("records: This advice is out of date. The last run failed.")
    assert "Use `good` (provisional)" in said
    assert "The last run failed." in ran.report() and "confidence sure" not in ran.report()
    assert "Use `good` (sure)" in ran.ctxbench("run").stdout


def test_declining_everything_is_no_advice_though_it_scores_best(project):
    project.write("mine.py", PLUG_INS)
    project.write("plants.csv", DATA)
    asked = ({"question": f"Is it {n}?", "answer": "green" if n < 4 else []} for n in range(10))
    project.write("tasks.jsonl", "".join(json.dumps(each) + "\n" for each in asked))
    suite = {"data": "plants.csv", "tasks": "tasks.jsonl"}

    def reply(body):
        return Say(json.dumps({"answer": "green" if "secret" in prompt_of(body) else None}), Tokens(50, 5))

    with ScriptedServer(reply) as server:
        models, plugins = {"m": served(server)}, {"good": "mine.py:Good"}
        project.study(suite, models=models, plugins=plugins, strategies=["none", "good"])
        project.ctxbench("run")
    [found] = json.loads(project.ctxbench("advise", "--json").stdout)
    assert (found["pick"], found["accuracy"], found["rivals"]) == ("m__good__direct__local", 0.4, [])
    assert found["left_out"] == {"m__none__direct__local": "it keeps up only by declining"}
    assert "it reaches 0.60 by declining" in found["reason"]
    assert "On the others it has 0.00, and the pick 1.00." in found["reason"]
