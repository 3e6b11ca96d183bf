import pytest

from benchmark_assets.strategies.protocol import Query
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.tokens import count_tokens
from strategies.shop import RECORDS
from strategies.stores import WEATHER, Selector, in_turn

DONE = {"tool": "done", "input": ""}


def call(tool, text):
    return {"tool": tool, "input": text}


def test_an_error_goes_back_to_the_model_and_results_become_the_context(tmp_path):
    sql = "SELECT COUNT(*) AS n, MAX(price) AS top FROM part WHERE material = 'brass' AND price < 10"
    calls = [call("query", "SELECT xyzzy FROM part"), call("query", sql), call("search", "goggles"), DONE]
    selector = Selector(in_turn(*calls))
    context = selector.opened("agentic", tmp_path, RECORDS).select(Query("Cheap brass?", 300))
    assert "price REAL" in selector.prompts[0] and "no such column: xyzzy" in selector.prompts[1]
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
