import os
import shutil
from pathlib import Path
from random import Random

import pytest

from benchmark_assets.kinds.code import capture
from benchmark_assets.kinds.code.checkout import checkout
from benchmark_assets.kinds.code.git import printed, unescaped
from benchmark_tasks.data.errors import CtxbenchError
from code_suite.repos import built, repository, run_git, store_of

COMMITS = [{"pkg/a.py": f"def one(): return {n}\n\n\ndef two(): ...\n", "b.txt": "b"} for n in range(4)]
ODD = ["café.py", "two words.py", 'say "hi".py', "tab\t.py", "line\n.py", "-rf.py", os.fsdecode(b"\xff.py")]


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "my repo", *COMMITS)


def state(folder):
    return {
        each: (each.lstat().st_mtime_ns, each.is_file() and each.read_bytes()) for each in folder.rglob("*")
    }


def test_the_users_checkout_is_unchanged_and_none_of_its_programs_run(repo, tmp_path):
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o700)
    for name in ("core.fsmonitor", "filter.x.clean", "filter.x.process", "diff.external", "core.pager"):
        run_git(repo, "config", name, str(program))
    run_git(repo, "config", "filter.x.required", "true")
    shutil.copy(program, repo / ".git" / "hooks" / "post-index-change")
    (repo / ".git" / "info" / "attributes").write_text("* filter=x\n")
    (repo / "b.txt").write_text("c")  # of the same size, so git has to read it
    (repo / "secret.env").write_text("untracked")
    before = state(repo)
    store, _, warnings = built(repo, tmp_path / "home")
    assert state(repo) == before and not (tmp_path / "ran").exists()
    assert "Uncommitted changes are left out: b.txt." in warnings
    checkout(store, copy := tmp_path / "copy")
    assert (copy / "b.txt").read_text() == "b" and not (copy / "secret.env").exists()
    assert "program" not in (copy / ".git" / "config").read_text()


def test_a_pinned_snapshot_outlives_the_checkout_with_its_history(repo, tmp_path):
    pins = run_git(repo, "rev-parse", "HEAD", "HEAD~2")
    store, tasks, _ = built(repo, tmp_path / "home", base="HEAD~2")
    run_git(repo, "gc", "-q")
    assert store_of(repo, tmp_path / "other", "HEAD~2").sha256 == store.sha256
    shutil.rmtree(repo)
    assert built(repo, tmp_path / "home", base="HEAD~2", snapshot=store.sha256)[:2] == (store, tasks)
    checkout(store, copy := tmp_path / "copy")
    assert run_git(copy, "rev-parse", "HEAD", "base") == pins
    assert run_git(copy, "log", "--format=%s").splitlines() == ["Commit 3", "Commit 2", "Commit 1"]
    assert run_git(copy, "status", "--porcelain") == run_git(copy, "fsck", "--no-progress") == ""


def test_odd_files_come_back_as_they_were(tmp_path):
    files = dict.fromkeys(ODD, "def a(): ...\ndef b(): ...\n") | {"logo.png": Random(0).randbytes(70_000)}
    files |= {"link.py": Path("../outside.py"), "broken.py": "def (", "crlf.txt": "a\r\n\u2028"}
    repo = repository(tmp_path / "repo", {"kept": ""}, files)
    (repo / "lib").mkdir()
    run_git(repo, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    run_git(repo, "commit", "-qm", "Add a submodule")
    store, tasks, warnings = built(repo, tmp_path / "home", base="HEAD~2")
    assert "empty folders: lib." in warnings and "could not be parsed: broken.py." in warnings
    changed = run_git(repo, "diff", "--name-only", "HEAD~2", "HEAD").replace(r'"caf\303\251.py"', "café.py")
    assert next(task.answer for task in tasks if task.id == "changes-1") == tuple(changed.splitlines())
    checkout(store, copy := tmp_path / "copy")
    assert (copy / "link.py").readlink() == files.pop("link.py")
    assert all((copy / name).read_bytes() == (repo / name).read_bytes() for name in files)


def test_a_base_on_another_branch_and_a_worktree(repo, tmp_path):
    run_git(repo, "worktree", "add", "-q", "-b", "side", str(side := tmp_path / "side"), "HEAD~2")
    run_git(side, "commit", "-q", "--allow-empty", "-m", "Aside")
    run_git(repo, "tag", "-a", "v1", "-m", "A release")
    store, _, warnings = built(side, tmp_path / "home", base="v1")
    assert "not an ancestor" in warnings
    checkout(store, copy := tmp_path / "copy")
    assert run_git(copy, "merge-base", "base", "HEAD") == run_git(repo, "rev-parse", "HEAD~2")


def test_what_is_no_whole_repository_is_refused_with_the_cure(repo, tmp_path, monkeypatch):
    run_git(repo, "config", "uploadpack.allowFilter", "true")
    for name, option in (("shallow", "--depth=2"), ("partial", "--filter=blob:none")):
        run_git(tmp_path, "clone", "-q", option, repo.as_uri(), name)
    (tmp_path / "plain").mkdir()
    before = state(tmp_path / "partial")
    for data, base, message in [
        (tmp_path / "lost", None, "does not exist"),
        (repo / "b.txt", None, "is not a folder"),
        (tmp_path / "plain", None, "is not a git repository"),
        (repo / "pkg", None, "inside the repository .*my repo"),
        (repository(tmp_path / "new"), None, "has no commit yet"),
        *(
            (repo, bad, "names no commit.*at most HEAD~3")
            for bad in ("HEAD~4", "--all", "HEAD:b.txt", "^HEAD")
        ),
        (repo, "HEAD~2..HEAD", "names no commit"),
        (tmp_path / "shallow", "HEAD~2", "shallow clone that reaches back to HEAD~1"),
        (tmp_path / "partial", "HEAD~2", "partial clone"),
    ]:
        with pytest.raises(CtxbenchError, match=message):
            store_of(data, tmp_path / "home", base)
    assert state(tmp_path / "partial") == before
    assert built(tmp_path / "shallow", tmp_path / "home")[1]
    monkeypatch.setattr(capture, "MOST_MEGABYTES", 0)
    with pytest.raises(CtxbenchError, match="the limit is 0 MB"):
        store_of(repo, tmp_path / "home")


def test_committed_answers_are_refused(tmp_path):
    files = {"a.py": "", "tasks.yaml": "- {id: a, type: text, question: Who?, answer: me}"}
    repo = repository(tmp_path / "repo", files)
    with pytest.raises(CtxbenchError, match="could read its answers"):
        built(repo, tmp_path / "home", tasks=repo / "tasks.yaml")
    repository(repo, {f".ctxbench/study/suites/code/labels/{'a' * 64}.jsonl": "{}"})
    with pytest.raises(CtxbenchError, match=r"home \.ctxbench/study/ is committed"):
        built(repo, tmp_path / "home")


def test_any_path_survives_gits_quotes():
    rng = Random(0)
    for _ in range(2000):
        path = bytes(rng.choices(b'a0 7/\\"\n\t\x01\x7f\xc3\xa9\xff', k=rng.randint(1, 8)))
        shown = printed(path)
        assert shown.isprintable()
        assert (unescaped(shown[1:-1]) if shown.startswith('"') else shown.encode()) == path
