"""An answer is keyed by what was sent."""

import json
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from assets.lab import measure
from benchmark_assets.home.experiment import choose
from benchmark_assets.results.validity import invalidate
from benchmark_assets.runner.estimate import estimate
from benchmark_assets.runner.fresh import begin_fresh, end_fresh, fresh_since
from benchmark_assets.runner.retrieval import measure_retrieval
from benchmark_assets.runner.workload import Run, Workload
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from benchmark_resources.progress import Progress
from project import first_record, served
from scripted import ScriptedServer

PLUG_IN = """
from pathlib import Path
from benchmark_assets.api import Context, Strategy

class Mine(Strategy):
    def prepare(self, store, folder):
        (folder / "id").write_text(Path(__file__).with_name("outside.txt").read_text())

    def open(self, store, folder):
        self.records = [each for each in store.records() if each.id == (folder / "id").read_text()]

    def select(self, query):
        return Context.of(self.records)
"""
CLOCK = """
import json, os, sys, time, urllib.request
task = json.load(sys.stdin)
body = {"model": "m", "messages": [{"role": "user", "content": f"{time.time()} {json.dumps(task)}"}]}
headers = {"Content-Type": "application/json", "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
request = urllib.request.Request(url, json.dumps(body).encode(), headers)
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
print(json.load(opener.open(request))["choices"][0]["message"]["content"])
"""
MEASURED = "select attempt_id, round, seconds, peak_rss_mb, usd, finished_at from attempts order by repeat"


@pytest.fixture
def server():
    with ScriptedServer(first_record) as started:
        yield started


def study(project, server, strategies=("mine",), **more):
    project.write("towns.csv", "id,name,river\na,Alder,Wye\nb,Birch,Usk\nc,Cedar,Exe\n")
    project.write(
        "tasks.yaml", "- {id: wye, question: 'Which is on the Wye?', type: ids, answer: ['town:a']}"
    )
    project.write("mine.py", PLUG_IN)
    project.write("outside.txt", "town:a")
    project.study(
        suites={"records": {"kind": "records", "data": "towns.csv", "tasks": "tasks.yaml"}},
        models={"m": served(server, price={"input": 1, "output": 2})},
        plugins={"mine": "mine.py:Mine"},
        strategies=list(strategies),
        **more,
    )


@contextmanager
def workload(project, run=None):
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    with closing(Ledger(experiment.home.ledger, experiment.study.budget.usd)) as ledger:
        yield Workload(experiment, "records", ledger, run=run)


def planned_calls(project, run=None):
    with workload(project, run) as work, closing(Ledger(work.home.ledger, work.study.budget.usd)) as ledger:
        [cell] = cells_of(work.study, "records")
        return estimate(work, cell, ledger, None, False, project.path / "scratch").calls


def test_editing_a_plug_ins_comment_costs_no_call(project, server):
    study(project, server, repeats=2)
    measure(project)
    before = project.rows(MEASURED)
    measure(project)
    project.write("mine.py", f"# A comment.{PLUG_IN}")
    assert planned_calls(project) == 0
    measure(project)
    assert server.calls == 2 and project.rows(MEASURED) == before
    assert len(project.rows("from history")) == len(project.rows("from calls")) == 2
    assert len(project.rows("from attempts join calls using (attempt_id, round)")) == 2
    assert len([each for each in project.home().indexes.iterdir() if each.is_dir()]) == 1


def test_breaking_the_file_that_a_plug_in_reads_lowers_its_score_on_the_next_run(project, server):
    def run():
        measure(project)
        with workload(project) as work:
            measure_retrieval(work, "mine", None, Progress(print))

    def scores():
        return project.column("select score from attempts"), project.column(
            "select tokens_injected > 0 from retrieval"
        )

    study(project, server)
    run()
    before = project.rows(MEASURED)
    assert scores() == ([1], [True])
    project.write("outside.txt", "broken")
    assert planned_calls(project) == 1
    run()
    assert scores() == ([0], [False]) and server.calls == 2
    project.write("outside.txt", "town:a")
    measure(project)
    assert project.rows(MEASURED) == before and server.calls == 2


def test_an_upgrade_pays_for_no_summary_and_no_answer_again(project, server):
    study(project, server, ["compressed"], roles={"selector": "m"})
    measure(project)
    before, calls = project.rows(MEASURED), server.calls
    current = Workload.strategy
    with patch.object(Workload, "strategy", lambda *given: replace(current(*given), version="next")):
        measure(project)
    assert server.calls == calls == len(project.rows("from calls")) and project.rows(MEASURED) == before


def test_a_harness_that_tells_the_time_is_not_asked_again(project, server):
    study(project, server, harnesses=["clock"], commands={"clock": [sys.executable, "clock.py"]})
    project.write("clock.py", CLOCK)
    with patch("assets.lab.audit_suite"):  # its prompt is its own
        measure(project)
        measure(project)
        assert server.calls == 1
        project.write("outside.txt", "town:b")
        measure(project)
    assert server.calls == 2


def test_fresh_asks_again_once_however_often_it_is_resumed(project, server):
    study(project, server, ["full"], repeats=2)
    measure(project)
    since = begin_fresh(home := project.home())
    assert planned_calls(project, Run(fresh_since=since)) == 2
    for _ in range(2):
        measure(project, run=Run(fresh_since=begin_fresh(home)))
    assert server.calls == 4 and project.column("select round from attempts") == [1, 1]
    end_fresh(home)
    assert since < fresh_since(home) <= datetime.now(UTC).isoformat()


def test_an_invalid_attempt_is_really_asked_again_under_a_new_key_too(project, server):
    study(project, server)
    measure(project)
    project.write("mine.py", f"# A comment.{PLUG_IN}")
    measure(project)
    invalidate(project.home(), project.rows("from attempts"), "The wrong model was served.")
    measure(project)
    assert server.calls == 1 and project.column("select valid from attempts") == [False]
    measure(project, retry_failed=True)
    assert server.calls == 2 and project.column("select valid from attempts") == [True]


def test_a_reply_is_reused_call_by_call_and_billed_once(project, server):
    def searching(body):
        if "tool" not in body["response_format"]["json_schema"]["schema"]["properties"]:
            return first_record(body)
        again = any(message["role"] == "assistant" for message in body["messages"])
        return json.dumps({"tool": "done" if again else "search", "input": "Usk"})

    study(project, server, ["agentic"], roles={"selector": "m"})
    server.script = searching
    measure(project)
    [cost] = project.column("select usd from attempts")
    project.write("towns.csv", "id,name,river\na,Alder,Wye\nb,Birch Cross,Usk\nc,Cedar,Exe\n")
    measure(project)
    own = project.column(
        "select c.usd > 0 from attempts join calls c using (attempt_id, round) order by call_id"
    )
    assert server.calls == 5 and own == [False, True, True]
    assert project.column("select sum(usd) from calls") == [pytest.approx(float(server.bill))]
    assert project.column("select usd from attempts")[0] >= cost


def test_a_plug_in_that_slows_down_is_timed_again_at_no_cost(project, server):
    def seconds(pause):
        project.write("pause.txt", pause)
        measure(project)
        with workload(project) as work:
            measure_retrieval(work, "mine", None, Progress(print))
        return project.column("select seconds from attempts union all select seconds from retrieval")

    study(project, server)
    pause = '__import__("time").sleep(float(Path(__file__).with_name("pause.txt").read_text()))'
    project.write("mine.py", PLUG_IN.replace("return Context", f"{pause}; return Context"))
    before = seconds("0")
    assert all(new > old + 0.3 for old, new in zip(before, seconds("0.6"), strict=True))
    assert server.calls == 1 and len(project.rows("from history")) == 1
