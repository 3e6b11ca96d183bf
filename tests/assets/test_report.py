"""The report on two short documents, with a scripted model whose habits are known."""

import html
import json
import shutil

import pytest

from assets.lab import measure, table
from judges import fair, is_for_the_judge
from project import Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

MARKUP = "<script>alert(1)</script> <|endoftext|>"
DOCUMENTS = {
    "pump": f"The pump is blue. Its seal is made of viton. Its label reads {MARKUP} in red.",
    "fan": "The fan has five blades. It hums at night.",
}
TASKS = [
    {"id": "lucky", "type": "boolean", "question": "The pump is blue. Is that so?", "answer": "true"},
    {
        "id": "blades",
        "type": "choice",
        "question": "How many blades?",
        "choices": ["two", "five", "six", "ten"],
    },
    {"id": "seal", "type": "open", "question": f"What is the seal? {MARKUP}", "rubric": "viton"},
    {"id": "drink", "type": "text", "question": "What shall I drink?", "answer": "tea"},
]
TASKS[0] |= {"evidence": ["Its label reads"]}
TASKS[1] |= {"answer": "B", "evidence": ["five blades"]}
TASKS[2] |= {"evidence": ["made of viton"]}
TASKS[3] |= {"profile": "I drink only tea.", "document": "fan"}


def script(body):
    """Always says yes, reads the rest from its context, and forgets a preference when it reads of blades."""
    prompt = prompt_of(body)
    if is_for_the_judge(body):
        return Say(fair(body), Tokens(700, 0))
    if "Summarise" in prompt:
        return Say("A machine, described.", Tokens(400, 100))
    if "Numbered chunks" in prompt:
        return Say('{"chunks": [1]}', Tokens(290, 10))
    if "Is that so?" in prompt:
        answer = True
    elif "How many" in prompt:
        answer = prompt.partition(". five")[0][-1] * ("has five" in prompt)
    elif "drink" in prompt:
        answer = "coffee" if "blades" in prompt else "tea"
    else:
        answer = f"Viton. {MARKUP}" if "viton" in prompt else "Rubber."
    return Say(json.dumps({"answer": answer}), Tokens(95, 5))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report") / "project")
    for name, text in DOCUMENTS.items():
        project.write(f"manuals/{name}.txt", text)
    project.write("tasks.yaml", json.dumps(TASKS))
    with ScriptedServer(script) as project.server:
        model = served(project.server, price={"input": 1, "output": 1})
        project.study(
            suites={
                "manuals": {"kind": "documents", "data": "manuals", "tasks": "tasks.yaml", "stores": "each"}
            },
            models={"m": model, "helper": model},
            roles={"judge": "helper", "selector": "helper"},
            answer_with=["m"],
            strategies=["none", "selected", "compressed"],
            repeats=2,
        )
        project.summary = measure(project, report=True)
        yield project


def by_strategy(project, title, *columns):
    return {row["Strategy"]: [row[name] for name in columns] for row in table(project.summary, title)}


def test_each_type_stands_beside_its_chance(ran):
    found = by_strategy(ran, "Accuracy by task type", "boolean (chance 0.50)", "choice (chance 0.25)", "open")
    assert [each[:3] for each in found["none"]] == ["2/2", "0/2", "0/2"]
    assert [each[:3] for each in found["selected"]] == ["2/2", "2/2", "2/2"]


def test_a_task_that_needs_no_document_is_flagged_and_a_preference_is_not(ran):
    assert [row["Task"] for row in table(ran.summary, "Tasks answered without the document")] == ["lucky"]
    assert ran.column("select distinct task_id from attempts where right_without_context") == ["lucky"]
    assert (
        "1 of 3 tasks without the document. Guessing alone would get 0.8 of them right."
        in ran.summary.suites[0].cautions[-1]
    )
    rest = by_strategy(ran, "Accuracy on the tasks that need the document", "Attempts", "Right")
    assert rest == {"selected": ["4", "4"], "compressed": ["4", "0"]}


def test_lost_preferences_are_counted_against_none(ran):
    lost = by_strategy(ran, "Preferences lost", "Kept under none", "Lost")
    assert lost == {"selected": ["2", "2"], "compressed": ["2", "0"]}


def test_selecting_and_preparing_are_the_strategys_cost_and_judging_is_not(ran):
    costs = [
        [row[name] for name in ("Strategy", "Stage", "Calls", "Prompt tokens", "USD")]
        for row in table(ran.summary, "Cost by stage")
    ]
    assert costs == [
        ["none", "answer", "8", "760", "0.000800"],
        ["selected", "select", "8", "2,320", "0.002400"],
        ["selected", "answer", "8", "760", "0.000800"],
        ["compressed", "prepare", "2", "800", "0.001000"],
        ["compressed", "answer", "8", "760", "0.000800"],
    ]
    judging = sum(float(row["USD"]) for row in table(ran.summary, "Cost of judging"))
    assert judging + sum(float(row[-1]) for row in costs) == pytest.approx(
        ran.column("select sum(usd) from calls")[0]
    )


def test_a_summary_is_spread_over_the_questions_and_not_over_their_repeats(ran):
    found = by_strategy(ran, "Accuracy", "Tokens, all stages", "Recall")
    assert found == {"none": ["100", "0.00"], "selected": ["400", "1.00"], "compressed": ["350", "–"]}
    [brief] = ran.summary.suites[0].brief
    assert {"Tokens, all stages", "Judge's agreement"} <= set(brief.header)


def test_preparing_is_timed_once_for_each_store(ran):
    sql = "select distinct preparation_id, prepare_seconds from attempts where strategy = 'compressed'"
    seconds = [row["prepare_seconds"] for row in ran.rows(sql)]
    assert len(seconds) == 2
    assert by_strategy(ran, "Time and memory", "Preparing s")["compressed"] == [f"{sum(seconds):.2f}"]


def test_kinship_and_many_stores_are_stated(ran):
    page = ran.report("report.md")
    assert page.count("is of the same family as") == 2
    assert "| 2 stores of 1 passages |" in page and "records" not in page.lower()


def test_a_transcript_keeps_the_prompt_the_selection_and_the_verdict_apart_and_as_text(ran):
    page = ran.report()
    assert page.count("<script") == 1 and "<|endoftext|>" not in page
    [shown, _] = [
        html.unescape(each)
        for each in page.split('<details class="attempt">')
        if "Task seal" in each and "To the selector" in each
    ]
    prompt = shown.partition("Prompt, user<pre>")[2].partition("</pre>")[0]
    assert DOCUMENTS["pump"] in prompt and "Numbered chunks" not in prompt
    assert 'From the selector<pre>{"chunks": [1]}' in shown
    assert 'agreement is 1.00<pre>{"reason"' in shown and "Rubric<pre>viton" in shown


def test_an_edited_quote_is_looked_for_in_the_context_that_was_sent(ran, project):
    shutil.copytree(ran.path, project.path, dirs_exist_ok=True)
    project.write("tasks.yaml", json.dumps([{**TASKS[0], "evidence": ["The pump is blue."]}, *TASKS[1:]]))
    calls = ran.server.calls
    measure(project)
    assert ran.server.calls == calls
    found = project.rows("select distinct strategy, recall, quotes from attempts where task_id = 'lucky'")
    assert {row["strategy"]: row["recall"] for row in found} == {"none": 0, "selected": 1, "compressed": None}
    assert all(row["quotes"] == ["The pump is blue."] for row in found)
