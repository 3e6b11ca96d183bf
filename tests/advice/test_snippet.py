"""The Python that the advice prints, run as a user's own program."""

import json
import subprocess
import sys

import pytest

from project import environment, served
from scripted import ScriptedServer


@pytest.mark.slow
def test_lines_that_call_a_model_reach_that_model_and_nothing_else(project):
    project.write("parts.csv", "Name,Stock\nBolt,4\nGear,6\nNut,10\n")
    project.write("questions.csv", "Question,Answer\nHow many parts are there?,3\n")
    with ScriptedServer(lambda body: "SELECT count(*) FROM parts") as server:
        suite = {"data": "parts.csv", "tasks": "questions.csv"}
        models = {"scripted": served(server)}
        project.study(suite, models=models, roles={"selector": "scripted"}, strategies=["sql"])
        project.ctxbench("run")
        [advice] = json.loads(project.ctxbench("advise", "--json").stdout)
        assert server.url in advice["python"]
        server.visits.clear()
        own = {name: value for name, value in environment().items() if not name.startswith("LITELLM_")}
        own |= {"XDG_CACHE_HOME": str(project.path), "LITELLM_MODEL_COST_MAP_URL": f"{server.url}/prices"}
        done = subprocess.run(
            [sys.executable, "-c", advice["python"]], env=own, capture_output=True, text=True, check=False
        )
    assert done.stdout == "['3']\n", done.stderr
    assert [visit.path for visit in server.visits] == ["/v1/chat/completions"]
