import json
from contextlib import closing
from unittest.mock import patch

import psutil
import pytest

from assets.lab import measure
from benchmark_assets.harnesses import HARNESSES
from benchmark_assets.home.experiment import choose
from benchmark_assets.kinds.layers import suite as layers
from benchmark_assets.kinds.layers.report import Layers
from benchmark_assets.results.views import results_of
from benchmark_assets.runner.estimate import estimate
from benchmark_assets.runner.scenarios import left_of
from benchmark_assets.runner.workload import Workload
from benchmark_assets.strategies.acting import MOST_STEPS
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.attempts import Attempts, Standing
from benchmark_tasks.data.errors import CtxbenchError
from layers.agent import able, boastful
from project import served
from scripted import Say, ScriptedServer


def study(project, server, strategies=None, harness="langgraph", limit=None, repeats=1, **model):
    suite = {"kind": "layers", "variants": 1, "limit": limit, "strategies": strategies}
    models = {"m": served(server, **model)}
    project.study(suites={"s": suite}, strategies=None, harnesses=[harness], models=models, repeats=repeats)


def only(*names):
    return patch.object(
        layers, "CATEGORIES", {"memory": [getattr(layers.remembering, name) for name in names]}
    )


def planned(project):
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    with closing(Ledger(experiment.home.ledger, experiment.study.budget.usd)) as ledger:
        work, [cell] = Workload(experiment, "s", ledger), cells_of(experiment.study, "s")
        return work, cell, estimate(work, cell, ledger, None, False, project.path)


def test_an_able_agent_passes_all_that_its_arm_can_and_nothing_else(project):
    with ScriptedServer(able) as server:
        study(project, server, concurrency=3)
        measure(project)
    scored = project.rows("from attempts where correct is not null")
    assert [row["task_id"] for row in scored if row["correct"] == row["impossible"]] == []
    assert all(
        row["right_tools"] is not False and row["recall_all"] is not False for row in scored if row["correct"]
    )
    sql = (
        "select strategy, harness, sum(score), count(score), count(*) from attempts group by all order by all"
    )
    assert [tuple(row.values()) for row in project.rows(sql)] == [
        ("raw-path", "direct", 0, 18, 27),
        ("raw-text", "direct", 7, 18, 27),
        ("runtime-history", "langgraph", 18, 18, 27),
        ("runtime-memory", "langgraph", 18, 18, 27),
        ("runtime-wiped", "langgraph", 11, 18, 27),
    ]
    assert project.column("select distinct valid from attempts") == [True]
    with results_of(project.home()) as connection:
        report = Layers(connection, "s")
    [finding], (possible, impossible, gains) = report.findings(), report.tables()
    assert "from 0.00 for the raw model given a path to 1.00" in finding
    assert "61% of the apparent gain is left" in finding
    assert "On the 7 attempts of 18 that both can pass, it is +0.00" in finding
    assert {row[1] for row in possible.rows if row[0] == "memory"} == {"runtime-history", "runtime-memory"}
    assert ["tools", "raw-text", "direct", "4 of 6", "0"] in [row[:5] for row in impossible.rows]
    assert [row[4][:5] for row in gains.rows if row[0] == "all"] == ["+0.22", "+0.61", "+0.61"]


def test_claiming_success_scores_nothing(project):
    with ScriptedServer(boastful) as server:
        study(project, server, ["raw-path", "raw-text", "runtime-history"])
        project.ctxbench("run")
    assert project.column("select score from attempts where score is not null") == [0] * 18 * 3
    assert "There was no apparent gain to explain." in project.report()


@pytest.mark.parametrize("arm", ["runtime-history", "runtime-memory"])
def test_a_run_killed_in_mid_scenario_goes_on_without_paying_twice(project, arm):
    add = Attempts.add

    def until_the_second_turn(self, row, **columns):
        if row["task_id"] == "two_facts-1.2":
            raise KeyboardInterrupt
        add(self, row, **columns)

    with only("two_facts"), ScriptedServer(able) as server:
        study(project, server, [arm], limit=1)
        with patch.object(Attempts, "add", until_the_second_turn), pytest.raises(KeyboardInterrupt):
            measure(project)
        measure(project)
    rows = project.rows("from attempts order by task_id")
    assert [row["correct"] for row in rows] == [None, None, True]
    assert server.calls == sum(row["steps"] for row in rows)
    assert all(row["question"] in json.dumps(server.requests[-1]) for row in rows)


def test_a_failed_turn_fails_the_rest_of_its_scenario_and_a_retry_mends_it(project):
    def refusing(body):
        return Say("no", status=400) if "That has changed" in body["messages"][-1]["content"] else able(body)

    with only("stale", "fact"), ScriptedServer(refusing) as server:
        study(project, server, ["runtime-history"])
        measure(project)
        statuses = project.column("select status from attempts order by task_id")
        assert statuses == ["answered", "answered", "answered", "error", "error"]
        server.script, before = able, server.calls
        measure(project, retry_failed=True)
    assert server.calls - before == 2 and len(server.requests[-1]["messages"]) == 6
    assert project.column("select correct from attempts where correct is not null") == [True, True]

    work, cell, _ = planned(project)
    first, second, third = list(work.attempts(cell))[:3]
    killed_in_the_retry = {first.id: (0, "answered"), second.id: (1, "answered"), third.id: (0, "error")}
    standings = {key: Standing(*each, False) for key, each in killed_in_the_retry.items()}
    assert left_of([first, second, third], standings, set(), set()).due == [(third, 1, True)]

    work._by_store.clear()
    work.tasks[0] = work.tasks[0].model_copy(update={"question": "Remember something else."})
    assert list(work.attempts(cell))[2].id != third.id


def test_scenarios_outlive_the_death_of_the_process_that_they_share(project):
    killed = []

    def killing(body):
        if "That has changed" in body["messages"][-1]["content"] and not killed:
            killed.extend(each for each in psutil.Process().children() if "cell_main" in str(each.cmdline()))
            for process in killed:
                process.kill()
        return able(body)

    with only("stale", "two_facts"), ScriptedServer(killing) as server:
        study(project, server, ["runtime-history"], repeats=2, concurrency=2)
        measure(project)
    assert killed and server.calls == 12
    assert project.column("select correct from attempts where correct is not null") == [True] * 4
    assert len(set(project.column("select history from attempts"))) == 4


def test_an_endless_loop_is_stopped_within_what_plan_said(project):
    def endless(body):
        return Say("words " * 30, calls=[("schedule_job", {"time": "10:00", "job": "x"})] * 2)

    price = {"input": 1, "output": 2}
    with only("fact"), ScriptedServer(endless) as server:
        study(project, server, ["runtime-history"], price=price, max_output=64)
        with patch("assets.lab.answer_cell"):
            measure(project)
        _, _, worst = planned(project)
        measure(project)
    assert project.column("select status from attempts") == ["truncated"] * 2
    assert server.calls == worst.calls == 2 * MOST_STEPS
    assert sum(project.column("select usd_reserved from calls")) <= worst.worst / 1e9


@pytest.mark.slow
def test_openclaw_runs_the_same_scenarios(project):
    try:
        HARNESSES.load("openclaw").check()
    except CtxbenchError as error:
        pytest.skip(str(error))
    with ScriptedServer(able) as server:
        study(project, server, ["runtime-history", "runtime-memory"], "openclaw", limit=12)
        measure(project)
    rows = project.rows("select task_id, status, reason, correct, valid from attempts")
    assert [
        row for row in rows if row["status"] != "answered" or row["correct"] is False or not row["valid"]
    ] == []
    assert sum(bool(row["correct"]) for row in rows) == 2 * 9
