"""Which trials pair, and what becomes of a cell that cannot simply be compared."""

import random
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from benchmark_assets.cli.check import read_thresholds
from benchmark_assets.report.gate import as_junit, as_markdown
from benchmark_assets.results.gate.measurements import Measurement, Subject, Trial, TrialKey, identities
from benchmark_assets.results.gate.verdicts import Thresholds, judge
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.suites.task import Task

CELL, OTHER, NONE = (Subject("s", "answers", f"m__{name}__direct__local") for name in ("bm25", "sql", "none"))
FOUND = Subject("s", "retrieval", "bm25")
UNMEASURED = Measurement(planned=40, measured=0)


def tasks(count=40, prefix="t", question="Q{}?", answer="a"):
    return [
        Task(id=f"{prefix}{n}", type="text", question=question.format(n), answer=(answer,), cluster=f"c{n}")
        for n in range(count)
    ]


def run(wrong=0, asked=None, scales=(100,), repeats=1, first=None, marks=lambda right: (right, None), **more):
    """The first `wrong` tasks are wrong in every trial. With `first`, only so many were run."""
    asked = asked or tasks()
    identity = identities(asked)
    trials = {
        TrialKey(identity[task.id], scale, repeat): Trial(task, marks(at >= wrong), task.question)
        for at, task in enumerate(asked[:first])
        for scale in scales
        for repeat in range(repeats)
    }
    planned = len(asked) * len(scales) * repeats
    return Measurement(planned, len(trials), trials=trials, asked=frozenset(identity.values()), **more)


def crashed(measurement):
    """Its first trial ended in an error, and has no mark."""
    key, trial = next(iter(measurement.trials.items()))
    return replace(
        measurement, trials={**measurement.trials, key: Trial(trial.task, (None, None), "Boom", True)}
    )


def gate(now, before=None, only=None, stale=None, models=True, **limits):
    now, before = ({CELL: each} if isinstance(each, Measurement) else each for each in (now, before))
    return judge(now, before, Thresholds(**limits), only or {}, stale or {}, models)


CASES = {
    "the same": (run(5), run(5), "passed", ""),
    "one crash": (crashed(run()), run(), "inconclusive", "Boom"),
    "the same crash": (crashed(run()), crashed(run()), "passed", "Boom"),
    "a new cell crashes": ({CELL: run(), OTHER: crashed(run())}, run(), "inconclusive", "Boom"),
    "a crash since the answers": ({CELL: run(), FOUND: crashed(run())}, run(), "inconclusive", "Boom"),
    "better": (run(0), run(20), "passed", ""),
    "worse": (run(10), run(), "failed", "lost 25.0 points"),
    "within noise": (run(3), run(), "passed", "noise could explain"),
    "repeats are not more tasks": (run(3, repeats=9), run(repeats=9), "passed", "noise could explain"),
    "other IDs": (run(10, tasks(prefix="new")), run(), "failed", ""),
    "the data grew": (run(10, scales=[101]), run(), "failed", ""),
    "one scale shared": (run(10, scales=[100, 500]), run(scales=[100, 900]), "failed", "no match now: 40"),
    "no scale shared": (run(scales=[1, 2]), run(scales=[3, 4]), "inconclusive", "Too little in common"),
    "other questions": (run(asked=tasks(question="R{}?")), run(), "inconclusive", "Too little in common"),
    "other answers": (run(asked=tasks(answer="b")), run(), "inconclusive", "Too little in common"),
    "few tasks": (run(asked=tasks(19)), run(asked=tasks(19)), "inconclusive", "Too little in common"),
    "few tasks, all broken": (run(9, tasks(9)), run(asked=tasks(9)), "failed", ""),
    "most tasks gone": (run(), run(asked=tasks(81)), "inconclusive", "40 of the earlier home's 81"),
    "new tasks": (run(asked=tasks(200)), run(), "passed", ""),
    "tasks alike": (run(10, tasks(question="Q?")), run(0, tasks(question="Q?")), "failed", "25.0"),
    "unfinished": (run(first=30), run(), "inconclusive", "unfinished, with 30 of 40"),
    "the same limit": (run(first=30), run(first=30), "passed", "30 of 40"),
    "stopped": (run(waiting=1), run(), "inconclusive", "Run again"),
    "stopped before": (run(), run(waiting=1), "inconclusive", "earlier run"),
    "invalid": (run(invalid=1), run(), "inconclusive", "--retry-failed"),
    "newly dropped": (run(first=30, dropped=True), run(), "inconclusive", "--no-race"),
    "dropped as worse": (run(8, first=8, dropped=True), run(), "failed", ""),
    "not measured": (UNMEASURED, run(), "inconclusive", "--no-models"),
    "weeded out": (replace(UNMEASURED, dropped=True), run(), "inconclusive", "--no-race"),
    "vanished": ({OTHER: run()}, {CELL: run(), OTHER: run()}, "inconclusive", "no longer in the study"),
    "a new cell": ({CELL: run(), OTHER: run(40)}, run(), "passed", "did not measure it"),
    "dropped in both": (*[{CELL: run(), OTHER: run(first=8, dropped=True)}] * 2, "passed", "race dropped"),
    "nothing before": (run(), {}, "inconclusive", ""),
    "retrieval": ({CELL: UNMEASURED, FOUND: run(10)}, {CELL: UNMEASURED, FOUND: run()}, "failed", ""),
    "same retrieval": (*[{CELL: UNMEASURED, FOUND: run()}] * 2, "passed", ""),
    "answers decide": ({CELL: run(), FOUND: run(10)}, {CELL: run(), FOUND: run()}, "passed", ""),
    "no answers before": ({CELL: run(), FOUND: run(10)}, {CELL: UNMEASURED, FOUND: run()}, "failed", ""),
    "no evidence": (
        {FOUND: run(10, marks=lambda right: (None, right))},
        {FOUND: run(marks=lambda right: (False, right))},
        "failed",
        "25.0",
    ),
    "unlike measures": ({FOUND: run(marks=lambda right: (None, right))}, {FOUND: run()}, "inconclusive", ""),
}


@pytest.mark.parametrize(("now", "before", "status", "words"), CASES.values(), ids=CASES)
def test_a_comparison_ends_as_it_should(now, before, status, words):
    found = gate(now, before)
    assert found.status == status
    assert words in " ".join(reason for each in found.verdicts for reason in each.reasons)


@pytest.mark.parametrize("stopped", [run(first=8, dropped=True), replace(UNMEASURED, dropped=True)])
def test_a_cell_that_a_race_stopped_says_how_to_measure_it(stopped):
    raced, whole = {CELL: run(), OTHER: stopped}, {CELL: run(), OTHER: run()}
    for found in (gate(raced, whole), gate(whole, raced), gate(raced, raced), gate(raced, min_accuracy=0.5)):
        told = {each.subject: "ctxbench run --no-race" in " ".join(each.reasons) for each in found.verdicts}
        assert told == {CELL: False, OTHER: True}


def test_stale_results_neither_pass_nor_fail():
    for now in (run(), run(20)):
        assert gate(now, run(), stale={"s": ["The study has changed."]}).status == "inconclusive"


def test_cells_can_be_left_out():
    assert gate({OTHER: run()}, {CELL: run(), OTHER: run()}, {"strategy": {"sql"}}).status == "passed"
    now, before = {CELL: UNMEASURED, FOUND: run()}, {CELL: run(), FOUND: run()}
    assert (gate(now, before).status, gate(now, before, models=False).status) == ("inconclusive", "passed")


def test_limits_hold_at_their_value_and_need_a_measurement():
    now = run(8, latency=2.0, usd=0.001)
    assert gate(now, min_accuracy=0.8, max_latency=2, max_usd=0.001).status == "passed"
    for limit in ({"min_accuracy": 0.81}, {"max_latency": 1.9}, {"max_usd": 0}):
        assert gate(now, **limit).status == "failed"
    assert gate(run(), max_usd=1).status == "inconclusive"
    assert gate(replace(now, planned=41), min_accuracy=0).status == "inconclusive"
    assert gate({CELL: now, OTHER: UNMEASURED}, min_accuracy=0).status == "inconclusive"


def test_limits_go_by_answers_where_retrieval_is_what_compares():
    now, before = {CELL: run(usd=0.0), FOUND: run(30)}, {CELL: UNMEASURED, FOUND: run(30)}
    assert gate(now, before, min_accuracy=0.9, max_usd=1).status == "passed"
    assert gate(before, min_accuracy=0.9).status == "failed"


def test_limits_spare_the_floor_unless_it_is_named():
    now = {CELL: run(), NONE: run(40)}
    assert gate(now, min_accuracy=0.5).status == "passed"
    assert gate(now, only={"strategy": {"none"}}, min_accuracy=0.5).status == "failed"
    assert gate({NONE: run()}, min_accuracy=0.5).status == "inconclusive"


def test_limits_are_read_as_people_type_them():
    assert {read_thresholds("5", text, None, None).min_accuracy for text in ("80", "80 %", ".8")} == {0.8}
    assert read_thresholds("5", "1", "500ms", 0) == Thresholds(0.05, 1, 0.5, 0)
    for flag, given in {
        "min-accuracy": ("101", None, None),
        "max-latency": (None, "soon", None),
        "max-usd": (None, None, float("nan")),
    }.items():
        with pytest.raises(CtxbenchError, match=f"--{flag} "):
            read_thresholds("5", *given)


@pytest.mark.parametrize("seed", range(10))
def test_text_stays_text_in_both_files(seed):
    pieces = [
        "`",
        "``",
        "\\",
        "|",
        "\n\n# ",
        "<b>",
        "]]>",
        "&amp;",
        "[a](b)",
        "**",
        "\x00",
        "\x1b[2J",
        "\uffff",
        "é",
        " ",
    ]
    rng = random.Random(seed)
    asked = [
        task.model_copy(
            update={"question": "".join([*rng.choices(pieces, k=4), task.id, *rng.choices(pieces, k=4)])}
        )
        for task in tasks()
    ]
    found = gate(run(12, asked), run(0, asked))
    html = MarkdownIt("commonmark").enable("table").render(as_markdown(found))
    ours = {"h2", "h3", "p", "ul", "li", "code", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<(\w+)", html)) == ours
    assert (html.count("<li>"), html.count("<code>")) == (10, 50)
    root = ElementTree.fromstring(as_junit(found).encode())
    assert (root.get("tests"), root.get("failures")) == ("1", "1")
    assert len(re.findall("^- ", root.find(".//failure").text, re.M)) == 12
