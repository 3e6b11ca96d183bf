"""A user's folder with a study in it, and the real command run from there."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from benchmark_assets.home import Home
from benchmark_assets.results.views import results_of, rows

CHECKOUT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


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
    return {**{name: value for name, value in os.environ.items() if not name.startswith(own)}, **more}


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

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [BIN / "ctxbench", *map(str, arguments)],
            cwd=self.path,
            env=environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def ctxbench(self, *arguments, exits=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate()
        assert process.returncode == exits, stdout + stderr
        assert "Traceback" not in stderr
        assert "Warning: " not in stderr.replace("\nWarning: ", "")  # Python's, as opposed to ours
        return subprocess.CompletedProcess(arguments, exits, stdout, stderr)

    def home(self, name="study"):
        return Home.at(self.path / ".ctxbench" / name)

    def rows(self, sql, home="study"):
        with results_of(self.home(home)) as connection:
            return rows(connection, sql)

    def column(self, sql, home="study"):
        return [next(iter(row.values())) for row in self.rows(sql, home)]

    def report(self, name="index.html", home="study"):
        return (self.home(home).report / name).read_text(encoding="utf-8")
