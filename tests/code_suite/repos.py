"""Small git repositories, made as a user would make them, and the suites built on them."""

import os
import subprocess
from pathlib import Path

import pytest

from benchmark_assets.kinds.code import typescript
from benchmark_assets.kinds.code.suite import CodeSuite
from benchmark_tasks.data.record import Store
from benchmark_tasks.suites.folder import SuiteFolder

needs_typescript = pytest.mark.skipif(
    bool(typescript.lacking()), reason="needs `ctxbench install typescript`"
)


def run_git(folder, *arguments):
    settings = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", "-C", folder, *who, *arguments], env=settings, text=True).strip()


def repository(folder, *commits):
    """Each commit maps paths to text or bytes. None deletes a file, and a Path makes a link to it."""
    folder.mkdir(parents=True, exist_ok=True)
    run_git(folder, "init", "-q", "-b", "main")
    for number, files in enumerate(commits):
        for name, held in files.items():
            (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
            if held is None:
                file.unlink()
            elif isinstance(held, Path):
                file.symlink_to(held)
            else:
                file.write_bytes(held.encode() if isinstance(held, str) else held)
        run_git(folder, "add", "-A")
        run_git(folder, "commit", "-q", "--allow-empty", "-m", f"Commit {number}")
    return folder


def built(data, home, seed=0, **settings):
    """The suite's store, tasks and warnings."""
    suite, folder = CodeSuite(kind="code", data=data, **settings), SuiteFolder(home)
    if folder.needs_capture(suite):
        folder.capture(suite)
        folder.promote(suite)
    manifest = folder.build(suite, seed)
    store, tasks = folder.store(manifest.stores[0]), folder.tasks(manifest)
    assert suite.verify(store, tasks) == []
    return store, tasks, " ".join(manifest.warnings)


def store_of(data, home, base="HEAD~1"):
    """With no tasks, so any repository will do."""
    suite, folder = CodeSuite(kind="code", data=data, base=base), SuiteFolder(home)
    candidate = folder.capture(suite)
    return Store(home / "data" / f"{candidate.sha256}.jsonl", candidate.sha256, candidate.size)
