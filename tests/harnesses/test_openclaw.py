"""The real OpenClaw. It takes most of a minute to start, so these tests share one."""

import json
import os
import re
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import psutil
import pytest

from benchmark_assets.harnesses.openclaw import ADDED_BYTES
from benchmark_assets.harnesses.openclaw.harness import OpenClaw
from benchmark_assets.harnesses.openclaw.settings import Settings
from benchmark_assets.harnesses.protocol import HarnessConfig
from benchmark_assets.strategies.baselines.simple import MemorySearch
from benchmark_assets.strategies.protocol import Context
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.record import Record, Store
from harnesses.turns import ADD, ANSWER, Played, calling

pytestmark = pytest.mark.slow

GRANTED = ("memory_search", "memory_get", "read", "write")
SECRET = "sk-of-the-user"

# Notes where each of its Node processes and threads connects to.
WATCH = """
const { Socket } = require("node:net"), connect = Socket.prototype.connect;
Socket.prototype.connect = function (...given) {
  const to = given.flat()[0];
  const line = JSON.stringify(to.path ? null : [to.host ?? given[1], Number(to.port ?? to)]);
  require("node:fs").appendFileSync(__filename + ".log", line + "\\n");
  return connect.apply(this, given);
};
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("open claw")


@pytest.fixture(scope="module")
def claw(folder):
    try:
        OpenClaw.check()
    except CtxbenchError as error:
        pytest.skip(str(error))
    records = [Record(f"s{n}", "stop", f"Quay{n}", "2026-01-01") for n in range(450)]
    (folder / "store").write_text("".join(record.to_json() + "\n" for record in records))
    MemorySearch().prepare(Store(folder / "store", "", len(records)), folder)
    (folder / "watch.cjs").write_text(WATCH)
    own, watch = Settings.environment, {"NODE_OPTIONS": f'--require "{folder}/watch.cjs"'}
    users = {"OPENAI_API_KEY": SECRET, "OPENCLAW_STATE_DIR": str(folder / "users")}
    with (
        patch.object(Settings, "environment", lambda *given: own(*given) | watch),
        patch.dict(os.environ, users),
        closing(OpenClaw(HarnessConfig("small", 256, 0.0, folder, prepared=folder))) as claw,
    ):
        yield claw


@pytest.fixture
def play(claw, folder, request):
    def play(*replies, text="", history="", **more):
        context = Context(text, tools=(ADD,), granted=GRANTED)
        played = Played(folder / f"{request.node.name}{history}", replies, context, **more)
        played.reply = claw.run(played.turn)
        return played

    return play


def test_a_long_context_arrives_whole_and_the_account_is_kept(play, claw):
    text = "\n".join(f"id: r{n} | café $& ${{HOME}}" for n in range(4000))
    before = claw.clocks()
    played = play(calling("add_up", terms=[1, 2]), ANSWER, text=text)
    assert claw.clocks()[1] > before[1]
    first, second = played.requests
    system, user = (message["content"] for message in first.messages)
    assert f"/MEMORY.md\n{text}\n" in system and "Answer in JSON." in system
    assert "Data: (See MEMORY.md, above.)\nQuestion: How many?" in user
    assert {tool.name for tool in first.tools} == {"add_up", *GRANTED} and ADD in first.tools
    assert first.asked == {"model": "small", "temperature": 0, "max_tokens": 256}
    assert len(first.to_json()) - len(json.dumps(text, ensure_ascii=False)) < ADDED_BYTES
    assert second.messages[-1]["content"] == "add_up gave 3"
    assert played.reply == ANSWER
    account = played.turn.usage
    assert (account.model, account.fallback, account.refused_calls) == ("small", False, 0)
    assert (account.prompt_tokens, account.cached_tokens, account.completion_tokens) == (110, 30, 6)
    assert account.system_prompt_chars == pytest.approx(len(system), rel=0.02)


def test_a_history_is_seen_only_by_its_own_turns(play):
    play(ANSWER, history="a", text="first context", question="Who is Ada?")
    other = play(ANSWER, history="b").requests[0].to_json()
    again = play(ANSWER, history="a").requests[0].to_json()
    assert "Ada" not in other and "Ada" in again
    assert "first context" not in other + again


def test_the_store_is_searched(play):
    played = play(calling("memory_search", query="Quay431"), ANSWER)
    assert "Quay431" not in played.requests[0].to_json()
    [found, *_] = json.loads(played.requests[1].messages[-1]["content"])["results"]
    assert found["path"] == "memory/part-3.md" and "id: s431 | name: Quay431" in found["snippet"]


def test_its_file_tools_work_on_the_files_of_one_history(play):
    wrote = play(calling("write", path="note.txt", content="heron"), ANSWER, history="a")
    assert (wrote.turn.workspace / "note.txt").read_text() == "heron"
    for history, seen in [("b", False), ("a", True)]:
        read = play(calling("read", path="note.txt"), ANSWER, history=history)
        assert ("heron" in read.requests[1].messages[-1]["content"]) == seen


@pytest.mark.parametrize("reply", [replace(ANSWER, text=""), replace(ANSWER, text='{"an', cut_off=True)])
def test_a_poor_reply_gets_no_second_try(play, reply):
    played = play(reply, ANSWER)
    assert (played.reply, len(played.requests)) == (reply, 1)
    assert played.turn.usage.refused_calls == 0


def test_a_stop_ends_the_turn(play):
    with pytest.raises(Stopped, match="Too long"):
        play(Stopped("does_not_fit", "Too long."), ANSWER)
    with pytest.raises(Stopped, match="over 2 MB"):
        play(ANSWER, text="é" * 2**20 + "!")


def test_it_keeps_to_itself(play, claw, folder):
    play(ANSWER)
    places = filter(None, map(json.loads, (folder / "watch.cjs.log").read_text().splitlines()))
    assert set(map(tuple, places)) == {("127.0.0.1", claw.proxy.server_port)}
    processes = [each for each in psutil.Process().children(True) if str(folder) in each.cwd()]
    listening = {
        end.laddr.ip for each in processes for end in each.net_connections() if end.status == "LISTEN"
    }
    assert listening and listening <= {"127.0.0.1", "::1"}
    assert not any(SECRET in each.environ().values() for each in processes)
    assert not (folder / "users").exists()


def test_the_model_is_not_told_this_machines_name(play):
    sent = str(play(ANSWER).requests)
    assert re.findall(r"\bhost=(\S+)", sent) == ["local"]
