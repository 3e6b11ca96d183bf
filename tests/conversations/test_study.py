"""Conversations through the command line, with a scripted model."""

import json
import re

import pytest
import yaml

from benchmark_assets.api import CtxbenchError, open_strategy
from benchmark_assets.cli.init.given import Given
from benchmark_assets.cli.init.prose import prose_draft
from benchmark_assets.home.experiment import choose
from benchmark_partitions.cells import cells_of
from benchmark_partitions.models import Model
from benchmark_tasks.data.settings import located
from benchmark_tasks.data.tokens import count_tokens
from chat_files import built, locomo, longmemeval, save
from judges import fair, is_for_the_judge
from project import CHECKOUT, Project, prompt_of, served
from scripted import ScriptedServer

SAMPLE = located("sample:chats.jsonl", CHECKOUT)
PLUG_IN = """
import os
from benchmark_assets.api import Context, Strategy

class Fragile(Strategy):
    def open(self, store, folder):
        self.text = " ".join(turn.text for turn in store.records())
        if "newt" in self.text:
            raise ValueError("no newts")

    def select(self, query):
        if "crab" in self.text:
            os._exit(1)
        return Context("", examined=os.getpid())
"""


def reader(body):
    if is_for_the_judge(body):
        return fair(body)
    found = re.search(r"is (\d+) months", prompt_of(body))
    return json.dumps({"answer": found[1] if found else "unknown"})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("chats") / "project")
    given = [
        longmemeval(),
        longmemeval("q2_abs", pet="owl"),
        longmemeval("q3", "temporal", "25, or so I think"),
    ]
    save(project.path / "a.json.gz", given)
    with ScriptedServer(reader) as server:
        suites = {"chats": {"kind": "conversations", "data": "a.json.gz"}}
        models, roles = {"m": served(server)}, {"judge": "m"}
        project.study(suites=suites, models=models, roles=roles, strategies=["none", "full"])
        project.ctxbench("run")
    return project, server


def test_an_unanswerable_question_is_right_only_when_declined(run):
    rows = run[0].rows("select strategy, task_id, correct, judge is not null as judged, valid from attempts")
    assert {(row["strategy"], row["task_id"]) for row in rows if row["correct"]} == {
        ("none", "q2_abs"),
        ("full", "q1"),
    }
    assert {row["task_id"] for row in rows if row["judged"]} == {"q3"}
    assert len(rows) == 6 and all(row["valid"] for row in rows)


def test_no_label_reaches_the_model(run):
    sent = [json.dumps(body) for body in run[1].requests if not is_for_the_judge(body)]
    assert len(sent) >= 6 and not re.search(r"answer_|has_answer|_abs|shared_1|unanswerable", " ".join(sent))


def test_the_report_is_by_question_type(run):
    report = run[0].report("report.md")
    assert re.search(r"Accuracy by behaviour\n\n.*single-session-user \| temporal \| unanswerable", report)
    assert re.search(r"All evidence by behaviour\n\n.*single-session-user \| temporal \|", report)


def test_retrieval_takes_one_process_through_many_stores_and_outlives_its_faults(project):
    pets = ["newt", "crab", *(f"pet {at}" for at in range(10))]
    save(project.path / "a.json", [longmemeval(pet, pet=pet) for pet in pets])
    project.write("mine.py", PLUG_IN)
    suites = {"chats": {"kind": "conversations", "data": "a.json", "scales": [500]}}
    project.study(suites=suites, plugins={"mine": "mine.py:Fragile"}, strategies=["mine"])
    project.ctxbench("run", "--no-models", exits=1)
    rows = project.rows("select task_id, error, records_examined as pid from retrieval")
    assert {row["task_id"] for row in rows if row["error"]} == {"newt", "crab"} and len(rows) == 12
    assert len({row["pid"] for row in rows} - {None}) <= 3


def test_context_takes_the_history_of_the_most_similar_question(project):
    path = save(project.path / "a.json", [locomo(), locomo("conv-2", "Cy")])
    cache = str(project.path / "cache")
    shown = project.ctxbench("context", path, "when did cy paint", "--strategy", "full", XDG_CACHE_HOME=cache)
    assert (
        "2023-06-09 Cy: I painted" in shown.stdout and "Bo" not in shown.stdout and "conv-2" in shown.stderr
    )
    with pytest.raises(CtxbenchError, match="set `history`"):
        open_strategy("full", path, cache=cache)


def test_the_library_gives_a_log_the_budget_of_its_kind(tmp_path):
    text = open_strategy("recent", SAMPLE, cache=tmp_path).context("What is my dog called?").text
    assert 1900 < count_tokens(text) <= 2000 and text.endswith("driver's seat.")


def test_data_alone_and_the_built_in_study_are_conversations(tmp_path):
    [suite] = choose(None, tmp_path, data=save(tmp_path / "a.json", [locomo()])).study.suites.values()
    assert (suite.kind, suite.context_budget) == ("conversations", 2000)
    assert len(cells_of(choose("conversations", tmp_path).study, "chats")) == 6


def test_init_drafts_tasks_for_a_log_and_samples_a_datasets_own(tmp_path, monkeypatch):
    def quizmaster(body):
        *rest, last = re.findall(r"\w+", prompt_of(body).partition("Sentence: ")[2]) or ["none"]
        return json.dumps(
            {"question": f"Which word follows {' '.join(rest[-5:])}?", "answer": last, "wrong": []}
        )

    monkeypatch.chdir(tmp_path)
    with ScriptedServer(quizmaster) as server:
        model = Model.model_validate(served(server))
        drafts = [
            prose_draft("conversations", Given("chats", data), "m", model, False)
            for data in (SAMPLE, save(tmp_path / "a.json", [locomo()]))
        ]
    of_log, of_dataset = (yaml.safe_load("\n".join(each.lines).replace("\t", " # ")) for each in drafts)
    assert "rerank" in of_log["strategies"]
    tasks, _, warnings = built(tmp_path, of_log["data"], tasks=of_log["tasks"])
    assert len(tasks) >= 10 and all(len(task.evidence) == 1 for task in tasks) and not warnings
    assert of_dataset["limit"] == 40 and "tasks" not in of_dataset
