import json
import re
import sys
import time

import psutil
import pytest

from assets.lab import measure
from benchmark_assets.harnesses.command import Command
from benchmark_assets.harnesses.protocol import HarnessConfig
from benchmark_assets.home.experiment import choose
from benchmark_assets.pipeline.scope import Scope
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError
from harnesses.turns import ADD, ANSWER, Played
from project import CHECKOUT, served

PRELUDE = """
import json, os, subprocess, sys, time, urllib.request
task = json.load(sys.stdin)
def post(route, **body):
    key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + route, json.dumps(body).encode(), key)
    return json.load(urllib.request.urlopen(request))
"""


def run(folder, code, replies=(ANSWER,), **more):
    harness = Command(HarnessConfig("small", 256, 0, folder, (sys.executable, "-c", PRELUDE + code)))
    return harness.run(Played(folder / "workspace", replies, **more).turn)


def test_a_program_is_given_the_task_its_tools_and_none_of_the_users_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-real")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-real")
    code = """
used = post("/tools", name=task["tools"][0]["function"]["name"], arguments={"terms": [1, 2]})
print(json.dumps([used["result"], open("context.txt").read(), task["messages"], dict(os.environ)]))
"""
    reply = run(tmp_path, code, context=Context("two ferries", tools=(ADD,)))
    used, context, messages, environment = json.loads(reply.text)
    assert (used, context) == ("add_up gave 3", "two ferries")
    assert messages[-1]["content"] == "Data: two ferries\nQuestion: How many?"
    assert "sk-real" not in environment.values() and environment["HOME"].startswith(str(tmp_path))


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('half'); 1 / 0", "exit code 1; ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "Killed"),
        ("while True: print('x' * 9999)", "over 1 MB to standard output"),
        ("while True: print('x' * 999999, file=sys.stderr)", "over 64 MB to standard error"),
    ],
)
def test_a_crash_or_a_flood_is_an_error(tmp_path, code, reason):
    with pytest.raises(Stopped, match=reason) as stopped:
        run(tmp_path, code)
    assert stopped.value.status == "error"


def test_a_stop_ends_the_program_and_what_it_started(tmp_path):
    code = """
with open("pid", "w") as file:
    file.write(str(subprocess.Popen(["sleep", "600"]).pid))
try:
    post("/chat/completions", messages=task["messages"])
finally:
    time.sleep(600)
"""
    with pytest.raises(Stopped, match="No money"):
        run(tmp_path, code, [Stopped("budget_stop", "No money.")])
    pid, deadline = int((tmp_path / "workspace" / "pid").read_text()), time.monotonic() + 20
    with pytest.raises(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
        raise psutil.NoSuchProcess(pid)


def mine(project, model, **more):
    commands = {"Mine": [sys.executable, "agent.py"]}
    suite = {"scales": [250], "tasks_per_behaviour": 1, "limit": 1}
    project.study(suite, models={"m": served(model)}, commands=commands, **{"harnesses": ["Mine"], **more})


def test_the_example_asks_what_direct_asks_and_is_measured_again_when_its_files_change(project, model):
    example = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / "agents.md").read_text(), re.S)[0]
    project.write("agent.py", "import ballast\n" + example)
    project.write("ballast.py", "")
    mine(project, model, harnesses=["direct", "Mine"])
    measure(project)
    direct, own = model.requests
    assert direct == own
    project.write("ballast.py", "import time\nheld = b'x' * 2**28\nwhile time.process_time() < 0.5: pass")
    measure(project)
    assert model.calls == 2  # its request is the same
    light, heavy = project.rows("select * from attempts order by harness")
    assert light["reply"] == heavy["reply"] and heavy["status"] == "answered"
    assert heavy["peak_rss_mb"] > light["peak_rss_mb"] + 200


def test_a_hang_is_an_error_row(project, model):
    project.write("agent.py", "import time\ntime.sleep(600)")
    mine(project, model, strategy_timeout=1)
    measure(project)
    [row] = project.rows("select status, reason from attempts")
    assert row["status"] == "error" and "strategy_timeout" in row["reason"]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"harnesses": ["openclaw"]}, "Run `ctxbench install openclaw`"),
        ({"harnesses": ["command"]}, "Name a command first"),
        ({"harnesses": ["mien"], "commands": {"mine": ["sh"]}}, "`mine`"),
        ({"commands": {"direct": ["sh"]}}, "is a built-in harness"),
        ({"commands": {"mine": "python agent.py"}}, "as a list of words"),
        ({"harnesses": ["mine"], "commands": {"mine": ["python agent.py"]}}, "Write each word apart"),
        ({"strategies": ["memory_search"]}, "Add `openclaw` to `harnesses`"),
    ],
)
def test_what_cannot_run_is_said_before_any_work(project, monkeypatch, settings, told):
    monkeypatch.setattr("benchmark_assets.harnesses.openclaw.install.folder", lambda: project.path)
    project.study(**settings)
    with pytest.raises(CtxbenchError, match=told):
        Scope(choose(str(project.path / "study.yaml"), project.home().path), {}, True, None, False)
