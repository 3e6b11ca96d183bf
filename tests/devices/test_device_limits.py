"""Strategies that take too much, on devices that allow little."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from assets.lab import measure, table
from benchmark_partitions.devices import Device
from benchmark_resources.devices import cgroup, cores
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.devices.named import named_server
from benchmark_tasks.data.errors import CtxbenchError
from project import served
from scripted import Say

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Affinity and cgroups are Linux's.")

HUNGRY = """
import mmap, os, subprocess, sys, time
from benchmark_assets.api import Context, Strategy

class Hungry(Strategy):
    def select(self, query):
        if "itself" in query.question:
            self.held = b"x" * 2**27
        if "child" in query.question:
            subprocess.run([sys.executable, "-S", "-c", "import time; held = b'x' * 2**27; time.sleep(1)"])
        if "mapped" in query.question:
            with open(os.path.join(os.path.dirname(__file__), "sparse"), "rb") as file:
                self.held = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
            self.held[::4096]
        child = subprocess.check_output(["nproc"], text=True).strip()
        return Context(f"cores {len(os.sched_getaffinity(0))} and {child}")

class Leaky(Strategy):
    held = []

    def select(self, query):
        self.held.append(b"x" * 2**26)
        return Context(f"process {os.getpid()}")

class Builder(Strategy):
    def prepare(self, store, folder):
        (folder / "index").write_bytes((b"x" * 2**27)[:1000])

    def select(self, query):
        return Context("built")
"""
QUESTIONS = ("first", "itself", "between", "child", "mapped", "last")


def hungry(project, model, strategies, questions=QUESTIONS, **settings):
    project.write("hungry.py", HUNGRY)
    with (project.path / "sparse").open("wb") as file:
        file.truncate(2**27)
    lines = (f"{word},boolean,Is it {word}?,yes\n" for word in questions)
    project.write("tasks.csv", "id,type,question,answer\n" + "".join(lines))
    project.study(
        {"tasks": "tasks.csv"},
        plugins={"hungry": "hungry.py:Hungry", "builder": "hungry.py:Builder"},
        strategies=strategies,
        **{"models": {"m": served(model, concurrency=2)}, **settings},
    )


def may_make_a_cgroup():
    with closing(Limiter(Device(ram="100MB"))) as limiter:
        return "cgroup" in limiter.how["ram"]


@pytest.mark.parametrize("way", ["the best", "watchdog"])
def test_only_the_attempts_that_go_over_do_not_fit(project, model, monkeypatch, way):
    if way == "watchdog":
        monkeypatch.setattr(cgroup, "own_cgroup", lambda: None)
    way = "cgroup and watchdog" if may_make_a_cgroup() else "watchdog"
    hungry(project, model, ["hungry"], devices={"small": {"cores": 1, "ram": "100MB"}})
    summary = measure(project)
    rows = {row["task_id"]: row for row in project.rows("from attempts")}
    for name in ("itself", "child", "mapped"):
        assert (rows[name]["status"], rows[name]["exceeded"]) == ("does_not_fit", "ram")
        assert "the device's `ram` is 100 MB" in rows[name]["reason"]
    for name in ("first", "between", "last"):
        assert rows[name]["status"] == "answered" and 10 < rows[name]["peak_rss_mb"] < 100
    assert {row["enforcement"] for row in rows.values()} == {f"cores: affinity; ram: {way}"}
    assert all(row["valid"] and f"{os.cpu_count()} core" in row["hardware"] for row in rows.values())
    assert all("cores 1 and 1" in body["messages"][-1]["content"] for body in model.requests)
    assert table(summary, "What fits where")[0]["small"].startswith("3 of 6, ")
    assert any("only the local side is limited and measured" in line for line in summary.suites[0].cautions)
    assert not project.left_running()


def test_preparing_is_limited_on_each_device_and_other_cells_go_on(project, model):
    devices = {
        "a-roomy": {"ram": "400MB"},
        "b-small": {"ram": "100MB"},
        "c-huge": {"cores": 4096, "ram": "999TB"},
    }
    hungry(project, model, ["builder"], ("one", "two"), devices=devices)
    summary = measure(project, report=True)
    roomy, small, huge = project.rows("from attempts where task_id = 'two' order by device")
    assert (small["status"], small["reason"][:30]) == ("does_not_fit", "While preparing: Out of memory")
    assert (roomy["status"], roomy["index_bytes"], huge["status"]) == ("answered", 1000, "answered")
    assert roomy["prepare_peak_rss_mb"] > 128 > roomy["peak_rss_mb"]
    assert huge["enforcement"].count("not enforced, as this machine") == 2
    [fits] = table(summary, "What fits where")
    assert (fits["a-roomy"][:4], fits["b-small"]) == ("yes,", "no: ram")
    assert [row["Device"] for row in table(summary, "Preparation")] == ["a-roomy", "c-huge"]
    for page in (project.report(), project.report("report.md")):
        assert "is not enforced, as this machine gives only" in page
    assert 'aria-label="Accuracy against latency' in project.report()
    assert not summary.suites[0].alarms


def test_small_stores_share_a_process_but_never_its_leftovers(project, model):
    project.write("hungry.py", HUNGRY)
    for at in range(4):
        project.write(f"t{at}.csv", f"Boat,Berth\nTern,{at}\nSkua,9\n")
    asked = ({"data": f"t{at}.csv", "question": "Where is Tern?", "answers": [str(at)]} for at in range(4))
    project.write("questions.jsonl", "".join(json.dumps(each) + "\n" for each in asked))
    settings = {"plugins": {"leaky": "hungry.py:Leaky"}, "strategies": ["leaky"], "harnesses": ["direct"]}
    devices = {"small": {"ram": "215MB"}}  # room for two questions' leaks
    project.study({"data": "questions.jsonl"}, models={"m": served(model)}, devices=devices, **settings)
    measure(project)
    assert project.column("select status from attempts") == ["answered"] * 4
    processes = {re.search(r"process \d+", body["messages"][-1]["content"])[0] for body in model.requests}
    assert 1 < len(processes) < 4


def test_a_cell_that_is_stopped_after_a_reply_raises_no_alarm_and_ends_its_scenario(project, model):
    agent = "import json, os, sys, time, urllib.request as web\n"
    agent += "task, key = json.load(sys.stdin), {'Authorization': 'Bearer ' + os.environ['OPENAI_API_KEY']}\n"
    agent += "body = json.dumps({name: task[name] for name in ('model', 'messages', 'tools')}).encode()\n"
    agent += "web.urlopen(web.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body, key))\n"
    project.write("agent.py", agent + "held = b'x' * 2**28\ntime.sleep(5)")
    project.study(
        suites={"layers": {"kind": "layers", "limit": 3}},
        models={"m": served(model)},
        strategies=["runtime-history"],
        commands={"mine": [sys.executable, "agent.py"]},
        harnesses=["mine"],
        devices={"small": {"ram": "200MB"}},
    )
    model.script = lambda body: "Done."
    summary = measure(project)
    rows = project.rows("from attempts")
    assert {row["status"] for row in rows} == {"does_not_fit"} and all(row["valid"] for row in rows)
    assert model.calls == len({row["scenario"] for row in rows}) < len(rows)
    assert not summary.suites[0].alarms


def test_where_there_is_no_affinity_the_row_says_so(monkeypatch):
    monkeypatch.delattr(os, "sched_setaffinity")
    with closing(Limiter(Device(cores=1))) as limiter:
        assert limiter.how["cores"].startswith("not enforced") and limiter.threads == 1
    assert not cores.can_pin()


HOLDER = """
import sys
from benchmark_resources.devices.cgroup import Cgroup
try:
    print((held := Cgroup(2**27)).path, flush=True)
except OSError:
    print(flush=True)
sys.stdin.read()
"""


def test_a_cgroup_is_beneath_our_own_and_goes_even_if_ctxbench_is_killed():
    own, limit = cgroup.own_cgroup(), cgroup.own_limit()
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=-1, stdout=-1, text=True) as holder:
        made = holder.stdout.readline().strip()
        assert bool(made) == may_make_a_cgroup()
        assert not made or (Path(made).is_dir() and Path(made).parent == own)
        holder.kill()
    deadline = time.monotonic() + 10
    while made and Path(made).exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not (made and Path(made).exists())
    assert (cgroup.own_cgroup(), cgroup.own_limit()) == (own, limit)


SERVER = """
import sys
held = b"x" * 2**27
print(flush=True)
for _ in sys.stdin:
    print(sum(range(10**7)), flush=True)
"""


def test_a_named_server_is_measured_and_never_limited(project, model):
    with subprocess.Popen([sys.executable, "-S", "-c", SERVER], stdin=-1, stdout=-1, text=True) as server:
        server.stdout.readline()

        def worked(body):
            print(file=server.stdin, flush=True)
            server.stdout.readline()
            return Say('{"answer": true}')

        model.script, process = worked, psutil.Process(server.pid)
        before = process.cpu_affinity(), sum(process.cpu_times()[:2])
        models = {"m": served(model, process=server.pid), "absent": served(model, process="no-such-server")}
        hungry(project, model, ["none"], ["one"], models=models, devices={"d": {"cores": 1, "ram": "100MB"}})
        summary = measure(project)
        assert server.poll() is None and process.cpu_affinity() == before[0]
        used = sum(process.cpu_times()[:2]) - before[1]
    absent, row = project.rows("from attempts order by model")
    assert (row["status"], row["model_server"]) == ("answered", "named")
    assert row["peak_rss_mb"] > 128 and row["cpu_seconds"] >= used - 0.02 > 0
    assert absent["resumable"] and "No process `no-such-server`" in absent["reason"]
    assert {each["d"][:8] for each in table(summary, "What fits where")} == {"over ram", "unknown"}


def test_of_servers_with_one_name_it_is_the_one_at_the_address(tmp_path):
    name = f"srv{os.getpid()}"
    (tmp_path / name).symlink_to(os.path.realpath(sys.executable))
    code = "import socket; s = socket.create_server(('127.0.0.1', 0)); print(s.getsockname()[1], flush=True)"
    command = [tmp_path / name, "-S", "-c", f"import sys; {code}; sys.stdin.read()"]
    with (
        subprocess.Popen(command, stdin=-1, stdout=-1) as one,
        subprocess.Popen(command, stdin=-1, stdout=-1) as other,
    ):
        _, port = (int(each.stdout.readline()) for each in (one, other))
        assert named_server(name.upper(), f"http://127.0.0.1:{port}/v1").pid == other.pid
        with pytest.raises(CtxbenchError, match="Several processes"):
            named_server(name, None)
