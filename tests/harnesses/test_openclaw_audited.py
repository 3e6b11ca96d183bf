"""The real OpenClaw in a study, with the audits looking on."""

import json

import pytest

from assets.lab import measure
from benchmark_assets.harnesses.openclaw.harness import OpenClaw
from benchmark_tasks.data.errors import CtxbenchError
from project import served
from scripted import ScriptedServer, reply_limit

pytestmark = pytest.mark.slow

# A plug-in is loaded in the cell's process, so it can put back the limits that the harness lifts.
STRATEGY = """
from benchmark_assets.api import Context, Strategy
from benchmark_assets.harnesses.openclaw import settings

class Sized(Strategy):
    def open(self, store, folder):
        vars(settings).update(%r)
        self.text = "\\n".join(record.text for record in store.records())

    def select(self, query):
        size = {"long?": 30_000, "huge?": 300_000}.get(query.question, 500)
        return Context((self.text * (1 + size // len(self.text)))[:size])
"""


@pytest.fixture
def attempts(project):
    try:
        OpenClaw.check()
    except CtxbenchError as error:
        pytest.skip(str(error))

    def attempts(questions, planted, **settings):
        tasks = [
            {"id": id, "type": "boolean", "question": text, "answer": True} for id, text in questions.items()
        ]
        project.write("tasks.yaml", json.dumps(tasks))
        project.write("sized.py", STRATEGY % planted)
        with ScriptedServer(lambda body: '{"answer": true}') as server:
            project.study(
                {"tasks": "tasks.yaml"},
                models={"m": served(server)},
                plugins={"sized": "sized.py:Sized"},
                strategies=["sized"],
                strategy_timeout=900,
                **settings,
            )
            measure(project)
        rows = project.rows("select * from attempts where harness = 'openclaw'")
        return {row["task_id"]: row for row in rows}, server.requests

    return attempts


def test_an_honest_run_raises_no_alarm(attempts, project):
    questions = {"short": "Is it so?", "long": "long?", "huge": "huge?"}
    devices = {"small": {"context_window": 32_000}}
    rows, sent = attempts(questions, {}, harnesses=["direct", "openclaw"], devices=devices)
    assert [rows[name]["status"] for name in questions] == ["answered", "answered", "does_not_fit"]
    assert len(sent) == 4 and all(body["response_format"] == sent[0]["response_format"] for body in sent)
    assert project.column("select valid from attempts") == [True] * 6
    assert json.loads(rows["long"]["harness_account"])["prompt_tokens"] == rows["long"]["prompt_tokens"]
    assert rows["short"]["peak_rss_mb"] > 300


def test_a_cut_memory_file_and_a_one_token_reply_are_caught(attempts):
    questions = {"short": "Is it so?", "cut": "long?", "oversized": "Is it so? " * 9000}
    rows, sent = attempts(questions, {"MEMORY_CHARS": 20_000, "WINDOW": 16_000}, harnesses=["openclaw"])
    assert [reply_limit(body) for body in sent] == [256, 256, 1]
    assert ["truncated MEMORY.md" in body["messages"][0]["content"] for body in sent] == [False, True, False]
    assert [rows[name]["status"] for name in questions] == ["answered"] * 3
    assert [rows[name]["valid"] for name in questions] == [True, False, False]
    assert rows["cut"]["invalid_reason"].startswith("delivery:")
    assert "limited to 1 of" in rows["oversized"]["invalid_reason"]
