"""The first screen of a report on nine suites, some with the longest names that a study allows."""

import json
import re

import pytest
from playwright.sync_api import expect

from assets.lab import measure
from browser import sideways
from project import Project, served
from scripted import Say, ScriptedServer, Tokens

pytestmark = pytest.mark.slow

LONG = "m" * 40
SUITES = ("databench", "hotpotqa", "conversations", LONG, "nq", "spider", "weather", "wikisql", "wtq")
TASKS = [{"id": "blue", "type": "boolean", "question": f"Is the pump blue? {'x' * 150}", "answer": True}]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("phone") / "project")
    project.write(f"{LONG}/pump.txt", "The pump is blue.")
    project.write("tasks.yaml", json.dumps(TASKS))
    with ScriptedServer(lambda body: Say('{"answer": true}', Tokens(300, 5))) as server:
        project.study(
            suites={name: {"kind": "documents", "data": LONG, "tasks": "tasks.yaml"} for name in SUITES},
            models={LONG: served(server, price={"input": 1, "output": 1})},
            strategies=["full"],
            devices={LONG: {"ram": "1GB"}},
        )
        measure(project, report=True)
    return (project.home().report / "index.html").as_uri()


def test_every_pick_is_on_the_first_screen_with_its_confidence_and_cost(url, page):
    page.goto(url)
    expect(page.get_by_label("Device")).to_have_value(LONG)  # a measured device comes before a preset
    picks = page.locator(".picks:visible li")
    expect(picks).to_have_text([re.compile(r"Use full\s+provisional.* MB .* s .* USD", re.S)] * len(SUITES))
    for width in (360, 390):
        page.set_viewport_size({"width": width, "height": 640})
        for part in (page.get_by_label("Device"), picks.first, picks.last):
            expect(part).to_be_in_viewport(ratio=1, timeout=5000)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width in (360, 390):
        page.set_viewport_size({"width": width, "height": 640})
        for device in ("1core-1gb", "*", LONG):
            page.get_by_label("Device").select_option(device)
            assert sideways(page) == 0
