"""Each guard is tried with and without the sandbox, so that a test cannot pass by a broken command."""

import shutil
import socket
import uuid
from pathlib import Path

import pytest

from benchmark_assets.kinds.code.tools import terminal
from benchmark_resources.sandbox import bubblewrap as sandbox
from benchmark_resources.sandbox import program
from benchmark_resources.sandbox.bubblewrap import check_sandbox
from benchmark_tasks.data.errors import CtxbenchError
from code_tools.rig import attempt, code_of, needs_sandbox, opened, still_running

pytestmark = needs_sandbox
both_ways = pytest.mark.parametrize("bare", [False, True], ids=["sandboxed", "bare"])


def run(site, *commands, bare=False):
    with attempt(opened(site, "shell", run_without_sandbox=bare)) as use:
        return [use("shell", command=command) for command in commands]


@both_ways
def test_a_command_cannot_write_the_repository(site, bare):
    writes = ["echo x >> shop.py", "touch new", "rm old.txt", "git tag mine", "chmod 777 shop.py"]
    *results, status = run(site, *writes, "git status --short", bare=bare)
    assert ["Read-only file system" in result for result in results] == [not bare] * len(writes)
    assert (status == "[No output.]") != bare
    assert run(site, "git status --short; git tag", bare=bare) == ["base"]


@both_ways
def test_a_command_cannot_read_a_key_or_the_answers(site, bare):
    paths = [site.key, "to_key", site.answers, "to_home/answers.yaml"]
    assert ["planted-" in each for each in run(site, *(f"cat {path}" for path in paths), bare=bare)] == [
        bare
    ] * 4


@both_ways
def test_a_command_cannot_reach_a_loopback_server(site, bare):
    with socket.create_server(("127.0.0.1", 0)) as server:
        [result] = run(site, f"echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}", bare=bare)
        server.setblocking(False)
        if bare:
            server.accept()[0].close()
        else:
            assert "Connection refused" in result
            with pytest.raises(BlockingIOError):
                server.accept()


@both_ways
def test_a_command_gets_no_variable_of_the_users(site, bare, monkeypatch):
    monkeypatch.setenv("PLANTED_KEY", "planted-key-1234")
    [result] = run(site, "env" if bare else "env; cat /proc/[0-9]*/environ", bare=bare)
    assert "HOME=/tmp" in result and "planted" not in result


def test_private_folders_are_blanked_even_among_the_systems(site, tmp_path, monkeypatch):
    (tmp_path / "me").mkdir()
    (tmp_path / "me" / "key").write_text("planted-key")
    (tmp_path / "public").write_text("a program")
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    monkeypatch.setattr(sandbox, "_SYSTEM", (*sandbox._SYSTEM, tmp_path, site.folder))
    [result] = run(site, f"cat {tmp_path}/public {tmp_path}/me/key {site.key} {site.answers}")
    assert result.count("No such file") == 3 and result.startswith("a program")


@both_ways
def test_scratch_lasts_for_one_attempt_and_no_result_names_a_real_folder(site, bare):
    where = "pwd; echo $HOME; cd /repo && ls old.txt"
    assert run(site, "echo kept > ~/a", "cat ~/a", where, bare=bare)[1:] == ["kept", "/repo\n/tmp\nold.txt"]
    assert "No such file" in run(site, "cat ~/a", bare=bare)[0]


@both_ways
def test_a_slow_command_is_stopped_and_nothing_is_left_running(site, bare, monkeypatch):
    mark = f"600.{uuid.uuid4().int}"
    assert run(site, f"sleep {mark} & echo left", bare=bare) == ["left"]
    monkeypatch.setattr(terminal, "MOST_SECONDS", 0.3)
    for command in (f"sleep {mark} & sleep {mark}", f"exec >&- 2>&-; sleep {mark}"):
        assert run(site, command, bare=bare) == ["[Stopped at the limit of 0.3 seconds.]"]
    assert not still_running(mark)


@pytest.mark.parametrize(
    ("limit", "value", "command", "said"),
    [
        ("MOST_PROCESSES", 10, "for n in $(seq 20); do sleep 60 & done; wait", "limit of 10 processes"),
        ("MOST_SCRATCH", 2**20, "yes > /tmp/big", "/tmp was emptied"),
        ("MOST_SCRATCH_FILES", 5, "cd /tmp; touch $(seq 9)", "/tmp was emptied"),
        ("MOST_MEMORY", 2**25, "head -c 99M /dev/zero | tail -n 1", "memory"),
        (
            "MOST_MEMORY",
            2**25,
            "for n in 1 2 3 4; do (head -c 9M /dev/zero; sleep 60) | tail & done; wait",
            "memory",
        ),
    ],
)
def test_a_greedy_command_is_stopped_and_the_next_one_works(site, monkeypatch, limit, value, command, said):
    monkeypatch.setattr(program, limit, value)
    stopped, after = run(site, command, "ls /tmp; echo fine")
    assert said in stopped
    assert after == "fine"


def test_a_missing_or_broken_sandbox_is_refused_unless_the_study_says_so(site, tmp_path, monkeypatch):
    for name in ("bash", "rg"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    check = check_sandbox.__wrapped__
    with pytest.raises(CtxbenchError, match=r"`bwrap` is not on your PATH.*run_without_sandbox: true"):
        check(True)
    Path(tmp_path, "bwrap").write_text("#!/bin/sh\necho No permissions to create a namespace; exit 1\n")
    Path(tmp_path, "bwrap").chmod(0o755)
    with pytest.raises(CtxbenchError, match=r"does not work here \(No permissions.*run_without_sandbox"):
        check(True)
    check(False)
    assert (
        code_of(site.folder, "shell").sha256 != code_of(site.folder, "shell", run_without_sandbox=True).sha256
    )
