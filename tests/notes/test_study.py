"""`files` and `files-free` end to end, on a scripted endpoint."""

import json
import math
import re
import threading
from collections import Counter
from contextlib import closing

import pytest

from assets.lab import measure, table
from benchmark_assets.home.experiment import choose
from benchmark_assets.report.break_even import BREAK_EVEN, questions_to_break_even
from benchmark_assets.report.summary import summarise
from benchmark_assets.results.views import results_of
from benchmark_assets.runner import rehearsal
from benchmark_assets.runner.estimate import estimate
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from notes.agents import FACTS, MARKUP, agent, calls, is_writing, study
from project import Project
from scripted import Say, ScriptedServer


def experiment_of(project):
    return choose(str(project.path / "study.yaml"), project.home().path)


def by_strategy(summary, title):
    return {row["Strategy"]: row for row in table(summary, title)}


def times_sent(server):
    return sorted(Counter(json.dumps(body) for body in server.requests if is_writing(body)).values())


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("notes") / "project")
    with ScriptedServer(agent) as project.server:
        study(project, project.server, ["full", "lookup", "files", "files-free"])
        project.planned = project.ctxbench("plan").stdout
        project.output = project.ctxbench("run").stdout
    with results_of(project.home()) as connection:
        project.summary = summarise(experiment_of(project), connection)
    return project


def test_both_answer_from_their_notes_and_raise_no_alarm(ran):
    sql = "select strategy, count(*) filter (correct and valid) as right from attempts group by all"
    right = {row["strategy"]: row["right"] for row in ran.rows(sql)}
    assert right["files"] == right["files-free"] == right["full"] == len(FACTS)
    assert ran.rows("from audits where failed > 0 or could_not_tell > 0") == []
    sql = "select task_id, calls from attempts where strategy = 'files'"
    assert {row["task_id"]: row["calls"] for row in ran.rows(sql)} == {
        "kayak": 2,
        "teapot": 2,
        "scooter": 4,
        "banjo": 3,
    }
    sizes = ran.column("select tokens_injected from attempts where strategy like 'files%'")
    assert min(sizes) > 50 and max(sizes) <= 200


def test_the_writer_sees_no_question_and_the_reader_no_conversation(ran):
    writing = [json.dumps(body) for body in ran.server.requests if is_writing(body)]
    assert len(writing) == 2 * len(FACTS) and not any("What colour" in text for text in writing)
    assert ran.column("select distinct stage from calls where model = 'writer'") == ["prepare"]
    reading = ran.column("select request from calls where cell like '%files%'")
    assert reading and not any("My kayak" in text or "good to hear" in text for text in reading)


def test_the_closing_request_is_the_one_that_full_sends_but_for_its_context(ran):
    sql = """select arg_max(request, call_id) from calls join attempts using (attempt_id)
        where task_id = 'scooter' and strategy in ('files', 'full') group by strategy"""
    one, other = (re.sub(r"conversations:.*Question", "", text) for text in ran.column(sql))
    assert one == other and json.loads(one)["schema"]


def test_the_report_links_the_folders_and_shows_notes_as_text(ran):
    report = ran.home().report
    ruled, free = re.findall(r'href="(notes/[^"]+)"', ran.report())
    assert "2025-03-01 09:00: the kayak is green." in ran.report(ruled)
    assert "with an index, and 1 folder (1 with a README)" in ran.report(ruled)
    assert "with no index" in ran.report(free) and "&lt;script&gt;" in ran.report(free)
    assert not any(MARKUP in page.read_text() for page in report.rglob("*.html"))
    first, second = (report / link for link in re.findall(r"\]\((\.\./[^)]+)\)", ran.report("report.md")))
    assert (first / "things/README.md").read_text() == "What the user owns.\n"
    assert [path.name for path in second.iterdir()] == ["all.md"]


def test_building_is_reported_apart_and_break_even_follows_from_the_calls(ran):
    def spent(value, strategy):
        mine = f"from attempts where strategy = '{strategy}'"
        [build] = ran.column(f"select sum({value}) from calls where owner in (select preparation_id {mine})")
        return float(build or 0), float(ran.column(f"select avg({value}) {mine}")[0])

    apart, even = (by_strategy(ran.summary, title) for title in ("Building and asking", BREAK_EVEN))
    for unit, value in (("tokens", "prompt_tokens + completion_tokens"), ("USD", "usd")):
        (build, ask), (_, full) = spent(value, "files"), spent(value, "full")
        assert even["files"][f"Against full, {unit}"] == str(math.ceil(build / (full - ask))) != "1"
        assert even["files"][f"Against lookup, {unit}"] == "never"
        assert even["lookup"][f"Against full, {unit}"] == "1"
    assert apart["files"]["Build USD"] == f"{build:.6f}" and apart["full"]["Build tokens"] == "0"
    assert apart["files"]["Tokens read per question"] == f"{spent('prompt_tokens', 'files')[1]:,.0f}"
    assert BREAK_EVEN in ran.output


@pytest.mark.parametrize(
    ("extra", "saving", "questions"),
    [
        (10, 3, "4"),
        (0.3, 0.1, "3"),
        (0, 1, "1"),
        (-5, 0, "1"),
        (5, 0, "never"),
        (0, -1, "never"),
        (-7, -2, "up to 3"),
    ],
)
def test_questions_to_break_even(extra, saving, questions):
    assert questions_to_break_even(extra, saving) == questions


def test_plan_bounds_the_run(ran):
    [total] = re.findall(r"^Total +(.*\S)", ran.planned, re.M)
    _, planned_calls, prompts, _, usd = (float(each.replace(",", "")) for each in total.split())
    [made] = ran.rows(
        "select count(*) as calls, sum(prompt_tokens) as tokens, sum(usd_reserved) as usd from calls"
    )
    assert made["calls"] <= planned_calls and made["tokens"] <= prompts and made["usd"] <= usd
    assert re.search(r"^chats/files +1 +4 to 16 ", ran.planned, re.M)


def test_a_build_goes_on_after_the_cap_or_an_outage_and_pays_nothing_twice(project):
    down = True

    def script(body):
        return Say("busy", status=503) if down and "My banjo" in str(body) else agent(body)

    with ScriptedServer(script) as server:
        study(project, server, ["files"], "langgraph", usd=0.0052)
        measure(project)
        assert project.column("select distinct status from attempts") == ["budget_stop"]
        assert 0 < server.calls < len(FACTS)
        study(project, server, ["files"], "langgraph")
        measure(project)
        assert project.column("select distinct status from attempts") == ["error"]
        down = False
        measure(project)
    assert project.column("select correct and valid from attempts") == [True] * len(FACTS)
    assert times_sent(server)[:-1] == [1] * (len(FACTS) - 1)


@pytest.mark.slow
def test_a_killed_build_repeats_only_the_call_that_was_in_flight(project):
    reached, killed = threading.Event(), threading.Event()

    def script(body):
        if "My scooter" in str(body):
            reached.set()
            killed.wait(200)
        return agent(body)

    with ScriptedServer(script) as server:
        study(project, server, ["files"])
        process = project.start("run")
        assert reached.wait(200)
        process.kill()
        process.join()
        killed.set()
        assert not project.left_running()
        summary = measure(project)
    assert project.column("select correct and valid from attempts") == [True] * len(FACTS)
    assert times_sent(server) == [1, 1, 1, 2]
    assert by_strategy(summary, "Building and asking")["files"]["Build calls"] == str(len(FACTS))


def test_an_idle_writer_and_a_history_that_does_not_fit_are_results(project):
    with ScriptedServer(lambda body: calls() if is_writing(body) else '{"answer": "unknown"}') as server:
        study(project, server, ["full", "files"], devices={"small": {"context_window": 1100}})
        summary = measure(project, report=True)
    sql = "select distinct strategy, status, correct, valid from attempts order by all"
    assert [tuple(row.values()) for row in project.rows(sql)] == [
        ("files", "answered", False, True),
        ("full", "does_not_fit", False, True),
    ]
    assert by_strategy(summary, BREAK_EVEN)["files"]["Against full, tokens"] == "does not fit"
    assert "Conversations that left no note: 4 of 4." in project.report()


def test_many_stores_of_a_size_are_planned_from_the_largest(project, model, monkeypatch):
    def item(number):
        turns = [
            {"role": "user", "content": "I walked a long way today. " * (200 + number), "has_answer": True}
        ]
        return {
            "question_id": f"q{number}",
            "question_type": "single-session-user",
            "question": "What did I do?",
            "answer": "walked",
            "question_date": "2023/06/01 (Thu) 10:00",
            "haystack_dates": ["2023/05/20 (Sat) 02:21"],
            "haystack_session_ids": ["s"],
            "haystack_sessions": [turns],
            "answer_session_ids": ["s"],
        }

    def planned(scratch):
        return estimate(Workload(experiment, "s", ledger), cell, ledger, None, False, project.path / scratch)

    project.write("data.json", json.dumps(list(map(item, range(3)))))
    hosted = {"litellm": "openai/m", "base_url": model.url, "price": {"input": 1, "output": 1}}
    suites = {"s": {"kind": "conversations", "data": "data.json"}}
    project.study(
        suites=suites, strategies=["files"], models={"m": hosted}, roles={"selector": "m", "judge": "m"}
    )
    experiment = experiment_of(project)
    folder, suite, [cell] = (
        experiment.home.suite("s"),
        experiment.study.suites["s"],
        cells_of(experiment.study, "s"),
    )
    folder.build_aside(folder, suite, 0)
    with closing(Ledger(experiment.home.ledger, experiment.study.budget.usd)) as ledger:
        exact = planned("exact")
        monkeypatch.setattr(rehearsal, "_MANY_STORES", 2)
        monkeypatch.setattr(rehearsal, "_LARGE_BYTES", 1000)
        quick, again = planned("quick"), planned("quick")
    assert (exact.stood_in, quick.stood_in, exact.builds, quick.builds, again.builds) == (0, 2, 3, 3, 0)
    assert exact.calls == quick.calls and exact.worst < quick.worst < exact.worst * 1.05
    assert again.building.calls == 0 and model.calls == 0
