import json
import random
import re

import pytest

from assets.lab import measure
from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.cli.advise import give_advice
from benchmark_assets.home.experiment import Configured, choose, recall
from benchmark_assets.pipeline.scope import read_only
from benchmark_assets.report.trade_charts import trade_charts
from benchmark_assets.results.advice.advice import Criteria
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell, cells_of
from benchmark_tasks.suites.variants import Variant, base_of
from project import served

PLUG_IN = """
from itertools import islice
from pathlib import Path

from benchmark_assets.api import Context, Strategy

print("loading")


class First(Strategy):
    query_settings = ("count",)

    def __init__(self, count: int = 1, skip=0, label: str = "", weight=1.0):
        self.count, self.skip = count, skip

    def prepare(self, store, folder):
        with Path(__file__).with_name("prepared.txt").open("a") as log:
            print(self.skip, file=log)
        (folder / "skip").write_text(str(self.skip))

    def open(self, store, folder):
        self.records = list(islice(store.records(), int((folder / "skip").read_text()), None))

    def select(self, query):
        return Context.of(self.records[: self.count])
"""
TASKS = "id,type,question,answer\na,ids,Which route is Harbor Loop?,route:510\nb,ids,Boatyard?,stop:4384\n"
HEAD = "suites:\n  s: {kind: records, data: sample:harborview}\nplugins: {first: mine.py:First}\n"


def chosen(project, strategies):
    project.write("mine.py", PLUG_IN)
    project.write("study.yaml", f"{HEAD}strategies:{strategies}\n")
    return choose(str(project.path / "study.yaml"), project.home().path)


def test_each_combination_is_a_cell_with_a_name_that_does_not_depend_on_the_rest(project):
    experiment = chosen(project, " [lookup, {BM25: {context_budget: [150, 600], top_k: [1, 3, 1]}}]")
    names = [f"bm25+top_k={k}+context_budget={budget}" for budget in (150, 600) for k in (1, 3)]
    assert [cell.strategy for cell in cells_of(experiment.study, "s")] == ["lookup", *names]
    assert experiment.configured("s", names[1]) == Configured("bm25", {"top_k": 3}, 150)
    assert experiment.configured("s", "lookup") == Configured("lookup", {}, 1200)
    assert read_only(experiment.study, ["strategy=bm25"])["strategy"] == set(names)
    assert read_only(experiment.study, [f"strategy={names[0]},lookup"])["strategy"] == {names[0], "lookup"}
    experiment.home.create()
    experiment.remember()
    assert recall(experiment.home).study == experiment.study
    alone = chosen(project, " [{bm25: {top_k: 3, context_budget: 150}}]")
    assert alone.strategy("s", names[1]) == experiment.strategy("s", names[1])


def test_names_are_safe_and_apart_whatever_the_values():
    draw = random.Random(0)
    values = {"".join(draw.choices("aB_-.+=/, é|1", k=draw.choice([1, 2, 3, 90]))) for _ in range(500)}
    names = {Variant("mine", dict.fromkeys(("a_", "_b", "c"), value)).name for value in values}
    assert len(set(map(str.casefold, names))) == len(values)
    for name in names:
        assert re.fullmatch(r"[a-z0-9+=._-]{1,88}", name)
        assert ".." not in name
        assert Cell.from_key(Cell("m", name, "h", "d").key).base == base_of(name) == "mine"


def test_a_plug_ins_settings_take_the_types_that_it_declares(project):
    experiment = chosen(project, " [{first: {label: [1.10, 7, 007], weight: 0.50, count: 2}}]")
    found = [experiment.configured("s", name).settings for name in experiment.study.strategies_of("s")]
    assert found == [{"count": 2, "label": label, "weight": 0.5} for label in ("1.10", "7", "007")]


@pytest.mark.parametrize(
    ("strategies", "said"),
    [
        ("\n- none\n- bm25:\n    context_budget: 9\n    topk: 1", "line 8: `bm25`: .* Did you mean `top_k`"),
        ("\n- first: {cuont: 1}", "line 5: .*Did you mean `count`"),
        ("\n- lookup: {budget: 1}", "Did you mean `context_budget`"),
        ("\n- bm52: {top_k: 1}", "line 5: .*`bm25`"),
        ("\n- bm25: {top_k: [1, 0]}", "line 5: .*`top_k`: it must be greater than or equal to 1"),
        ("\n- bm25: {top_k: true}", "`top_k`: it must be a valid integer"),
        ("\n- bm25: {top_k: 2.5}", "`top_k`: it must be a valid integer"),
        ("\n- bm25: {top_k: 1,3}", "line 5: .*`3` has no value"),
        ("\n- bm25: {top_k: []}", "`top_k` has no value"),
        ("\n- bm25: {context_budget: [0]}", "whole number above 0"),
        ("\n- bm25:\n  top_k: 1", "Indent the settings"),
        ("\n- bm25: [1, 3]", "must be keys and values"),
        (" {bm25: {top_k: 1}}", "write a list"),
        (f"\n- bm25: {{top_k: {[*range(1, 10)]}, context_budget: {[*range(1, 10)]}}}", "81 combinations"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_line(project, strategies, said):
    with pytest.raises(CtxbenchError, match=said):
        chosen(project, strategies)


@pytest.mark.parametrize("name", ["bm25", "keyword"])
def test_the_library_takes_settings(tmp_path, name):
    def found(**settings):
        selector = open_strategy(name, "sample:harborview", cache=tmp_path, settings=settings)
        return selector.context("Which route stops at Harbor Street?").record_ids

    assert len(every := found()) > 2
    assert found(top_k=2) == every[:2]
    assert len(list(tmp_path.rglob("*.version"))) == 1
    with pytest.raises(CtxbenchError, match="Did you mean `top_k`"):
        found(k=2)


def test_variants_share_an_index_and_are_held_to_their_own_budgets(project, model):
    project.write("mine.py", PLUG_IN)
    project.write("tasks.csv", TASKS)
    sweeps = [
        {"first": {"count": [1, 2]}},
        {"first": {"skip": 1, "context_budget": 5}},
        *({name: {"context_budget": 5}} for name in ("none", "oracle")),
    ]
    settings = {"plugins": {"first": "mine.py:First"}, "models": {"m": served(model)}}
    project.study({"tasks": "tasks.csv"}, strategies=sweeps, **settings)
    [suite] = measure(project).suites
    assert (project.path / "prepared.txt").read_text().split() == ["0", "1"]
    assert project.column("select distinct strategy from attempts where over_budget") == [
        "first+skip=1+context_budget=5"
    ]
    assert "passed the context budget of 5 tokens" in suite.cautions[0]
    assert not suite.alarms
    shared = "select distinct prepare_seconds from attempts where strategy like 'first+count%'"
    [seconds] = project.column(shared)
    assert seconds is not None
    assert not project.rows("from attempts where right_without_context is null")
    choice = suite.advice.choice
    assert all(Cell.from_key(key).base != "oracle" for key in [choice.pick, *(r.cell for r in choice.rivals)])
    plots = [plot for panels in trade_charts(suite.answers) for plot in panels.plots]
    assert sum("variants of first" in plot.about for plot in plots) == 1


def test_a_model_prepares_again_for_another_budget_only_if_it_writes_to_fit(project, model):
    project.write("tasks.csv", TASKS)
    sweeps = [{name: {"context_budget": [100, 200]}} for name in ("sql", "compressed")]
    project.study({"tasks": "tasks.csv"}, strategies=sweeps, models={"m": served(model)})
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    suite, folder = experiment.study.suites["records"], experiment.home.suite("records")
    experiment.home.create()
    folder.capture(suite)
    folder.promote(suite)
    folder.build(suite, 0)
    work = Workload(experiment, "records", None)
    cells = cells_of(experiment.study, "records")
    setups = [work.setup(cell.strategy, work.manifest.stores[0], cell) for cell in cells]
    assert [each.selector.budget for each in setups] == [100, 200, 100, 200]
    assert setups[0].index == setups[1].index
    assert setups[2].index != setups[3].index


def test_a_race_of_variants_ends_in_advice_whose_python_gives_the_measured_context(project, model, capsys):
    project.write("tasks.csv", TASKS)
    sweep = [{"keyword": {"top_k": [1, 3], "context_budget": 300}}]
    project.study({"tasks": "tasks.csv"}, strategies=sweep, models={"m": served(model)}, race=True)
    assert "keyword+top_k=3" in project.ctxbench("plan").stdout
    project.ctxbench("run")
    sizes = "select records_selected from attempts where task_id = 'a' order by strategy"
    assert project.column(sizes) == [1, 3]
    give_advice(project.home(), Criteria(), as_json=True)
    [advice] = json.loads(capsys.readouterr().out)
    top_k = advice["settings"]["top_k"]
    assert Cell.from_key(advice["pick"]).strategy == f"keyword+top_k={top_k}+context_budget=300"
    assert (advice["strategy"], advice["context_budget"], len(advice["rivals"])) == ("keyword", 300, 1)
    give_advice(project.home(), Criteria(), as_json=False)
    assert f"Settings: top_k: {top_k}, context_budget: 300" in capsys.readouterr().out
    exec(advice["python"].replace("settings=", f"cache={str(project.path / 'cache')!r}, settings="), {})
    [sent] = project.column(
        f"select context_sha256 from attempts where task_id = 'a' and cell = '{advice['pick']}'"
    )
    assert capsys.readouterr().out == project.home().context(sent).read_text() + "\n"
