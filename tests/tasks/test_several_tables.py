"""A database, a workbook or a folder of tables is one source."""

import csv
import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.sources.records import RecordsSource
from benchmark_tasks.data.sql.schema import schema_in
from benchmark_tasks.data.sql.tables import load, schema_of
from project import CHECKOUT
from tasks.feeds import build, write_feed

SHARED = CHECKOUT.parent / "shared"
SHOP = {
    "Customers": [["ID", "Name", "Country"], [1, "Ada Lee", "NO"], [2, "Bo Ek", "SE"], [3, "Cy Oh", "DK"]],
    "Countries": [["Code", "Name"], ["NO", "Norway"], ["SE", "Sweden"], ["DK", "Denmark"]],
    "Orders": [["Order ID", "Customer ID", "Qty"], [1, 2, 3], [2, 2, 1], [3, 1, 2], ["Total", "", 6]],
}
ODD = """
create table "Order" (a, b, "Unit ""Price`" real, photo blob, primary key (a, b));
create table "line items" (n integer primary key, a, b, maker references makers, lost references nowhere,
    foreign key (a, b) references "order");
create table makers (id text primary key, name, active boolean);
create table "日本" (x, y);
create table blank (x);
create view cheap as select * from "Order";
insert into "Order" values (1, 1, 2.5, x'00'), (1, 2, 4, null), (null, null, null, null);
insert into "line items" values (7, 1, 2, 'm1', 1), (8, 1, 1, 'm9', 1), (9, null, null, null, 1);
insert into makers values ('m1', 'Acme', 1), ('m2', 'Bolt', 0);
"""


def folder_of(path, tables=SHOP):
    path.mkdir()
    for name, rows in tables.items():
        with (path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return path


def workbook_of(path, tables=SHOP):
    book = openpyxl.Workbook()
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := path.with_suffix(".xlsx"))
    return path


def captured(data, **table):
    return RecordsSource(kind="records", data=data, table=table).capture()


@pytest.fixture
def odd(tmp_path):
    with closing(sqlite3.connect(tmp_path / "odd.db")) as database:
        database.executescript(ODD)
    return tmp_path / "odd.db"


@pytest.mark.parametrize("saved", [folder_of, workbook_of])
def test_keys_are_inferred_and_a_quantity_is_none(tmp_path, saved):
    found = captured(saved(tmp_path / "shop"))
    records = {each.id: each for each in found.records}
    assert (records["order:1"].refs, records["order:1"].fields) == (
        {"customer": ("customer:2",)},
        {"qty": "3"},
    )
    assert records["customer:2"].refs == {"country": ("country:SE",)}
    assert records["footer:order-1"].fields == {"qty": "6"}
    assert sum(len(each.foreign_keys) for each in schema_in(found.provenance).tables) == 2
    assert "warning" not in found.provenance


@pytest.mark.parametrize("saved", [folder_of, workbook_of])
def test_a_table_that_is_named_is_read_alone(tmp_path, saved):
    found = captured(saved(tmp_path / "shop"), rows="countries")
    assert [each.name for each in found.records] == ["Norway", "Sweden", "Denmark"]


def test_a_sheet_of_notes_is_left_out_with_a_warning(tmp_path):
    data = workbook_of(
        tmp_path / "shop", {"About": [["Made in May"], ["By Ada"]], "People": SHOP["Customers"]}
    )
    found = captured(data)
    assert (found.provenance["kind"], len(found.records)) == ("person", 3)
    assert "hold no table: About" in found.provenance["warning"]


def test_the_task_file_in_a_folder_is_no_table(tmp_path):
    data = folder_of(tmp_path / "shop", SHOP | {"asked": [["question", "answer"], ["Who?", "Bo Ek"]]})
    home = build(tmp_path / "home", data, tasks=data / "asked.csv")
    assert set(home.manifest.snapshot.counts) == {"customer", "country", "order", "footer"}


def test_an_untidy_database_stops_nothing_and_says_what_it_left(odd):
    found = captured(odd)
    records = {each.id: each for each in found.records}
    assert records["line_item:7"].refs == {"order": ("order:2",), "maker_ref": ("maker:m1",)}
    assert (records["line_item:8"].fields["maker"], list(records["line_item:8"].refs)) == ("m9", ["order"])
    for said in ("views and virtual tables: cheap", "line items.lost to nowhere", "line items.maker (1)"):
        assert said in found.provenance["warning"]


def test_a_store_and_a_tasks_query_have_the_database_as_it_was(odd, tmp_path):
    sql = 'select sum("Unit ""Price`") from "Order" join "line items" using (a, b) join makers on id = maker'
    (tasks := tmp_path / "tasks.jsonl").write_text(
        json.dumps({"question": "?", "sql": f"{sql} and active = 1"})
    )
    home = build(tmp_path / "home", odd, tasks=tasks, scales=[100])
    assert home.tasks[0].answer == ("4",) and [each.size for each in home.manifest.stores] == [8]
    schema = schema_of(store := home.folder.store(home.manifest.stores[0]))
    assert [each.name for each in schema.tables] == ["Order", "line items", "makers", "日本", "blank"]
    assert schema.tables[0].primary_key == schema.tables[1].foreign_keys[-1].references == ("a", "b")
    with closing(sqlite3.connect(odd)) as original, closing(sqlite3.connect(":memory:")) as made:
        for table in schema.tables:
            load(made, table, (each for each in store.records() if each.kind == table.kind))
        original.execute("update `Order` set photo = '(binary)' where photo is not null")
        for every in (f"select * from `{each.name}`" for each in schema.tables):
            assert made.execute(every).fetchall() == original.execute(every).fetchall()


def test_generated_questions_follow_keys_and_hold(tmp_path):
    home = build(tmp_path / "home", folder_of(tmp_path / "shop"))
    asked = {task.question: task.answer for task in home.tasks}
    assert asked['How many orders have the customer "Bo Ek"?'] == ("2",)
    assert asked['What is the name of the country of the customer "Cy Oh"?'] == ("Denmark",)
    [store] = map(home.folder.store, home.manifest.stores)
    assert (store.size, home.suite.verify(store, home.tasks)) == (10, [])


@pytest.mark.skipif(not SHARED.exists(), reason="Chinook and its questions are not in ../shared")
def test_each_query_on_chinook_gives_its_answer(tmp_path):
    with (SHARED / "cases/chinook-questions.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    queries = ({key: cell for key, cell in row.items() if key != "answer"} for row in rows)
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, queries)))
    home = build(tmp_path / "home", SHARED / "data/tables/chinook.sqlite", tasks=tasks)
    assert len(home.tasks) == len(rows) and home.manifest.stores[0].size == 15_607
    for task, row in zip(home.tasks, rows, strict=True):
        assert home.suite.grade(task, row["answer"], home.manifest.snapshot), (task, row["answer"])


def test_a_feed_is_known_in_any_letter_case_beside_a_table(tmp_path):
    feed = write_feed(tmp_path / "feed")
    for file in list(feed.iterdir()):
        file.rename(file.with_name(file.name.upper()))
    (feed / "fares.csv").write_text("zone,fare\nA,2\n")
    assert {record.kind for record in captured(feed).records} == {"route", "stop"}


def latin(path, sound_rows):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table towns (name text)")
        database.execute("insert into towns values (cast(? as text))", ["Málaga".encode("cp1252")])
        database.executemany("insert into towns values (?)", [[f"Åby {n}"] for n in range(sound_rows)])
    return path


def test_a_database_in_another_encoding_is_refused_until_that_is_named(tmp_path):
    with pytest.raises(CtxbenchError, match=r"table towns.*name in row 1.*`encoding`"):
        captured(path := latin(tmp_path / "a.db", 1))
    found = RecordsSource(kind="records", data=path, encoding="cp1252").capture()
    assert {record.name for record in found.records} == {"Málaga", "Åby 0"}


@pytest.mark.parametrize("table", [{}, {"rows": "towns"}])
def test_one_damaged_cell_in_a_large_table_is_named(tmp_path, table):
    assert "name in row 1" in captured(latin(tmp_path / "a.db", 1000), **table).provenance["warning"]
