"""One run of our three arms, a server from npm, and servers that fail."""

import json
import shutil
import threading
from collections import Counter

import pytest

from benchmark_assets.kinds.code.tools.strategies import Shell
from benchmark_assets.runner.loops import allowed_loop
from benchmark_tasks.data.tokens import count_tokens
from code_suite.repos import repository
from code_tools.rig import COMMITS, FAKE, needs_sandbox
from project import Project, served
from scripted import Say, ScriptedServer

PACKAGED = "mcp-server-filesystem"
ALLOWANCE = 60_000

pytestmark = [
    needs_sandbox,
    pytest.mark.skipif(not shutil.which(PACKAGED), reason="needs @modelcontextprotocol/server-filesystem"),
]

CALLS = [
    ("shell", {"command": "cat old.txt"}),
    ("read_file", {"path": "shop.py", "end_line": 5}),
    ("find_symbol", {"name": "came"}),
    ("load_skill", {"name": "explore-code"}),
    ("search_files", {"path": ".", "pattern": "*.py"}),
]


class Agent:
    """Calls each tool that it knows, and answers from what came back. Eight must start together."""

    def __init__(self):
        self.together = threading.Barrier(8, timeout=120)

    def __call__(self, body):
        offered = {tool["function"]["name"] for tool in body["tools"]}
        asked, last = body["messages"][1]["content"], body["messages"][-1]
        if len(body["messages"]) == 2 and "load_skill" in offered:
            self.together.wait()
        if "for ever" in asked and len(offered) == 2:
            return Say("the " * 220, calls=[("read_file", {"path": "old.txt"})])
        if last["role"] == "tool":
            return json.dumps({"answer": body["messages"][3]["content"].split()[-1]})
        calls = [*CALLS, ("act", {"how": "crash" if "for ever" in asked else "long"})]
        return Say("", calls=[call for call in calls if call[0] in offered])


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("runs") / "my project")
    repository(project.path / "checkout", *COMMITS)
    questions = [*(f"What ends old.txt, take {n}?" for n in range(7)), "What ends old.txt, for ever?"]
    tasks = [
        {"id": f"t{n}", "type": "text", "question": q, "answer": "three"} for n, q in enumerate(questions)
    ]
    project.write("tasks.jsonl", "\n".join(map(json.dumps, tasks)))
    project.write("files.md", "Search with search_files.")
    with ScriptedServer(Agent()) as server:
        project.study(
            suites={"repo": {"kind": "code", "data": "checkout", "base": "HEAD~1", "tasks": "tasks.jsonl"}},
            models={"agent": served(server, concurrency=8, price={"input": 0.01, "output": 0.02})},
            strategies=None,
            token_allowance=ALLOWANCE,
            mcp_servers={
                "Packaged": {
                    "command": [PACKAGED, "/repo"],
                    "tools": ["search_files"],
                    "guidance": "files.md",
                },
                "flaky": {"command": [*FAKE, "well"], "tools": ["act"]},
                "silent": {"command": ["sleep", "600"], "timeout": 0.2},
            },
        )
        project.ctxbench("run", exits=1)
        project.requests = list(server.requests)
        yield project


def test_failing_servers_give_error_rows_and_the_run_goes_on(ran):
    rows = ran.rows("select strategy, status, correct, reason from attempts")
    assert Counter((row["strategy"], row["status"], row["correct"]) for row in rows) == {
        ("shell", "answered", True): 7,
        ("shell", "truncated", False): 1,
        ("code-tools", "answered", True): 8,
        ("guided", "answered", True): 8,
        ("Packaged", "answered", True): 8,
        ("flaky", "answered", True): 7,
        ("flaky", "error", False): 1,
        ("silent", "error", False): 8,
    }
    assert all("no answer in 0.2 s" in row["reason"] for row in rows if row["strategy"] == "silent")
    assert ran.column("select bool_and(valid) from attempts") == [True]
    assert not ran.left_running()


def test_each_arm_adds_exactly_its_own_tools(ran):
    tools = {row["strategy"]: row["tools"] for row in ran.rows("select strategy, tools from attempts")}
    assert tools["shell"] == ["shell", "read_file"]
    assert tools["code-tools"] == [
        *tools["shell"],
        "find_symbol",
        "code_outline",
        "code_imports",
        "code_diff",
    ]
    assert tools["guided"] == [*tools["code-tools"], "load_skill"]
    assert tools["Packaged"] == [*tools["shell"], "search_files"]
    assert len({body["messages"][0]["content"] for body in ran.requests}) == 1


@pytest.mark.parametrize(
    ("strategy", "tool"), [("guided", "load_skill"), ("Packaged", "search_files"), ("flaky", "act")]
)
def test_the_columns_measure_what_the_model_was_sent(ran, strategy, tool):
    body = next(
        body
        for body in ran.requests
        if body["tools"][-1]["function"]["name"] == tool and len(body["messages"]) > 2
    )
    _, _, served_text, *skill = results = [each["content"] for each in body["messages"][3:]]
    [row] = ran.rows(f"select * from attempts where strategy = '{strategy}' and task_id = 't0'")
    assert (row["cycles"], row["shell_lines"], row["file_lines"]) == (2, 3, 5)
    assert (row["mcp_chars"], row["skill_chars"]) == (len(served_text), len("".join(skill)))
    assert row["tool_chars"] == len("".join(results))
    assert row["tool_definition_tokens"] == pytest.approx(count_tokens(json.dumps(body["tools"])), abs=3)
    assert row["results_capped"] == (len(served_text) == 50_000) == (strategy == "flaky")
    if strategy == "Packaged":
        assert served_text == "/repo/shop.py" and "Search with" in body["messages"][1]["content"]


def test_an_endless_loop_ends_with_its_allowance_and_within_what_plan_allows(ran):
    [row] = ran.rows("select * from attempts where status = 'truncated'")
    assert "token allowance" in row["reason"]
    assert 0.8 * ALLOWANCE < row["prompt_tokens"] + row["completion_tokens"] <= ALLOWANCE
    assert 8 < row["cycles"] <= allowed_loop(500, ALLOWANCE, 256, Shell.bounds).calls
    # The last call's result was never sent.
    assert row["file_lines"] == 3 * (len(row["tools_called"]) - 1)
