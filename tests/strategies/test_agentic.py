import sqlite3
from contextlib import closing

import pytest

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.tables.agentic import database
from benchmark_assets.strategies.tables.agentic.tools import run_query
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql import sandbox
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import RECORDS, TODAY, write_store
from strategies.stores import WEATHER, Selector, in_turn

DONE = {"tool": "done", "input": ""}
ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)"


def call(tool, text):
    return {"tool": tool, "input": text}


@pytest.fixture
def shop(tmp_path):
    database.write(write_store(tmp_path, RECORDS), file := tmp_path / "store ?#%.sqlite")
    return file


def test_an_error_goes_back_to_the_model_and_results_become_the_context(tmp_path):
    sql = "SELECT count(*) AS n, max(price) AS top FROM part WHERE material = 'Brass' AND price < 10"
    calls = [call("query", "SELECT cost FROM part"), call("query", sql), call("search", "goggles"), DONE]
    selector = Selector(in_turn(*calls))
    context = selector.opened("agentic", tmp_path, RECORDS).select(Query("Cheap brass?", 300))
    assert "price REAL" in selector.prompts[0] and "no such column: cost" in selector.prompts[1]
    assert context.text == f"Result of {sql}\nn: 2 | top: 9.1\n{RECORDS[12].text}"
    assert (context.record_ids, context.derived) == (("part:13",), True)


def test_the_loop_ends_after_four_steps_or_at_a_repeat(tmp_path):
    endless = Selector(lambda request: call("search", f"hammer {len(request.messages)}x"))
    context = endless.opened("agentic", tmp_path, RECORDS).select(Query("Hammers?", 300))
    assert (len(endless.requests), sorted(context.record_ids)) == (4, ["part:24", "part:25"])
    assert not context.derived
    repeating = Selector(lambda request: call("shell", "ls"))
    assert repeating.opened("agentic", tmp_path, RECORDS).select(Query("Hammers?", 300)).text == ""
    assert len(repeating.requests) == 2 and "The tools are" in repeating.prompts[1]


def test_a_malformed_call_is_an_error(tmp_path):
    with pytest.raises(Stopped, match="malformed"):
        Selector(in_turn("search for it")).opened("agentic", tmp_path, RECORDS).select(Query("Hammers?", 300))


def test_a_long_result_says_that_it_is_cut(tmp_path):
    selector = Selector(in_turn(call("query", "SELECT date, tmax FROM reading"), DONE))
    context = selector.opened("agentic", tmp_path, WEATHER).select(Query("All?", 100))
    assert context.text.endswith("of 728 rows shown)") and count_tokens(context.text) <= 100


def test_any_field_name_becomes_a_plain_typed_column(tmp_path):
    fields = {"Order": "2", "ID": "007", "unit price ($)": "1.5", 'x"); DROP': "a", "2nd": "b", "null": "c"}
    database.write(write_store(tmp_path, [Record("1", "group", "One", TODAY, fields)]), tmp_path / "db")
    [(_, line)] = run_query(tmp_path / "db", "SELECT * FROM group_", TODAY).lines
    assert line.endswith("order_: 2 | id_: 007 | unit_price: 1.5 | x_drop: a | _2nd: b | null_: c")


def test_now_is_the_day_of_asking(shop):
    [(_, line)] = run_query(shop, "SELECT date('now', '-1 day') AS a, CURRENT_DATE AS b", TODAY).lines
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
        "SELECT 1; DROP TABLE part",
        "SELECT zeroblob(1000)",
        "SELECT random()",
        "SELECT '\0'",
        "",
    ],
)
def test_a_query_can_only_read_the_store(sql, shop):
    with closing(sqlite3.connect(shop.with_name("other.db"))) as other:
        other.execute("CREATE TABLE private (x)")
    before = {file: file.read_bytes() for file in shop.parent.iterdir()}
    with pytest.raises(sandbox.Refusal):
        run_query(shop, sql.format(folder=shop.parent), TODAY)
    assert {file: file.read_bytes() for file in shop.parent.iterdir()} == before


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
        run_query(shop, sql, TODAY)


def test_a_slow_query_is_ended_and_a_large_value_is_cut(shop, monkeypatch):
    result = run_query(shop, "SELECT printf('%900000d', 1) AS x FROM part, part AS again LIMIT 60", TODAY)
    assert result.total == 60 and sum(len(line) for _, line in result.lines) < 210_000
    monkeypatch.setattr(sandbox, "MOST_SECONDS", 0.2)
    with pytest.raises(sandbox.Refusal, match="too long"):
        run_query(shop, f"{ENDLESS} SELECT count(*) FROM n", TODAY)
