"""Scripted models of known accuracy and price, and the real commands."""

import json
import re
import runpy

import pytest

from project import Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

TASKS = 40
RIGHT = {
    "poor": lambda task: task % 10 == 0,
    "cheap": lambda task: task % 20 != 0,
    "dear": lambda task: task != 1,
}
PRICES = {"poor": 1, "cheap": 2, "dear": 20}


def script(body):
    task = int(re.search(r"Is it (\d+)", prompt_of(body))[1])
    return Say(json.dumps({"answer": RIGHT[body["model"]](task)}), Tokens(len(prompt_of(body)), 5))


def advice(project, *flags):
    [found] = json.loads(project.ctxbench("advise", "--json", *flags).stdout)
    return found


@pytest.fixture(scope="module")
def server():
    with ScriptedServer(script) as server:
        yield server


@pytest.fixture(scope="module")
def raced(tmp_path_factory, server):
    project = Project(tmp_path_factory.mktemp("advice") / "my project")
    tasks = [
        {"id": f"t{n}", "type": "boolean", "question": f"Is it {n}?", "answer": True} for n in range(TASKS)
    ]
    project.write("tasks.yaml", json.dumps(tasks))
    models = {
        name: served(server, litellm=f"openai/{name}", price={"input": price, "output": price})
        for name, price in PRICES.items()
    }
    project.study({"tasks": "tasks.yaml"}, models=models, strategies=["lookup", "oracle"])
    project.said = project.ctxbench("run", "--race")
    return project


def test_a_race_drops_the_loser_and_the_report_says_when(raced, server):
    sql = "select model, count(*) from attempts where strategy = 'lookup' group by all"
    counts = dict(map(dict.values, raced.rows(sql)))
    assert counts["cheap"] == counts["dear"] == TASKS and counts["poor"] < TASKS / 2
    assert server.calls == sum(counts.values()) + 3 * TASKS  # `oracle` runs alongside
    [dropped] = raced.rows("from dropped")
    assert (dropped["cell"], dropped["tasks"]) == ("poor__lookup__direct__local", counts["poor"])
    assert f"dropped {dropped['cell']} after {counts['poor']} tasks" in raced.said.stderr
    assert "not finished" not in raced.report()
    assert "Dropped by the race" in raced.report() and "Dropped by the race" in raced.report("report.md")


def test_the_cheapest_within_the_margin_is_picked_with_lines_that_run(raced, capsys, monkeypatch):
    found = advice(raced)
    assert (found["suite"], found["pick"]) == ("records", "cheap__lookup__direct__local")
    assert (found["confidence"], found["accuracy"], found["tasks"]) == ("provisional", 0.95, TASKS)
    assert found["runner_up"] == "dear__lookup__direct__local" and found["tasks_to_be_sure"] > TASKS
    assert found["tasks_to_be_sure"] == found["rivals"][1]["tasks_to_settle"]
    assert f"about {found['tasks_to_be_sure']} tasks in all" in raced.said.stdout
    assert [rival["verdict"] for rival in found["rivals"]] == ["better", "not enough data"]
    assert [found["usd"]] == pytest.approx(
        raced.column("select avg(usd) from attempts where cell ^@ 'cheap__lookup'")
    )
    assert found["left_out"] == {"poor__lookup__direct__local": "the race dropped it"}
    assert "Use <code>lookup</code> with cheap" in raced.report()

    raced.write("use.py", found["python"].replace("Is it 0?", "Which routes stop at the boatyard?"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(raced.path / "cache"))
    runpy.run_path(str(raced.path / "use.py"))
    assert "Boatyard" in capsys.readouterr().out


def test_the_margin_and_the_limits_change_the_pick(raced):
    assert advice(raced, "--margin", "1")["pick"].startswith("dear")
    assert advice(raced, "--margin", "30")["confidence"] == "sure"
    between = advice(raced)["usd"] * 0.75
    limited = advice(raced, "--usd", between)
    assert limited["pick"].startswith("poor")
    assert re.search(r"`lookup` with (cheap|dear) did better, at 0\.9\d, but misses --usd", limited["reason"])
    none = advice(raced, "--ram", "20MB", "--latency", "60s")
    assert (none["pick"], none["confidence"], none["binding"]) == (None, None, ["ram"])
    assert "--ram binds: it allows 20 MB" in none["reason"]


def test_the_advice_reads_as_sentences(raced):
    said = raced.ctxbench("advise").stdout
    assert "records: Use `lookup` with cheap (provisional)" in said and "open_strategy(" in said
    assert "The runner-up is `lookup` with dear, at 0.97." in said


def test_a_cell_with_invalid_attempts_is_no_pick(raced):
    raced.ctxbench("invalidate", "--only", "model=cheap", "--reason", "hot")
    assert advice(raced)["pick"].startswith("dear")
    raced.ctxbench("invalidate", "--undo", "1")


def test_a_whole_run_finishes_what_the_race_left_and_oracle_is_no_pick(raced, server):
    raced.ctxbench("run", "--only", "model=poor,cheap")
    assert server.calls == 6 * TASKS and not raced.rows("from dropped")
    found = advice(raced)
    assert "oracle" not in json.dumps(found) and not found["left_out"]


def test_a_behaviour_is_listed_apart_only_where_another_cell_wins(project):
    right = {"easy": {"cheap", "dear"}, "hard": {"dear"}, "hopeless": set()}

    def by_behaviour(body):
        behaviour = re.search(r"Is it (\w+)", prompt_of(body))[1]
        return Say(json.dumps({"answer": body["model"] in right[behaviour]}), Tokens(100, 5))

    tasks = [
        {"id": name, "type": "boolean", "behaviour": name, "question": f"Is it {name}?", "answer": True}
        for name in right
    ]
    project.write("tasks.yaml", json.dumps(tasks))
    with ScriptedServer(by_behaviour) as server:
        models = {
            name: served(server, litellm=f"openai/{name}", price={"input": PRICES[name], "output": 1})
            for name in ("cheap", "dear")
        }
        project.study({"tasks": "tasks.yaml"}, models=models, strategies=["lookup"])
        project.ctxbench("run")
    found = advice(project)
    assert found["pick"].startswith("dear")
    assert [(each["behaviour"], each["pick"]) for each in found["behaviours"]] == [
        ("easy", "cheap__lookup__direct__local")
    ]


def test_a_home_with_no_results_is_a_clear_error(project):
    assert "There are no results" in project.ctxbench("advise", exits=2).stderr
