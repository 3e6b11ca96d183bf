"""An answer that a strategy worked out is the reply, if it suits the task."""

import json

import pytest

from assets.lab import measure, table
from benchmark_assets.harnesses.strategy_reply import strategy_reply
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.files import write_by_content
from benchmark_tasks.data.record import Record, Store
from project import served
from scripted import Say

NAMES = {"part:1": "Nut", "part:2": 'Bolt "Ü"', "part:3": "Pin", "part:4": "Pin"}
PLUG_IN = """
from benchmark_assets.api import Context, Strategy

class Worked(Strategy):
    def select(self, query):
        answer = {"How many?": [2], "Which?": ["Nut"], "Heavier?": False}.get(query.question, ["a", "b"])
        return Context("Some working.", answer=answer, route="sums")
"""


@pytest.mark.parametrize(
    ("kind", "answer", "reply"),
    [
        ("number", ["12.5"], 12.5),
        ("number", ["$2,746.50"], 2746.5),
        ("number", ["1,250"], None),
        ("number", ["1", "2"], None),
        ("number", ["nan"], None),
        ("boolean", ["Yes"], True),
        ("boolean", ["0"], False),
        ("boolean", ["7"], None),
        ("text", ["Oslo", "Oslo"], "Oslo"),
        ("text", ["Oslo", "Lima"], None),
        ("list", ["Oslo", "Lima"], ["Oslo", "Lima"]),
        ("list", [], None),
        ("open", ["Oslo"], None),
        ("ids", ["Nut", 'Bolt "Ü"'], ["part:1", "part:2"]),
        ("ids", ["2", "part:3"], ["part:2", "part:3"]),
        ("ids", ["Pin"], None),
        ("ids", ["Nut", "Nail"], None),
    ],
)
def test_an_answer_must_suit_the_type(tmp_path, kind, answer, reply):
    sha256 = write_by_content(
        tmp_path, (Record(key, "part", name, "").to_json() for key, name in NAMES.items())
    )
    given = strategy_reply(Context("", answer=answer), kind, Store(tmp_path / f"{sha256}.jsonl", sha256, 4))
    assert (given and json.loads(given)["answer"]) == reply


def test_a_study_takes_such_replies_says_so_and_can_do_without(project, model):
    model.script = lambda body: Say('{"answer": "Nut"}')
    project.write("worked.py", PLUG_IN)
    project.write("parts.csv", "id,name,kg\n1,Nut,2\n2,Bolt,5\n")
    rows = ["How many?,2,number", "Which?,part:1,ids", "Heavier?,true,boolean", "Lightest?,Nut,text"]
    project.write("tasks.csv", "\n".join(["question,answer,type", *rows]))
    suite = {"data": "parts.csv", "tasks": "tasks.csv", "scales": None}
    settings = {"models": {"m": served(model)}, "plugins": {"worked": "worked.py:Worked"}}
    settings |= {"strategies": ["worked"], "harnesses": ["direct", "langgraph"]}
    project.study(suite, **settings)
    summary = measure(project, report=True)

    columns = "task_type, answered_by, route, calls, correct, answer_delivered, fault, valid"
    assert [
        tuple(row.values()) for row in project.rows(f"select distinct {columns} from attempts order by 1")
    ] == [
        ("boolean", "strategy", "sums", 0, False, None, "retrieval", True),
        ("ids", "strategy", "sums", 0, True, True, None, True),
        ("number", "strategy", "sums", 0, True, True, None, True),
        ("text", "model", "sums", 1, True, False, None, True),
    ]
    assert len(model.requests) == 2
    assert project.column("select passed from audits where audit in ('delivery', 'accounting')") == [8, 8]
    assert [row["Answered by the strategy"] for row in table(summary, "Accuracy")] == ["3", "3"]
    assert "worked out by the strategy" in project.report()

    project.study(suite, **settings, use_strategy_answers=False)
    measure(project)
    assert project.column("select distinct answered_by from attempts") == ["model"]
    assert len(model.requests) == 8
