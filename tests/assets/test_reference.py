"""The reference lists, which come from the code."""

import pytest
from typer.testing import CliRunner

from benchmark_assets.cli import reference
from benchmark_assets.cli.main import app
from benchmark_tasks.data.errors import CtxbenchError


def printed(*words):
    return CliRunner().invoke(app, ["reference", *words], catch_exceptions=False).stdout


@pytest.mark.parametrize("entries", [reference.settings, reference.columns, reference.strategies])
def test_everything_is_described(entries):
    assert [(entry.group, entry.name) for entry in entries() if not entry.description] == []


def test_settings_reach_nested_keys_and_each_kinds_own_defaults():
    defaults = {(entry.group, entry.name): entry.detail for entry in reference.settings()}
    assert defaults["The study", "budget.usd"] == "default 1.15"
    assert defaults["The study", "models.NAME.price.input"] == "required"
    assert defaults["Any suite", "context_budget"] == "default 1200"
    assert defaults["A suite of kind conversations", "context_budget"] == "default 2000"
    assert ("A suite of kind records", "context_budget") not in defaults
    assert {("A suite of kind records", "table.header"), ("The live source json", "max_pages")} < set(
        defaults
    )


def test_a_word_keeps_the_settings_that_mention_it():
    text = printed("settings", "Repeats")
    assert "  repeats (default 1)\n      Attempts at each task" in text and "seed" not in text


def test_a_view_is_listed_alone_with_its_own_meanings():
    text = printed("columns", "calls")
    assert "  seconds (double)\n      The call's wall time." in text and "calls_unknown" not in text


def test_a_strategy_is_listed_with_its_settings():
    text = printed("strategies", "records")
    assert "  sql (retry: true)\n" in text and "rerank" not in text


def test_an_unknown_word_gets_the_nearest_name():
    with pytest.raises(CtxbenchError, match="Did you mean `attempts`"):
        printed("columns", "atempts")
