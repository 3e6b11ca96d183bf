from project import served

PLUG_INS = """
import os
import time
from itertools import islice

from benchmark_assets.api import Context, Strategy
from helper import COUNT


class First(Strategy):
    def open(self, store, folder):
        self.records = list(islice(store.records(), COUNT))

    def select(self, query):
        assert not query.evidence
        return Context.of(self.records, query.token_limit)


class Raises(Strategy):
    def select(self, query):
        raise ValueError("no luck")


class Dies(First):
    def select(self, query):
        return os._exit(3) if "Harbor" in query.question else super().select(query)


class Hangs(First):
    def select(self, query):
        time.sleep(600 * ("Harbor" in query.question))
        return super().select(query)
"""
TASKS = "id,type,question,answer\na,ids,Harbor Loop?,route:510\nb,ids,Boatyard?,stop:4384\n"


def with_plug_ins(project, model, *names, **settings):
    project.write("mine.py", PLUG_INS)
    project.write("helper.py", "COUNT = 2\n")
    project.write("tasks.csv", TASKS)
    plugins = {name.lower(): f"mine.py:{name}" for name in names}
    models = {"m": served(model)}
    project.study(
        {"tasks": "tasks.csv"}, models=models, plugins=plugins, strategies=list(plugins), **settings
    )


def test_a_plug_in_that_fails_gives_error_rows_and_the_other_cells_finish(project, model):
    with_plug_ins(project, model, "Raises", "Dies", "First")
    assert "ValueError: no luck (mine.py, line 21)" in project.ctxbench("run", exits=1).stderr
    found = project.rows("select strategy, list(status order by task_id) as ends from attempts group by all")
    assert {row["strategy"]: row["ends"] for row in found} == {
        "raises": ["error", "error"],
        "dies": ["error", "answered"],
        "first": ["answered", "answered"],
    }


def test_a_plug_in_that_hangs_is_stopped(project, model):
    with_plug_ins(project, model, "Hangs", strategy_timeout=2)
    assert "strategy_timeout" in project.ctxbench("run", "--no-models", exits=1).stderr
    assert project.column("select error is null from retrieval order by task_id") == [False, True]


def test_editing_a_module_that_a_plug_in_imports_measures_it_again(project, model):
    with_plug_ins(project, model, "First")
    project.ctxbench("run")
    project.write("helper.py", "COUNT = 3  # more\n")
    project.ctxbench("run")
    assert model.calls == 4
    assert project.column(
        "select records_selected from attempts union select records_selected from retrieval"
    ) == [3]
