"""A user's folder with a study in it, and the real command run from there."""

import json
import multiprocessing
import os
import re
import sys
import time
from collections import namedtuple
from functools import cache
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

import psutil
import yaml

from benchmark_assets.home.folder import Home
from benchmark_assets.results.views import results_of, rows

CHECKOUT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent

Output = namedtuple("Output", "stdout stderr")


def prompt_of(body):
    return body["messages"][-1]["content"]


def first_record(body):
    """A scripted model that names the first record that it is shown."""
    return json.dumps({"answer": re.findall(r"^id: (\S+)", prompt_of(body), re.M)[:1]})


def served(server, **settings):
    return {"litellm": "openai/scripted", "base_url": f"{server.url}/v1", "price": "free", **settings}


def environment(**more):
    """Free of the settings of whoever runs the tests."""
    own = ("CTXBENCH_", "DAGSTER_", "LANGFUSE_", "OPENAI_")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)} | more


def _command(*arguments):
    import preloaded

    preloaded.command(*arguments)


@cache
def _forks():
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["preloaded", "project"])
    # Before Python 3.13 the server ignores sys.path.
    with patch.dict(os.environ, environment(PYTHONPATH=str(CHECKOUT / "tests")), clear=True):
        forkserver.ensure_running()
    return forks


class Project:
    def __init__(self, path):
        self.path = path
        path.mkdir(exist_ok=True)

    def study(self, suite=None, **settings):
        """Six tasks on 250 records, unless the settings say otherwise."""
        suite = {"scales": [250], "tasks_per_behaviour": 1} if suite is None else suite
        study = {
            "suites": {"records": {"kind": "records", "data": "sample:harborview", **suite}},
            "strategies": ["oracle"],
            "harnesses": ["direct"],
            **settings,
        }
        self.write("study.yaml", yaml.safe_dump(study))

    def write(self, name, text):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def start(self, *arguments, **variables):
        self._output = [self.path.parent / name for name in ("stdout", "stderr")]
        given = (list(map(str, arguments)), self.path, variables, *self._output)
        process = _forks().Process(target=_command, args=given, daemon=True)
        process.start()
        return process

    def finish(self, process, exits=0):
        process.join(280)
        process.kill()
        stdout, stderr = (path.read_text(encoding="utf-8") for path in self._output)
        assert process.exitcode == exits, stdout + stderr
        assert "Traceback" not in stderr, stderr
        assert not re.search(r"\wWarning: ", stderr), stderr  # Python's, as opposed to ours
        return Output(stdout, stderr)

    def ctxbench(self, *arguments, exits=0, **variables):
        return self.finish(self.start(*arguments, **variables), exits)

    def left_running(self):
        """The processes that still work in this folder after a generous wait."""
        deadline = time.monotonic() + 20
        while True:
            found = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(self.path)]
            if not found or time.monotonic() > deadline:
                return found
            time.sleep(0.02)

    def home(self, name="study"):
        return Home.at(self.path / ".ctxbench" / name)

    def rows(self, sql, home="study"):
        with results_of(self.home(home)) as connection:
            return rows(connection, sql)

    def column(self, sql, home="study"):
        return [next(iter(row.values())) for row in self.rows(sql, home)]

    def report(self, name="index.html", home="study"):
        return (self.home(home).report / name).read_text(encoding="utf-8")
