"""Tasks on documents: evidence, stores, datasets, choices and short answers."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.grading import is_correct
from benchmark_tasks.suites.documents.quotes import Quotes
from benchmark_tasks.suites.task import Task
from tasks.feeds import shared
from tasks.papers import Made, passages, written

PUMP = """# Pump

## Limits

The **ﬁlter** is “self-cleaning”, up to 15 bar; see [the chart](chart.html). It works at -5 °C.

## Care

Rinse it weekly. Keep it dry.
"""


@pytest.fixture
def manuals(tmp_path):
    written(tmp_path / "manuals" / "pump.md", PUMP)
    written(tmp_path / "manuals" / "old" / "fan.txt", "The fan has five blades. Keep it dry.")
    written(tmp_path / "manuals" / "valve.txt", "The valve is brass.")
    return tmp_path / "manuals"


def asked(*evidence, **fields):
    return {"type": "text", "answer": "x", "evidence": list(evidence), **fields}


@pytest.mark.parametrize(
    ("quote", "parts"),
    [
        (
            'the FILTER is "self-\ncleaning", up to  15\xa0bar',
            ["The **ﬁlter** is “self-cleaning”, up to 15 bar"],
        ),
        ("see the chart. It works", ["see [the chart](chart.html). It works"]),
        ("works at -5 °C. Rinse it", ["works at -5 °C.", "Rinse it"]),
        ("## Care\n\nRinse it weekly.", ["Care\nRinse it weekly."]),
        ("5 bar", None),
        ("up to 1.5 bar", None),
        ("works at 5 °C", None),
        ("inse it", None),
        ("“ ”", None),
    ],
)
def test_a_quote_is_found_however_it_was_copied_but_not_if_it_says_something_else(manuals, quote, parts):
    found = Quotes(passages(manuals / "pump.md")).locate(quote)
    assert (found and list(found.quotes)) == parts


def test_each_document_that_is_asked_about_is_a_store_and_all_share_one_scale(tmp_path, manuals):
    tasks = [asked("at -5 °C. Rinse it"), asked("Keep it dry.", document="FAN"), asked(document="pump.md")]
    made = Made(tmp_path, manuals, tasks, stores="each")
    assert [(task.store, task.evidence) for task in made.tasks] == [
        ("pump.md", ("pump.md#1", "pump.md#2")),
        ("old/fan.txt", ("old/fan.txt#1",)),
        ("pump.md", ()),
    ]
    assert [(each.name, each.size, each.scale) for each in made.manifest.stores] == [
        ("old/fan.txt", 1, 4),
        ("pump.md", 2, 4),
    ]
    assert "1 of 3 tasks quote no evidence" in made.warnings and not made.unverified()
    assert made.suite.verify(made.stores["pump.md"], made.tasks) == ["q2: its evidence is not in the store"]


def test_one_store_is_in_reading_order(tmp_path):
    text = "\n\n".join(f"## Part {at}\n\nIt is number {at}." for at in range(12))
    made = Made(tmp_path, written(tmp_path / "a.md", text), [asked("number 11")])
    assert [record.id for record in made.stores[""].records()] == [f"a.md#{at}" for at in range(1, 13)]


@pytest.mark.parametrize(
    ("task", "said"),
    [
        (
            asked("Rinse it daily."),
            r'task q1: the evidence "Rinse it daily.".*pump.md, line 9: "Rinse it weekly',
        ),
        (asked("five blades", document="pump"), "is in old/fan.txt, not pump.md"),
        (asked(document="pmup.md"), "Did you mean pump.md"),
        (asked("Keep it dry."), "any of old/fan.txt, pump.md. Add `document`"),
        (asked(), "Add `document`"),
        (asked("five blades", "is brass"), "several documents. Set `stores: one`"),
        ({"type": "ids", "answer": ["a"]}, "no IDs"),
    ],
)
def test_a_task_that_cannot_be_placed_is_refused(tmp_path, manuals, task, said):
    with pytest.raises(CtxbenchError, match=f"tasks.yaml, line 1.*{said}"):
        Made(tmp_path, manuals, [task], stores="each")


def test_with_no_tasks_the_message_says_how_to_get_some(tmp_path, manuals):
    with pytest.raises(CtxbenchError, match="ctxbench init"):
        Made(tmp_path, manuals)


def test_among_few_documents_tasks_cluster_by_passage_unless_the_file_says_otherwise(tmp_path, manuals):
    tasks = [asked("Rinse"), asked("weekly"), asked("15 bar"), asked(), asked("Rinse", cluster="mine")]
    clusters = [task.cluster for task in Made(tmp_path, manuals, tasks).tasks]
    assert clusters == ["pump.md#2", "pump.md#2", "pump.md#1", "q4", "mine"]


def test_answers_are_spread_over_the_positions_and_stay_right(tmp_path, manuals):
    tasks = [{"type": "choice", "choices": ["right", "b", "c", "d"], "answer": "A"}] * 16
    made, other = (Made(tmp_path, manuals, tasks, seed=seed).tasks for seed in (0, 1))
    assert all(task.choices["ABCD".index(task.answer[0])] == "right" for task in made)
    for first in (4, 8, 16):
        assert Counter(task.answer[0] for task in made[:first]) == dict.fromkeys("ABCD", first // 4)
    assert made != other and made == Made(tmp_path, manuals, tasks).tasks


def test_choices_that_speak_of_other_choices_keep_their_meaning(tmp_path, manuals):
    above, lettered = ["oil", "air", "ice", "All of the above"], ["oil", "air", "Both A and B", "ice"]
    tasks = [{"type": "choice", "choices": each, "answer": "A"} for each in [above] * 3 + [lettered] * 3]
    made = Made(tmp_path, manuals, [*tasks, {"type": "choice", "choices": above, "answer": "D"}]).tasks
    assert {task.answer[0] for task in made[:3]} == set("ABC")
    assert {task.choices[3] for task in made[:3]} == {"All of the above"}
    assert [(list(task.choices), *task.answer) for task in made[3:]] == [(lettered, "A")] * 3 + [(above, "D")]


def test_the_sample_has_the_published_shape_and_its_preferences_need_no_evidence(tmp_path):
    made = Made(tmp_path, "sample:manuals", "sample:manuals-tasks.yaml", stores="each")
    shape = Counter((task.store, task.type) for task in made.tasks)
    assert list(shape.values()) == [3] * 6 and all(task.quotes for task in made.tasks)
    assert Counter(task.answer for task in made.tasks if task.type == "boolean")["true",] == 3
    liked = Made(tmp_path, "sample:manuals", "sample:manuals-preferences.yaml", stores="each")
    assert {(task.behaviour, task.evidence, bool(task.profile)) for task in liked.tasks} == {
        ("preference", (), True)
    }
    assert len(liked.stores) == 2 and not made.warnings + liked.warnings


def squad(path, articles):
    return written(path, json.dumps({"data": articles}))


def test_squad_evidence_is_the_sentence_at_the_answers_offset(tmp_path):
    context = "It was built in 1901 by Dr. Ames.  It burnt in 1901, too. It is gone."
    answers = [{"text": "1901", "answer_start": 46}, {"text": "in 1901", "answer_start": 44}]
    questions = [
        {"id": 7, "question": "When did it burn? ", "answers": answers},
        {"id": "no", "question": "Who?", "answers": [], "is_impossible": True, "plausible_answers": answers},
        {"id": "lost", "question": "Why?", "answers": [{"text": "lightning", "answer_start": 3}]},
    ]
    paragraphs = [{"context": "It burnt in 1901, too.", "qas": []}, {"context": context, "qas": questions}]
    made = Made(tmp_path, squad(tmp_path / "a.json", [{"title": "Old_Mill", "paragraphs": paragraphs}]))
    tasks = {task.id: task for task in made.tasks}
    assert (tasks["7"].answer, tasks["7"].quotes) == (("1901", "in 1901"), ("It burnt in 1901, too.",))
    assert (tasks["7"].evidence, tasks["no"].answer, tasks["lost"].evidence) == (("Old_Mill#2",), (), ())
    assert all(task.may_decline for task in made.tasks) and "no evidence: lost" in made.warnings


@pytest.mark.parametrize("stores", ["each", "one"])
def test_sixty_questions_from_twenty_articles(tmp_path, stores):
    question = {"question": "What?", "answers": [{"text": "mill", "answer_start": 2}]}
    paragraph = {"context": "A mill.", "qas": [question] * 5}
    path = squad(tmp_path / "a.json", [{"title": "Same", "paragraphs": [paragraph]}] * 30)
    made, other = (Made(tmp_path, path, documents=20, stores=stores, seed=seed) for seed in (0, 1))
    assert list(Counter(task.cluster for task in made.tasks[:60]).values()) == [3] * 20
    assert sum(store.size for store in made.stores.values()) == 20 and not made.unverified()
    assert len(made.stores) == (20 if stores == "each" else 1) and not made.tasks[0].may_decline
    assert {task.cluster for task in made.tasks} != {task.cluster for task in other.tasks}


def test_repeated_texts_and_questions_are_merged_and_no_evidence_is_invented(tmp_path):
    rows = [
        {"instructions": ["Which?", "Is it?", "Which?", "Was it?"], "outputs": ["CNN", "Yes", "a CNN", "No"]},
        {"instructions": ["Was it?", "Pick.\n\n (A) one \n (B) two"], "outputs": ["Yes", "(B) two"]},
    ]
    path = written(tmp_path / "a.jsonl", "\n".join(json.dumps({"input": "A CNN.", **row}) for row in rows))
    made = Made(tmp_path, path)
    which, closed, pick = sorted(made.tasks, key=lambda task: task.id)
    assert (which.type, which.answer, closed.answer) == ("open", ("CNN", "a CNN"), ("true",))
    assert (pick.question, pick.choices["AB".index(pick.answer[0])]) == ("Pick.", "two")
    assert list(made.stores) == ["a-1"] and "left out: a-1-q3" in made.warnings
    assert not any(task.evidence for task in made.tasks)


@pytest.mark.parametrize(
    ("name", "stores", "types"),
    [
        ("xquad.en.json", 48, {"text": 1190}),
        ("qasper.jsonl", 20, {"open": 131, "boolean": 21}),
        ("quality.jsonl", 15, {"choice": 202}),
    ],
)
def test_the_public_sets(tmp_path, name, stores, types):
    made = Made(tmp_path, shared(f"data/documents/{name}"))
    assert (len(made.stores), Counter(task.type for task in made.tasks)) == (stores, types)
    assert not made.unverified()
    for task in made.tasks if "text" in types else ():
        assert task.answer[0].strip("\"'[].") in " ".join(task.quotes)
        assert is_correct(task, json.dumps({"answer": task.answer[0]}), prose=True)


@pytest.mark.parametrize(
    ("question", "answers", "right", "wrong"),
    [
        (
            "How many points did they give up?",
            ["308 points"],
            [
                "308",
                "They gave up 308 points.",
                "just 308",
                '{"answer": 308}',
                "<think>24</think>Answer: 308",
            ],
            [
                "3080",
                "30.8",
                "-308",
                "points",
                "not 308",
                "308 or 24",
                "308 24",
                "308 million",
                "",
                "more than 308",
            ],
        ),
        (
            "How many?",
            ["four", "1,200"],
            ["4", "Four.", "1200"],
            ["fourteen", "1.200", '{"answer": ["4", "5"]}'],
        ),
        (
            "Who led the team?",
            ["Kawann Short"],
            ["KAWANN SHORT!", "defensive tackle Kawann Short", "Kawann Short led the team"],
            [
                "Short",
                "Kawann Long",
                "Kawann Short and Mario Addison",
                "Addison, Kawann Short",
                "Pro Bowl defensive tackle Kawann Short led the team in sacks while also forcing fumbles.",
            ],
        ),
        (
            "Where?",
            ["the North Atlantic Ocean"],
            ["in the north Atlantic ocean"],
            ["South Atlantic Ocean", "Atlantic Ocean", "Ocean", "the"],
        ),
        ("When?", ["1999"], ["in 1999", "March 3, 1999"], ["before 1999", "1998-1999", "1999, 2001"]),
        (
            "Is it red or blue?",
            ["red"],
            ["Red.", "It is red"],
            ["blue", "red or blue", "red, blue", "red blue"],
        ),
        ("Which?", ["Davis and Kuechly"], ["Kuechly & Davis", "Davis, Kuechly"], ["Davis"]),
        ("What range?", ["5 to 10%"], ["5-10 percent"], ["10 to 5%", "5%"]),
        ("Which?", ["Café U.S.", "C++"], ["cafe US", "c++"], ["C"]),
        ("Which gorge?", ["Rhine Gorge"], ["the Rhine"], ["Middle Rhine"]),
        (
            "Who won, of Leeds and York?",
            ["York"],
            ["York won"],
            ["Leeds and York", "Who won, of Leeds and York?"],
        ),
        ("Which grade?", ["vitamin A"], ["Vitamin A."], ["vitamin C"]),
        (
            "Why?",
            [],
            ["unknown", '{"answer": ""}', "The passages do not say."],
            ["", "Rain", "Unclear, but rain"],
        ),
    ],
)
def test_short_answers(question, answers, right, wrong):
    task = Task(id="q", type="text", question=question, answer=answers, cluster="q")
    assert [reply for reply in [*right, *wrong] if is_correct(task, reply, prose=True)] == right


def test_the_example_tasks_in_the_docs_fit_the_sample(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "documents.md").read_text(encoding="utf-8")
    examples = "".join(re.findall(r"```yaml\n(- id:.*?)```", page, re.S))
    made = Made(tmp_path, "sample:manuals", written(tmp_path / "tasks.yaml", examples), stores="each")
    assert [len(task.quotes) for task in made.tasks] == [1, 1, 1, 0] and not made.warnings
