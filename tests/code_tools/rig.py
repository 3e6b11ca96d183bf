"""A strategy opened on a small repository, and called as a model would call it."""

import json
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from benchmark_assets.kinds.code import configure
from benchmark_assets.strategies.acting import Workspace
from benchmark_partitions.study import Study
from benchmark_tasks.data.chat import ToolCall

FAKE = [sys.executable, "-S", str(Path(__file__).with_name("fake_server.py"))]

needs_sandbox = pytest.mark.skipif(
    not all(map(shutil.which, ("bwrap", "rg"))), reason="needs the packages bubblewrap and ripgrep"
)

SHOP = """import os.path as p, json
from .stock import count as tally, Item


class Shop:
    opens = 9

    @property
    def total(self) -> int:  # in cents
        def inner():
            return 1

        return inner()
"""
COMMITS = (
    {"shop.py": SHOP + "\n\ndef gone():\n    pass\n", "old.txt": "one\ntwo\nthree\n", "note.md": "a\n"},
    {"shop.py": SHOP.replace("= 9", "= 8") + "\n\ndef came():\n    pass\n", "note.md": None},
)


def code_of(folder, name, **settings):
    given = {"suites": {"repo": {"kind": "code", "data": "checkout"}}, **settings}
    study = Study.model_validate(given, context={"folder": folder})
    return configure.strategy(study, "repo", name, folder, folder / "home")


def opened(site, name, **settings):
    (indexes := site.folder / "home" / "indexes").mkdir(exist_ok=True)
    return code_of(site.folder, name, **settings).open(site.store, indexes)


@contextmanager
def attempt(strategy):
    with TemporaryDirectory() as folder, strategy.attending(workspace := Workspace(Path(folder))):
        yield lambda tool, **given: strategy.use(ToolCall("1", tool, json.dumps(given)), workspace)


def still_running(mark):
    """The processes with this word in their command, after a generous wait."""
    deadline = time.monotonic() + 20
    while True:
        found = [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())]
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.05)
