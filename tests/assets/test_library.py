import json

import pytest

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.strategies import library
from tasks.feeds import TABLES, write_feed

COUNTING = """
from pathlib import Path
from benchmark_assets.api import Context, Strategy

class Counting(Strategy):
    def prepare(self, store, folder):
        with Path(__file__).with_name("prepared").open("a") as log:
            log.write("x")
        (folder / "names").write_text(" ".join(record.name for record in store.records()))

    def open(self, store, folder):
        self.names = (folder / "names").read_text()

    def select(self, query):
        return Context(self.names)
"""


@pytest.mark.parametrize("settled_after", [0, 3600])
def test_an_index_is_kept_until_the_data_or_the_code_changes(tmp_path, monkeypatch, settled_after):
    monkeypatch.setattr(library, "SETTLED_AFTER", settled_after)
    feed, code = write_feed(tmp_path / "feed"), tmp_path / "counting.py"
    code.write_text(COUNTING)

    def names_and_builds():
        text = open_strategy(f"{code}:Counting", feed, cache=tmp_path / "cache").context("?").text
        return "Pier 5" in text, len((tmp_path / "prepared").read_text())

    assert names_and_builds() == names_and_builds() == (False, 1)
    write_feed(feed, stops=TABLES["stops.txt"].replace("Pier 4", "Pier 5"))
    assert names_and_builds() == (True, 2)
    code.write_text(COUNTING + "    more = 1\n")
    assert names_and_builds() == (True, 3)


@pytest.mark.parametrize(
    ("strategy", "data", "message"),
    [
        ("lokup", "sample:harborview", "`lookup`"),
        ("oracle", "sample:harborview", "only in a study"),
        ("lookup", "nowhere", "does not exist"),
        ("nowhere.py:Mine", "sample:harborview", "Cannot find the plug-in"),
    ],
)
def test_a_refusal_says_why(tmp_path, strategy, data, message):
    with pytest.raises(CtxbenchError, match=message):
        open_strategy(strategy, data, cache=tmp_path)


@pytest.mark.slow
def test_the_context_command_prints_what_the_library_gives(project, tmp_path):
    question = "Which stops are on the Harbor Loop?"
    given = open_strategy("keyword", "sample:harborview", context_budget=200, cache=tmp_path).context(
        question
    )
    flags = ["--strategy", "keyword", "--context-budget", 200]
    output = project.ctxbench("context", "sample:harborview", question, *flags, XDG_CACHE_HOME=str(tmp_path))
    assert "route:510" in given.record_ids and output.stdout == given.text + "\n"


def test_a_study_file_says_how_its_data_is_read(tmp_path):
    (tmp_path / "river.csv").write_text("day,level\n03/04/2025,7\n04/04/2025,9\n05/04/2025,8\n")
    study = tmp_path / "study.yaml"
    for order, day in (("day-first", "2025-04-03"), ("month-first", "2025-03-04")):
        study.write_text(f"suites: {{river: {{kind: series, data: river.csv, table: {{dates: {order}}}}}}}")
        context = open_strategy("full", study, cache=tmp_path / "cache").context("?")
        assert context.text.startswith(f"{day} | level: 7")


def test_documents_open_as_passages(tmp_path):
    (tmp_path / "pump.md").write_text(
        "# Pump\n\nThe seal lasts 900 hours.\n\n# Valve\n\nIt opens at 3 bar.\n"
    )
    lookup = open_strategy("lookup", tmp_path / "pump.md", cache=tmp_path / "cache")
    assert "900 hours" in lookup.context("How long does the seal last?").text
    with pytest.raises(CtxbenchError, match="calls a language model"):
        open_strategy("selected", tmp_path / "pump.md", cache=tmp_path / "cache")


def test_a_strategy_calls_its_model_through_ask(tmp_path):
    (tmp_path / "pump.md").write_text(
        "# Pump\n\nThe seal lasts 900 hours.\n\n# Valve\n\nIt opens at 3 bar.\n"
    )
    requests, replies = [], ['{"chunks": [1]}', None]

    def ask(request):
        requests.append(json.loads(json.dumps(request)))
        return replies.pop(0)

    selected = open_strategy("selected", tmp_path / "pump.md", cache=tmp_path / "cache", ask=ask)
    assert "900 hours" in selected.context("How long does the seal last?").text
    [request] = requests
    assert request.keys() == {"messages", "max_tokens", "temperature", "response_format"}
    assert "How long does the seal last?" in request["messages"][-1]["content"]
    assert "chunks" in request["response_format"]["json_schema"]["schema"]["properties"]
    with pytest.raises(CtxbenchError, match="selector's reply"):
        selected.context("When does the valve open?")
