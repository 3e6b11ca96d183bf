"""A store gives back the tables that it was made from."""

import json
import sqlite3
from contextlib import closing

from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import FOOTER, Record, Store
from benchmark_tasks.data.sql.tables import load, rows_of, schema_of
from benchmark_tasks.suites.folder import SuiteFolder
from benchmark_tasks.suites.question_sets.suite import TableQuestions
from benchmark_tasks.suites.series.suite import SeriesSuite
from tasks.feeds import build

PLANTS = """Plant ID,Plant Name,Capacity (MW),Opened,Notes,Score,Score,Parent ID
P3,Mica,"2,746.5",25/03/1973,,1,5,
P2,Bruce,900,01/09/1977,,2,6,P3
P1,Elk,n/a,30/06/2015,,3,7,P2
Total,,"3,646.5",,,,,
"""


def selected(store, sql):
    schema = schema_of(store)
    with closing(sqlite3.connect(":memory:")) as database:
        for table in schema.tables:
            load(database, table, (row for row in rows_of(store, schema) if row.kind == table.kind))
        return database.execute(sql).fetchall()


def stores(folder, table, **settings):
    (data := folder / "Power Plants.csv").write_text(table)
    (tasks := folder / "tasks.jsonl").write_text(json.dumps({"question": "Mica?", "answer": "x"}))
    home = build(folder / "home", data, **({"tasks": tasks} | settings))
    return [home.folder.store(entry) for entry in home.manifest.stores]


def test_a_table_comes_back_as_its_author_made_it(tmp_path):
    [store] = stores(tmp_path, PLANTS)
    [table] = schema_of(store).tables
    headings = PLANTS.partition("\n")[0].replace("Score,Score", "Score,Score_2").split(",")
    assert (table.name, [each.heading for each in table.columns]) == ("Power Plants", headings)
    assert (table.primary_key, table.foreign_keys[0].columns) == (("Plant ID",), ("Parent ID",))
    assert selected(store, "select * from `Power Plants`") == [
        ("P3", "Mica", 2746.5, "1973-03-25", None, 1, 5, None),
        ("P2", "Bruce", 900, "1977-09-01", None, 2, 6, "P3"),
        ("P1", "Elk", None, "2015-06-30", None, 3, 7, "P2"),
    ]
    *_, elk, total = sorted(store.records(), key=lambda record: (record.kind == FOOTER, record.row))
    assert [each.shown(elk) for each in table.columns if each.respelt] == ["n/a", "30/06/2015"]
    assert (total.name, total.fields[table.columns[2].label]) == ("Total", "3,646.5")
    assert [type(each) for each in store.records()] == [Record] * store.size == [Record] * 4


def test_cells_with_two_readings_stay_as_typed(tmp_path):
    [store] = stores(tmp_path, "Name,Day\nMica,01/02/2020\nElk,03/04/2020\n")
    assert "could be" in schema_of(store).tables[0].columns[1].doubt
    days = selected(store, "select day from `Power Plants`")
    assert days == [("01/02/2020",), ("03/04/2020",)]


def test_a_padded_store_has_the_same_table_with_more_rows(tmp_path):
    store = stores(tmp_path, PLANTS, tasks=None, scales=[120])[-1]
    counted = "select count(`Plant Name`), count(distinct `Plant ID`) from `Power Plants`"
    assert selected(store, counted) == [(119, 119)]


def test_records_from_no_table_get_one_for_each_kind(tmp_path):
    records = [
        Record("stop:1", "stop", "Quay", "2024-01-01", {"lat": "1.5"}, {"route": ("route:A",)}),
        Record("route:A", "route", "Loop", "2024-01-01", {}, {"stops": ("stop:1", "stop:2")}),
        Record("2024-01-02", "reading", "", "2024-01-02", {"mm": "1,5"}, shown="…", typed={"mm": "1.5"}),
    ]
    sha256 = write_by_content(tmp_path, (each.to_json() for each in records))
    store = Store(tmp_path / f"{sha256}.jsonl", sha256, 3)
    joined = "select stop.name, lat, stops from stop join route on route = route.id"
    assert selected(store, joined) == [("Quay", 1.5, "1, 2")]
    assert selected(store, "select date, mm from reading") == [("2024-01-02", 1.5)]
    assert [len(each.foreign_keys) for each in schema_of(store).tables] == [0, 0, 1]


def test_a_heading_that_is_respelt_is_so_in_the_next_store(tmp_path):
    stores(tmp_path, PLANTS)
    [store] = stores(tmp_path, PLANTS.replace("Opened", "OPENED"))
    assert schema_of(store).tables[0].columns[3].heading == "OPENED"


def test_a_question_sets_store_and_a_series_keep_their_headings(tmp_path):
    (tmp_path / "rain.csv").write_text("Rain (mm),Day\n1.5,2024-01-01\n2,2024-01-02\n")
    asked = {"id": "a", "question": "Rain?", "answers": ["2"], "data": "rain.csv"}
    (file := tmp_path / "questions.jsonl").write_text(json.dumps(asked))
    (tasks := tmp_path / "tasks.csv").write_text("question,answer\nRain?,2\n")
    series = SeriesSuite(kind="series", data=tmp_path / "rain.csv", tasks=tasks)
    for suite in (TableQuestions(kind="records", data=file), series):
        folder = SuiteFolder(tmp_path / suite.kind)
        folder.capture(suite)
        folder.promote(suite)
        store = folder.store(folder.build(suite, seed=0).stores[0])
        rows = selected(store, "select *, `Rain (mm)` from rain")
        assert (store.size, rows) == (2, [(1.5, "2024-01-01", 1.5), (2, "2024-01-02", 2)])
