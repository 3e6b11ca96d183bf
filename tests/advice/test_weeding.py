"""A race weeds out searches by what they retrieve, and claims nothing of how they would have answered."""

import json
import re
from contextlib import closing

import pytest

from benchmark_assets.home.experiment import choose
from benchmark_assets.results.advice.advice import Criteria, Doubt, advise
from benchmark_assets.results.advice.weeding import Retrieval, weeded
from benchmark_assets.results.views import results_of
from benchmark_assets.runner.cell import answer_cell
from benchmark_assets.runner.grades import grade_cell
from benchmark_assets.runner.planned import plan_all
from benchmark_assets.runner.race import Race
from benchmark_assets.runner.retrieval import measure_retrieval
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway
from benchmark_resources.progress import Progress
from benchmark_resources.tracing.protocol import Tracer
from project import prompt_of, served
from scripted import Say, ScriptedServer, Tokens

ALL, HALF = "1" * 24, "10" * 12


def retrieval(marks, tokens=200, seconds=0.01):
    served = {(str(at), str(at), 0): None if mark == "?" else mark == "1" for at, mark in enumerate(marks)}
    return Retrieval(tokens, seconds, served)


@pytest.mark.parametrize(
    ("own", "rival", "loses"),
    [
        pytest.param((HALF,), (ALL,), True, id="clearly less"),
        pytest.param(("000" + ALL[3:],), (ALL,), False, id="less, but within chance"),
        pytest.param((HALF, 100), (ALL, 200), False, id="less, in fewer tokens"),
        pytest.param((ALL, 200), (ALL, 100), True, id="the same in twice the tokens"),
        pytest.param((ALL, 200), ("0" + ALL[1:], 100), False, id="one more in twice the tokens"),
        pytest.param((ALL, 200), (ALL, 120), False, id="the same in a few more"),
        pytest.param((ALL, 200), (ALL, 100, 0.4), False, id="the same, and sooner"),
        pytest.param((HALF, 200), (HALF[::-1], 100), False, id="as many, but others"),
        pytest.param(("0" * 24, 200), ("0" * 24, 10), False, id="neither delivers"),
        pytest.param(("0" * 11,), ("1" * 11,), False, id="too few tasks"),
        pytest.param(("0" * 14 + "?" * 10,), (ALL,), False, id="too many cannot be told"),
    ],
)
def test_a_search_loses_only_on_clear_grounds(own, rival, loses):
    field = {"bm25": retrieval(*own), "lookup": retrieval(*rival)}
    assert weeded(field, 0.05, ["lookup"]) == ({"bm25": "lookup"} if loses else {})


@pytest.mark.parametrize("name", ["rules", "mine", "none", "full", "oracle"])
def test_what_is_not_a_search_neither_loses_nor_wins_by_retrieval(name):
    for own, other in ((HALF, ALL), (ALL, HALF)):
        assert not weeded({name: retrieval(own), "bm25": retrieval(other)}, 0.05, [name, "bm25"])


def test_the_witness_is_one_that_stays_in():
    field = {"keyword": retrieval("0" * 24), "bm25+top_k=1": retrieval(HALF), "lookup": retrieval(ALL)}
    assert weeded(field, 0.05, list(field)) == {"keyword": "lookup", "bm25+top_k=1": "lookup"}


POOR, GOOD = "m__bm25+context_budget=200__direct__local", "m__bm25+context_budget=30__direct__local"


def reader(body):
    """It is right only in a short context."""
    number, rows = re.search(r"code of item(\d+)", prompt_of(body))[1], prompt_of(body).count("code: k")
    return Say(json.dumps({"answer": f"k{number}" if rows < 3 else "lost"}), Tokens(50, 5))


def race(project, script, origin):
    """Races a search that hands over many rows against one with few. Gives what was said, and the advice."""
    project.write("items.csv", "name,code,sort\n" + "".join(f"item{n},k{n},widget\n" for n in range(20)))
    asked = "".join(f"What is the widget code of item{n}?,k{n},{origin}\n" for n in range(20))
    project.write("asked.csv", f"Question,Answer,origin\n{asked}")
    said, progress = [], Progress(print)
    with ScriptedServer(script) as server:
        strategies = [{"bm25": {"context_budget": [200, 30]}}]
        project.study(
            {"data": "items.csv", "tasks": "asked.csv"}, models={"m": served(server)}, strategies=strategies
        )
        experiment = choose(str(project.path / "study.yaml"), project.home().path)
        study, home = experiment.study, experiment.home
        home.create()
        folder, suite = home.suite("records"), study.suites["records"]
        folder.capture(suite)
        folder.promote(suite)
        folder.build(suite, study.seed)
        with closing(Ledger(home.ledger, study.budget.usd)) as ledger:
            gateway = Gateway(ledger, study.every_model, print, lambda seconds: None)
            plan_all(work := Workload(experiment, "records", ledger))
            for strategy in experiment.retrieved("records"):
                measure_retrieval(work, strategy, None, progress)

            def launch(cells, tasks):
                for cell in cells:
                    answer_cell(work, cell, gateway, Tracer(), progress, tasks)
                    grade_cell(work, cell, gateway, Tracer(), progress)
                return True

            Race(work, None, 0.05, launch, said.append).run(cells_of(study, "records"))
    with results_of(home) as connection:
        return "\n".join(said), advise(experiment, connection, "records", Criteria())


@pytest.mark.slow
def test_the_run_the_view_and_the_advice_say_what_was_weeded_out_and_why(project):
    said, advice = race(project, reader, "drafted")
    assert project.column("select distinct cell from attempts") == [GOOD]
    [row] = project.rows("from dropped")
    assert (row["cell"], row["leader"], row["tasks"], row["accuracy"]) == (POOR, GOOD, 0, None)
    assert len(set(re.findall(r"20 times of 20 in (\d+) tokens", row["reason"]))) == 2
    assert row["reason"] in said and row["reason"] in advice.left_out[POOR]
    assert advice.choice.pick == GOOD and Doubt.UNMEASURED in advice.doubts(advice.choice)


@pytest.mark.slow
def test_a_weeded_cell_answers_before_a_pick_is_sure(project):
    said, advice = race(project, reader, "brought")
    assert f"weeded out {POOR}" in said and f"{POOR} gets more tasks" in said
    assert 0 < advice.outcomes.tasks(POOR) < 20
    assert set(advice.doubts(advice.choice)) <= {Doubt.STALE}


@pytest.mark.slow
def test_a_witness_that_fails_weeds_nothing_out(project):
    def refuses_some(body):
        return Say("No.", status=400) if "code of item1" in prompt_of(body) else reader(body)

    said, advice = race(project, refuses_some, "drafted")
    assert f"{GOOD} failed" in said and f"{GOOD} leads so far" in said
    assert advice.outcomes.tasks(POOR) and 0 not in project.column("select look from dropped")
