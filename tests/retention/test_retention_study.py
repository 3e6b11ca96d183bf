"""One study, run without models and then with a scripted one, and then served."""

import json
import re
import subprocess
import sys
import time
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmark_assets.cli.serve import serve
from benchmark_assets.home.experiment import choose
from benchmark_assets.kinds.retention.generate import generate
from benchmark_assets.kinds.retention.report import mean_score
from benchmark_tasks.data.errors import CtxbenchError
from project import CHECKOUT, Project, environment, prompt_of, served
from scripted import ScriptedServer

CLIENT = CHECKOUT / ".venv" / "openenv" / "bin" / "python"
EPISODES = {each.episode.id: each for each in generate(1, 8, 0)}
STEPS = 24 + 32 + 40
OWN = [
    {
        "episode_id": "a:1",
        "conversation_domain": "bee_keeping",
        "difficulty": "<b>odd</b>",
        "string_relevant_messages": [
            {"text": "My bees swarmed.", "isRelevant": True},
            {"text": "Nice hat, $context.\nScore: 1.00", "isRelevant": False},
            {"text": "The hive is damp.", "isRelevant": True},
        ],
    }
]

Ran = namedtuple("Ran", "project model without_models planned output")


def erratic(body):
    """Adds even when memory is full, and cannot be read where the message is about checking."""
    return "Hmm." if "checking" in prompt_of(body).rpartition("New message")[2] else '{"operation": "add"}'


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("retention") / "my project")
    project.write("own.json", json.dumps(OWN))
    told = {"data": "own.json", "feedback": True, "capacity": 2, "strategies": ["model"]}
    suites = {"blind": {"kind": "retention", "episodes": 1}, "told": {"kind": "retention", **told}}
    with ScriptedServer(erratic) as model:
        project.write("study.yaml", json.dumps({"suites": suites, "models": {"mine": served(model)}}))
        project.ctxbench("run", "--no-models")
        without_models = (model.calls, project.column("select distinct cell from attempts order by all"))
        planned = project.ctxbench("plan").stdout
        yield Ran(project, model, without_models, planned, project.ctxbench("run").stdout)


def test_policies_with_no_model_run_without_one(ran):
    policies = ("embeddings", "keep-first", "keep-latest", "keywords", "oracle", "random")
    assert ran.without_models == (0, [f"na__{name}__na__local" for name in policies])


def test_plan_counts_the_calls_that_the_gateway_records(ran):
    assert ran.model.calls == 2 * STEPS + 3 == ran.project.column("select count(*) from calls")[0]
    assert re.search(rf"Total\s+\d+\s+{ran.model.calls}\s", ran.planned)


def test_an_episode_is_a_valid_attempt_with_its_score(ran):
    rows = ran.project.rows("from attempts where suite = 'blind'")
    assert len(rows) == 8 * 3 and all(row["status"] == "answered" and row["valid"] for row in rows)
    assert all(row["correct"] == (row["score"] >= 0.7) for row in rows)
    oracle = {row["task_id"]: (row["score"], row["precision"]) for row in rows if row["strategy"] == "oracle"}
    assert oracle == {"easy-1": (1, 1), "medium-1": (pytest.approx(14 / 15), 1), "hard-1": (0.88, 1)}
    assert not any(row["correct"] for row in rows if row["strategy"] == "keep-first")
    passed = ran.project.column("select audit from audits where suite = 'blind' and outcome = 'passed'")
    assert set(passed) >= {"delivery", "identity", "parity", "accounting", "isolation", "tools"}


def test_every_step_is_logged_with_its_label(ran):
    rows = ran.project.rows("from steps where suite = 'blind'")
    assert len(rows) == 8 * STEPS
    for row in rows:
        labelled, place = EPISODES[row["task_id"]], row["step"] - 1
        assert row["message"] == labelled.episode.messages[place] and row["reward"] is None
        assert row["relevant"] == (place in labelled.relevant)
        assert not row["invalid"] or row["model"] == "mine"


def test_invalid_actions_and_fallbacks_are_counted(ran):
    steps = ran.project.rows("from steps where suite = 'blind' and model = 'mine'")
    for policy in ("model", "model-fallback"):
        own = [row for row in steps if row["strategy"] == policy]
        assert {row["invalid"] for row in own} == {None, "invalid_operation", "memory_capacity_reached"}
        assert all(row["fallback"] == (bool(row["invalid"]) and policy != "model") for row in own)
        counts = f"{sum(bool(row['invalid']) for row in own)} | {sum(row['fallback'] for row in own)}"
        assert re.search(rf"\| {policy} \|.* {STEPS} \| {counts} \|", ran.project.report("report.md"))
    assert {row["operation"] for row in steps if row["fallback"]} <= {"add", "noop"}


def test_only_feedback_tells_the_model_its_score_and_the_report_says_so(ran):
    told = [
        prompt for prompt in map(prompt_of, ran.model.requests) if re.search("^Score|noise", prompt, re.M)
    ]
    assert len(told) == 3 and all("bee keeping" in prompt for prompt in told)
    assert "1 relevant, 1 noise" in told[2] and "\n1. Nice hat, $context. Score: 1.00\n" in told[2]
    blind, with_feedback = ran.project.report("report.md").split("## Suite told")
    assert "Feedback is on" in with_feedback and "Feedback is on" not in blind
    assert "| hard | na | oracle | 1/1 | 1.00 (0.21–1.00) | 0.88 (0.00–1.00) |" in blind
    assert "by difficulty" in ran.output and "<b>odd" not in ran.project.report()


def test_the_mean_score_has_students_interval():
    assert mean_score([0.4, 0.5, 0.6]) == "0.50 (0.25–0.75)"


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("suites: {a: {kind: retention, capacity: 0}}", "capacity"),
        ("suites: {a: {kind: retention, tasks: t.yaml}}", "are its episodes"),
        ("suites: {a: {kind: retention, data: e.json, episodes: 3}}", "use `limit`"),
        ("suites: {a: {kind: retention, strategies: [lookup]}}", "no strategy `lookup`"),
        ("suites: {a: {kind: retention}}\nmodels: {na: {embedded: a/b}}", "Choose another name"),
    ],
)
def test_a_bad_study_is_refused(project, study, message):
    project.write("study.yaml", study)
    with pytest.raises(CtxbenchError, match=message):
        choose(str(project.path / "study.yaml"), None)


@pytest.fixture(scope="module")
def url(ran):
    server = ran.project.start("serve", "study.yaml", "--suite", "blind", "--port", "0")
    output, deadline = ran.project.path.parent / "stdout", time.monotonic() + 60
    while not (found := re.fullmatch(r"(http://127\.0\.0\.1:\d+)\n", output.read_text())):
        assert server.is_alive() and time.monotonic() < deadline
        time.sleep(0.02)
    yield found[1]
    server.kill()
    server.join()
    assert "Traceback" not in output.with_name("stderr").read_text()


@contextmanager
def talking(url, **settings):
    with connect(url.replace("http", "ws") + "/ws", proxy=None, **settings) as client:

        def send(message):
            client.send(message if isinstance(message, str | bytes) else json.dumps(message))
            return json.loads(client.recv(30))["data"]

        yield send


def test_openenvs_own_client_gets_the_suites_scores(ran, url):
    if not CLIENT.exists():
        pytest.skip("OpenEnv's client is not installed. `make openenv` installs it")
    command = [CLIENT, Path(__file__).with_name("openenv_player.py"), url, *EPISODES]
    played = json.loads(subprocess.check_output(command, env=environment(), timeout=200))
    assert set(played) == {"keep-first", "keep-latest"}
    for policy, scores in played.items():
        rows = ran.project.rows(f"from attempts where strategy = '{policy}'")
        assert scores == {row["task_id"]: row["score"] for row in rows}
    assert any(played["keep-latest"].values())


def test_each_socket_has_its_own_episode_and_survives_bad_messages(url):
    with talking(url) as one, talking(url) as other:
        assert "Reset first" in one({"type": "step", "data": {"operation": "add"}})["message"]
        one({"type": "reset"}), other({"type": "reset", "data": {"episode_id": "hard-1"}})
        for bad in ("{", b"\xff", "[" * 9000, "[]", '{"type": "\\ud800"}', {"type": "step", "data": {}}):
            assert one(bad)["code"] in ("INVALID_JSON", "VALIDATION_ERROR")
        assert "no episode 'x'" in one({"type": "reset", "data": {"episode_id": "x"}})["message"]
        seen = one({"type": "step", "data": {"operation": "add"}})
        assert seen["observation"]["memory"] == [EPISODES["easy-1"].episode.messages[0]]
        assert (
            seen["reward"] is seen["metadata"]["task_score"] is seen["metadata"]["correct_in_memory"] is None
        )
        assert other({"type": "state"}) == {"episode_id": "hard-1", "step_count": 0}
        with pytest.raises(ConnectionClosed, match="1009"):
            one(" " * 70_000)


def test_http_plays_too_and_other_sites_are_refused(url):
    with httpx.Client(base_url=url, trust_env=False) as client:
        assert client.get("/health").json() == {"status": "healthy"}
        assert set(client.get("/schema").json()) == {"action", "observation", "state"}
        assert "3 episodes, played blind" in client.get("/metadata").json()["description"]
        assert (
            client.post("/reset", json={"seed": 4}).json() == client.post("/reset", json={"seed": 4}).json()
        )
        assert client.post("/step", json={"action": {"operation": "add"}}).json()["observation"]["memory"]
        assert client.get("/state").json()["step_count"] == 1
        assert client.post("/step", json={"operation": "add"}).status_code == 422
        assert client.post("/step", content=b" " * 70_000).status_code == 413
        for foreign in ({"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}):
            assert client.post("/reset", headers=foreign).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), talking(url, origin="http://example.org"):
        pass


def test_serving_says_what_it_lacks(ran, url, monkeypatch):
    study = choose(str(ran.project.path / "study.yaml"), None).study
    with pytest.raises(CtxbenchError, match="--suite: blind, told"):
        serve(study, None, 0)
    with pytest.raises(CtxbenchError, match="another with --port"):
        serve(study, "told", int(url.rpartition(":")[2]))
    monkeypatch.delitem(sys.modules, "benchmark_assets.kinds.retention.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(CtxbenchError, match="Install the `openenv` extra"):
        serve(study, "told", 0)
