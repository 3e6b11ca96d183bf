import json
from contextlib import closing

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql import database
from benchmark_tasks.data.sql.database import Database, QueryError
from benchmark_tasks.data.sql.relations import relations_of
from benchmark_tasks.data.sql.schema import Schema
from tasks.feeds import build

PLANTS = """Plant ID,Plant Name,Fuel,Capacity (MW),Opened,Zip,Active,Parent ID
P1,Mica,Hydro,"2,746.5",25/03/1973,01234,Yes,
P2,Bruce,Nuclear,900,01/09/1977,90210,No,P1
P3,O'Hara,Hydro,80,14/02/2001,01234,Yes,P1
P4,"Elk, Upper",Wind,n/a,30/06/2015,55555,Yes,P2
"""
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n)"


def built(folder, *tasks, table=PLANTS, **settings):
    (data := folder / "Power Plants.csv").write_text(table)
    rows = [{"id": f"q{at}", "question": "?", **task} for at, task in enumerate(tasks)]
    (file := folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return build(folder / "home", data, tasks=file, **settings)


@pytest.mark.parametrize(
    ("sql", "stated", "kind", "answer"),
    [
        ("select count(*) from data;", None, "number", "4"),
        ('select sum("Capacity (MW)") from "Power Plants"', None, "number", "3726.5"),
        ("select count(*) from power_plants where capacity_mw > 100", None, "number", "2"),
        ("select avg([Capacity (MW)]) from plants where Fuel = 'Hydro'", None, "number", "1413.25"),
        ("select CapacityMW / 200 from plant where PlantID = 'P2'", None, "number", "4.5"),
        ('select p."Plant Name" from plant p order by p.opened desc limit 1', None, "text", "Elk, Upper"),
        ("select name from plant where opened < '1975-01-01'", None, "text", "Mica"),
        ('select fuel from plant where fuel in ("Hydro", "Wind") order by 1', None, "list", "Hydro|Wind"),
        ('select count(*) as "How many" from plant where Fuel = "Coal"', None, "number", "0"),
        ("select zip from plant where id = 'P1'", None, "text", "01234"),
        ("select count(*) from plant where Active = 'Yes'", None, "number", "3"),
        ("select count(*) > 1 from plant", "boolean", "boolean", "true"),
        ("select count(*) > 0 as any from plant", None, "boolean", "true"),
        ("select exists(select 1 from plant where fuel = 'Coal')", None, "boolean", "false"),
        ("select (select not 'Wind' in (select fuel from plant));", None, "boolean", "false"),
        ("select sum(fuel = 'Wind') from plant", None, "number", "1"),
        ("select count(*) from plant where fuel = 'hydro' collate nocase", None, "number", "2"),
        ("select count(*) from plant where lower(fuel) = 'hydro'", None, "number", "2"),
        ("select count(*) from plant where fuel in ('hydro', 'Hydro')", None, "number", "2"),
        ("select 1 from plant where fuel = 'Coal'", "boolean", "boolean", "false"),
        ("select `Plant ID` from plant where fuel = 'Hydro' order by 1", "ids", "ids", "plant:P1|plant:P3"),
        ("select plant_name from plant where capacity_mw is null", "ids", "ids", "plant:P4"),
        (
            'select b.name from plant a join data b on a."Parent ID"=b.id and a.zip=55555',
            None,
            "text",
            "Bruce",
        ),
        ('select 0.1 + 0.2 -- it\'s "noise"', None, "number", "0.3"),
    ],
)
def test_a_query_gives_the_answer_and_its_type(tmp_path, sql, stated, kind, answer):
    home = built(tmp_path, {"sql": sql, "type": stated})
    assert [(task.type, "|".join(task.answer), task.sql) for task in home.tasks] == [(kind, answer, sql)]


def test_the_parts_of_a_name_are_columns(tmp_path):
    table = "First Name,Last Name,Age\nAnn Marie,Lee,30\nBo,van Dam,41\n"
    home = built(tmp_path, {"sql": 'select "Last Name" from data where age > 40'}, table=table)
    assert home.tasks[0].answer == ("van Dam",)


def test_the_answer_follows_the_data_and_is_never_padded(tmp_path):
    task = {"question": "Mica?", "sql": "select count(*) from plant", "evidence": "plant:P1"}
    assert built(tmp_path, task).tasks[0].answer == ("4",)
    home = built(tmp_path, task, table=PLANTS + "P5,Ash,Wind,1,01/01/2020,1,No,\n", scales=[50])
    assert (home.tasks[0].answer, [each.size for each in home.manifest.stores]) == (("5",), [5])


def test_an_empty_result_is_no_answer_with_a_warning(tmp_path):
    home = built(tmp_path, {"sql": "select max(capacity_mw) from plant where fuel = 'Coal'"})
    assert home.tasks[0].answer == ()
    assert "finds nothing" in home.manifest.warnings[0]
    assert home.suite.grade(home.tasks[0], "None", home.manifest.snapshot)


def test_a_result_picks_its_choice(tmp_path):
    task = {"sql": "select fuel from plant where name = 'Bruce'", "choices": ["Hydro", "Nuclear"]}
    assert built(tmp_path, task).tasks[0].answer == ("B",)


@pytest.mark.parametrize(
    ("sql", "stated", "problem"),
    [
        ('select sum("Capcity (MW)") from plant', None, "no such column.*did you mean Capacity .MW."),
        ("select * from stations", None, "no such table: stations"),
        ("select fuel from plant", "number", "a number is one value"),
        ("select fuel from plant", "text", "a text is one value"),
        ("select fuel from plant", "ids", "is not one record"),
        ("selct 1", None, "syntax error"),
    ],
)
def test_a_faulty_query_names_its_task_and_the_columns(tmp_path, sql, stated, problem):
    with pytest.raises(CtxbenchError, match=f"line 1: the `sql` of task q0 .*{problem}.*table plant.*Fuel"):
        built(tmp_path, {"sql": sql, "type": stated})


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("delete from part", "more than read"),
        ("create table other (a)", "more than read"),
        ("attach '{folder}/other.db' as other", "more than read"),
        ("vacuum into '{folder}/other.db'", "more than read"),
        ("pragma query_only = off", "more than read"),
        ("select 1; delete from part", "one statement"),
        ("select random()", "from the data alone"),
        ("-- nothing", "no SELECT"),
        ("select zeroblob(2000000)", "too big"),
        (f"{ENDLESS} select i from n", "more than 10,000 rows"),
        (f"{ENDLESS} select count(*) from n", "runs for more than"),
    ],
)
def test_a_query_only_reads_within_limits(tmp_path, monkeypatch, sql, problem):
    monkeypatch.setattr(database, "MAX_SECONDS", 0.2)
    with closing(Database(relations_of([Record("part:1", "part", "Nut", "2024-01-01")], Schema()))) as opened:
        with pytest.raises(QueryError, match=problem):
            opened.run(sql.format(folder=tmp_path))
        assert opened.run("select name from parts") == [("Nut",)]
    assert not list(tmp_path.iterdir())


def test_a_query_is_held_to_its_memory(monkeypatch):
    monkeypatch.setattr(database, "MAX_MEGABYTES", 8)
    with closing(Database([])) as opened, pytest.raises(QueryError, match="MB of memory"):
        opened.run(f"{ENDLESS} select hex(zeroblob(2000)) from n order by -i")


def test_the_data_settles_the_type_of_an_untyped_answer(tmp_path):
    answers = ["Mica, Bruce", "Mica and Bruce", "Elk, Upper", "en:milk", "plant:P1"]
    home = built(tmp_path, *({"answer": answer} for answer in answers))
    assert [task.type for task in home.tasks] == ["list", "list", "text", "text", "ids"]
    assert home.tasks[0].answer == home.tasks[1].answer == ("Mica", "Bruce")


@pytest.mark.parametrize(
    "condition", ["fuel = 'hydro'", "'hydro' != p.Fuel", "fuel in ('Wind', 'hydro')", 'fuel = "hydro"']
)
def test_a_text_in_another_letter_case_is_named(tmp_path, condition):
    with pytest.raises(CtxbenchError, match="Fuel has no 'hydro', but it has 'Hydro'"):
        built(tmp_path, {"sql": f"select count(*) from plant p where {condition}"})
