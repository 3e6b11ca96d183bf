import csv
import io
import json
import sqlite3
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from benchmark_tasks.suites.records.queries.generate import BEHAVIOURS
from benchmark_tasks.suites.records.verify import disagreements
from tasks.example_tables import parts, write_csv
from tasks.feeds import build

MEDALS = """Rank,Nation,Region,Gold,Silver,Prize,Coach
1,Norway,North,11,5,"$12,500",Berg
2,Canada,West,10,10,"$9,000",Roy
3,Sweden,North,10,2,"$7,250",
4,South Korea,East,3,3,n/a,Kim
5,Korea,East,3,7,"$1,100",Kim
6,Japan,East,1,4,$900,Ito
7,Chile,West,0,1,$400,Soto
Total,,,38,32,"$31,150",
"""


def built(folder, text, **settings):
    (folder / "results.csv").write_text(text)
    return build(folder / "home", folder / "results.csv", **{"scales": [60], **settings})


def asked(task):
    return json.loads(task.derivation["query"])


@pytest.fixture(scope="module")
def medals(tmp_path_factory):
    return built(tmp_path_factory.mktemp("medals"), MEDALS, tasks_per_behaviour=40, reworded=True)


def test_queries_are_asked_of_the_data_as_it_is(medals):
    queried = [task for task in medals.tasks if task.sql]
    assert {task.behaviour for task in queried} == {*BEHAVIOURS, "single_record", "several_records"}
    assert {task.store for task in queried} == {"unpadded"}
    assert {task.type for task in queried} == {"number", "text", "list", "boolean"}
    assert len({task.id for task in medals.tasks}) == len(medals.tasks)
    assert medals.disagreements() == []


def test_the_sql_gives_the_answer_on_a_table_loaded_by_hand(medals):
    _, *rows, _ = csv.reader(io.StringIO(MEDALS.replace("n/a", "")))
    with closing(sqlite3.connect(":memory:")) as connection:
        columns = "rank int, nation, region, gold int, silver int, prize int, coach"
        connection.execute(f"create table {medals.real[-1].kind} ({columns})")
        cleaned = [[cell.replace("$", "").replace(",", "") or None for cell in row] for row in rows]
        connection.executemany(f"insert into {medals.real[-1].kind} values (?, ?, ?, ?, ?, ?, ?)", cleaned)
        for task in (each for each in medals.tasks if each.sql and each.type != "boolean"):
            found = {str(value).removesuffix(".0") for (value,) in connection.execute(task.sql)}
            assert found == set(task.answer), task.question


def test_nothing_ambiguous_is_asked(medals):
    questions = [asked(task) for task in medals.tasks if task.sql]
    assert "Korea" not in {
        value for each in questions for test in each.get("where", ()) for value in test["values"]
    }
    assert "rank" not in {each.get("measure") for each in questions}
    by_gold = [each for each in questions if each.get("measure") == "gold" and each["operation"] == "top"]
    assert by_gold
    assert not any(each.get("descending") and each.get("skip") for each in by_gold)


def test_a_subtotal_among_the_rows_is_part_of_no_answer(tmp_path):
    text = MEDALS.replace("4,South", ',Subtotal,,31,17,"$28,750",\n4,South')
    home = built(tmp_path, text, tasks_per_behaviour=20)
    sums = [task for task in home.tasks if task.sql and asked(task)["operation"] == "sum"]
    assert sums
    assert not any(task.answer in {("69",), ("49",), ("59900",)} for task in sums)


def test_the_verifier_catches_a_wrong_answer_or_too_little_evidence(medals):
    store = medals.folder.store(medals.manifest.stores[0])
    queried = [task for task in medals.tasks if task.sql]
    wrong = [task.model_copy(update={"answer": ("-1",)}) for task in queried]
    counts = [task for task in queried if asked(task)["operation"] == "count" and len(task.evidence) > 1]
    wrong += [task.model_copy(update={"evidence": task.evidence[1:]}) for task in counts]
    assert counts
    assert len(disagreements(store, wrong)) == len(wrong)


def test_a_table_with_no_name_or_id_is_asked_by_its_cells(tmp_path):
    rows = [{key: row[key] for key in ("category", "unit_price", "in_stock", "supplier")} for row in parts()]
    home = build(tmp_path / "home", write_csv(tmp_path / "stock.csv", rows))
    assert Counter(task.behaviour for task in home.tasks) == dict.fromkeys([*BEHAVIOURS, "single_record"], 4)
    assert [each.size for each in home.manifest.stores] == [len(rows)]
    assert home.disagreements() == []


def test_a_table_with_ids_and_no_names_is_not_asked_about_names(tmp_path):
    rows = [{key: row[key] for key in ("sku", "category", "unit_price", "in_stock")} for row in parts(30)]
    home = build(tmp_path / "home", write_csv(tmp_path / "stock.csv", rows), scales=[60])
    assert {task.behaviour for task in home.tasks} == {*BEHAVIOURS, "single_record", "several_records"}
    assert (home.manifest.warnings, home.disagreements()) == ((), [])


@pytest.mark.parametrize("seed", range(12))
def test_any_untidy_table_gives_answers_that_hold(tmp_path, seed):
    rng = Random(seed)
    pools = [
        ["0", "-0.5", "12", "12.0", "7.25", ""],
        ["3", "14", "1,200", "—", "7", "250"],
        ["1", "2", "3", "4", "5", "6", "7", "DNF"],
        ["yes", "No", ""],
        ["29 Feb 2024", "1 Mar 2023", "5 May 2021", "17 Jun 2020", ""],
        ["[[a]]", "[[b]]", "[c]"],
        ["1999", "2004", "2011", "2020"],
        ["Gas", "Natural Gas", "gas", "Coal", "O'Hara's", "{x}", "007"],
        ["[Red, Blue]", "[Red]", "[]", "[Dark Red, Green]"],
        [f"{word} Lane" for word in ("Mill", "Oak", "Fen", "Elm", "Ash", "Yew", "Fir", "Box", "Bay")],
    ]
    headings = rng.sample(["order", "group", "a`b", "score", "size", "Größe", "from"], 5)
    columns = dict(zip(headings, rng.sample(pools, 5), strict=True))
    rows = [{key: rng.choice(pool) for key, pool in columns.items()} for _ in range(rng.randint(6, 30))]
    home = build(tmp_path, write_csv(tmp_path / "t.csv", rows), seed, scales=[60], tasks_per_behaviour=12)
    assert any(task.sql for task in home.tasks)
    assert home.disagreements() == []
