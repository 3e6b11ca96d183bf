import json

import pytest

from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.task import Task

KEYS = [
    "NA",
    "007",
    "None",
    "n/a",
    "AB 12",
    "1,5",
    "Acme Inc.",
    "x (not used)",
    "R and D",
    "螺栓",
    "7/2024-01-05",
]


def graded(kind, answer, reply, traps=()):
    task = Task(id="t", type=kind, question="Which?", answer=tuple(answer), cluster="t", traps=traps)
    return is_correct(task, reply, ["part"])


def said(answer):
    return json.dumps({"answer": answer})


@pytest.mark.parametrize("key", KEYS)
def test_any_id_is_right_as_given_and_no_other_passes_for_it(key):
    gold = [f"part:{key}"]
    for reply in (said(gold), said([key]), said(gold[0].upper()), gold[0]):
        assert graded("ids", gold, reply), reply
    assert graded("ids", [*gold, "part:9"], said(["part:9", *gold]))
    assert not graded("ids", gold, said([]))
    assert not graded("ids", [], said(gold))
    for other in {*KEYS, "7", "AB", "AB 123", "1"} - {key}:
        assert not graded("ids", gold, said([f"part:{other}"])), other
        assert not graded("ids", [f"part:{other}"], said(gold), traps=tuple(gold)), other


@pytest.mark.parametrize(
    ("kind", "answer", "right", "wrong"),
    [
        ("text", "2025-01-14", ["January 14, 2025", "On 14 Jan 2025.", "14th January 2025"], ["2025-01-15"]),
        (
            "text",
            "2025-03-04",
            ["It was on 2025-03-04."],
            ["03/04/2025", "March 4, 2025 or May 5, 2025"],
        ),
        (
            "text",
            "bo.lee@x.org",
            ["It is Bo.Lee@x.org."],
            ["al.bo.lee@x.org", "bo.lee@x.org.uk", "bo.lee2@x.org"],
        ),
        ("text", "ab-1", ["AB-1"], ["x-ab-1", "ab-10", "ab-1-c"]),
        ("text", "A-", ["a-"], ["A", "A+"]),
        ("text", "007", ["007"], ["7"]),
        ("text", "None", ["none"], ["Nylon"]),
        ("text", "Not started", ["not started"], ["Started"]),
        ("text", "11:00", ["At 11:00"], ["11:30"]),
        ("number", "4.8", [4.80, "$4.80"], [48, 4.08]),
        ("number", "0", [0, "0"], [10, "none known"]),
        ("number", "-74.46329", [-74.46329], [74.46329, -74.46]),
    ],
)
def test_a_cell_is_right_in_any_plain_spelling_and_only_whole(kind, answer, right, wrong):
    assert [reply for reply in right if not graded(kind, [answer], said(reply))] == []
    assert [reply for reply in wrong if graded(kind, [answer], said(reply))] == []
