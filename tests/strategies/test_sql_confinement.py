"""A model's query can only read the store, within limits."""

import sqlite3
from contextlib import closing

import pytest

from benchmark_assets.strategies.tables.sql import build
from benchmark_assets.strategies.tables.sql.database import Database
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql import sandbox
from strategies.shop import RECORDS, TODAY, write_store

ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)"


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path / "store ?#%").mkdir()
    build.write(write_store(tmp_path, RECORDS), folder)
    return folder


def run(folder, sql):
    database = Database(folder)
    return database.run(sql, database.link("Which?"), TODAY)


def test_now_is_the_day_of_asking(shop):
    [line] = run(shop, "SELECT date('now', '-1 day') AS a, CURRENT_DATE AS b").lines()
    assert line == "a: 2025-06-14 | b: 2025-06-15"


@pytest.mark.parametrize(
    "sql",
    [
        "ATTACH '{folder}/other.db' AS other",
        "VACUUM INTO '{folder}/copy.db'",
        "PRAGMA database_list",
        "SELECT * FROM pragma_database_list",
        "SELECT load_extension('{folder}/other.db')",
        "SELECT readfile('{folder}/other.db')",
        "DELETE FROM part",
        "CREATE TEMP TABLE t (x)",
        "WITH t AS (SELECT 1) DELETE FROM part",
        "UPDATE part SET price = 0",
        "SELECT zeroblob(1000)",
        "SELECT random()",
        "SELECT '\0'",
        "",
    ],
)
def test_a_query_can_only_read_the_store(sql, shop):
    with closing(sqlite3.connect(shop / "other.db")) as other:
        other.execute("CREATE TABLE private (x)")
    before = {file: file.read_bytes() for file in shop.iterdir()}
    with pytest.raises(sandbox.Refusal):
        run(shop, sql.format(folder=shop))
    assert {file: file.read_bytes() for file in shop.iterdir()} == before


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (f"{ENDLESS} SELECT x FROM n", "too many steps"),
        (f"{ENDLESS} SELECT DISTINCT printf('%900000d', x) FROM n ORDER BY 1", "memory"),
        (
            "WITH RECURSIVE n(x) AS (SELECT 'a' UNION ALL SELECT x || x FROM n) SELECT length(x) FROM n",
            "too big",
        ),
        ("SELECT " + "1, " * 5000 + "1", "too large"),
    ],
    ids=["steps", "heap", "value", "statement"],
)
def test_a_runaway_query_is_stopped(sql, cause, shop, monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_STEPS", 100_000)
    with pytest.raises(sandbox.Refusal, match=cause):
        run(shop, sql)


def test_a_slow_query_is_ended_and_a_large_value_is_cut(shop, monkeypatch):
    result = run(shop, "SELECT printf('%900000d', 1) AS x FROM part, part AS again LIMIT 60")
    assert result.total == 60 and sum(map(len, result.lines())) < 210_000
    monkeypatch.setattr(sandbox, "MOST_SECONDS", 0.2)
    with pytest.raises(sandbox.Refusal, match="too long"):
        run(shop, f"{ENDLESS} SELECT count(*) FROM n")


def test_a_second_statement_is_never_run(shop):
    assert run(shop, "SELECT 1; DROP TABLE part").rows == [[1]]
    assert run(shop, "SELECT count(*) FROM part").rows[0][0] > 0


def test_a_name_or_cell_stays_text(tmp_path):
    fields = {
        "Order": "2",
        "ID": "007",
        "unit price ($)": "1.5",
        'x"); DROP': "a'; --",
        "2nd": "b",
        "null": "c",
    }
    build.write(write_store(tmp_path, [Record("1", "group", "One", TODAY, fields)]), tmp_path)
    [line] = run(tmp_path, "SELECT * FROM group_").lines()
    assert "order_: 2 | id_2: 007 | unit_price: 1.5 | x_drop: a'; -- | _2nd: b | null_: c" in line
