"""The report in a real browser, and the guide, on scripted models whose right answers are known."""

import json
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from assets.lab import measure, table
from benchmark_assets.home.experiment import choose
from benchmark_assets.report import transcripts
from benchmark_tasks.data.tokens import count_tokens
from project import Project, prompt_of, served
from scripted import Say, ScriptedServer, Tokens

MARKUP = "</script><img src=x onerror=alert(1)>"
TASKS = [
    {
        "id": f"t{n}",
        "type": "boolean",
        "question": f"Is it {n}? {MARKUP}",
        "answer": True,
        "behaviour": "early" if n < 6 else "late",
    }
    for n in range(10)
]
RIGHT = {"small": {6, 7, 8, 9, 0}, "large": {0, 1, 2, 3, 4, 5, 6, 7}}


def script(body):
    """Right only with the whole manual, which the narrow device has no room for."""
    prompt = prompt_of(body)
    right = "gasket" in prompt and int(re.search(r"Is it (\d+)", prompt)[1]) in RIGHT[body["model"]]
    return Say(json.dumps({"answer": right}), Tokens(count_tokens(prompt) + 30, 5))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pages") / "my project")
    project.write("manuals/pump.txt", " ".join(f"Check gasket {n} weekly." for n in range(150)))
    project.write("tasks.yaml", json.dumps(TASKS))
    with ScriptedServer(script) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(transcripts, "PAGE_ATTEMPTS", 25)
        project.study(
            suites={"pumps": {"kind": "documents", "data": "manuals", "tasks": "tasks.yaml"}},
            models={
                name: served(server, litellm=f"openai/{name}", price={"input": price, "output": price})
                for name, price in {"small": 1, "large": 10}.items()
            },
            strategies=["none", "full"],
            devices={"narrow": {"context_window": 600}, "wide": {"context_window": 4096}},
        )
        project.summary = measure(project, report=True)
    project.url = (project.home().report / "index.html").as_uri()
    return project


def sideways(page):
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_the_guide_has_a_pick_for_each_task_and_device(ran):
    rows = re.findall(r"^\| pumps \(documents\) \| (.*) \|$", ran.report("report.md"), re.M)
    assert [re.sub(r" \(0\.\d+–.*?\)", "", row).split(" | ") for row in rows] == [
        ["all (10)", "nothing was right", "full with large: 0.80, provisional, ignores the budget"],
        ["early (6)", "nothing was right", "full with large: 1.00, provisional, ignores the budget"],
        ["late (4)", "nothing was right", "full with small: 1.00, provisional, ignores the budget"],
    ]


def test_causes_add_up_to_the_attempts_that_were_not_right(ran):
    found = {
        (row["Model"], row["Strategy"], row["Device"]): (
            row["Not right"],
            row["Fault unknown"],
            row["Did not fit"],
        )
        for row in table(ran.summary, "Attempts that were not right")
    }
    assert found["large", "full", "wide"] == ("2", "2", "0")
    assert found["large", "full", "narrow"] == ("10", "0", "10")


def test_the_guide_is_printed_as_a_page_with_its_chart(ran):
    choose(str(ran.path / "study.yaml"), ran.home().path).remember()
    flags = ("--home", ran.home().path, "--chart")
    page = ran.ctxbench("guide", *flags, "my chart.svg").stdout
    assert "](my%20chart.svg)" in page and "80 of 80 attempts" in page
    assert "Small models" not in page  # the size of one on a server is not known
    assert re.search(r"\| full \| [\d,]+ \| does not fit \| 0\.\d0 \(", page)
    assert ElementTree.parse(ran.path / "my chart.svg").getroot().tag.endswith("svg")
    assert "must end in .svg" in ran.ctxbench("guide", *flags, "study.yaml", exits=2).stderr


def test_the_report_opens_with_the_pick_and_fits_a_desktop_a_phone_and_paper(ran, page):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(ran.url)
    assert page.locator("h2").all_inner_texts() == [
        *("Recommendation", "Guide", "Trade-offs", "Cost by stage", "Causes of wrong answers"),
        *("Audits", "Coverage", "Provenance", "Attempts"),
    ]
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True] * 5
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 700})
        expect(
            page.get_by_role("heading", name="Use full with large on wide provisional")
        ).to_be_in_viewport()
        assert sideways(page) == 0
        guide = page.locator("#guide + .scroll")
        assert guide.evaluate("each => each.scrollWidth - each.clientWidth") == 0
    assert page.locator(".bars .note", has_text="does not fit").count() == 2
    page.set_viewport_size({"width": 965, "height": 700})  # Letter, on its side and less the margins
    page.emulate_media(media="print")
    assert sideways(page) == 0
    expect(page.locator("#attempts")).to_be_hidden()
    assert [url for url in asked if not url.startswith("data:")] == [ran.url] and not complaints


def test_two_cells_are_compared_task_by_task_and_lead_to_the_prompt(ran, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(ran.url)
    page.get_by_role("link", name="Compare two cells, task by task").click()
    expect(page.locator("#first")).to_have_value("large__full__direct__wide")
    expect(page.locator("#counts")).to_contain_text(
        "Both right: 3. Only the first: 5. Only the second: 2. Neither: 0. Not scored in both: 0."
    )
    expect(page.locator("#rows tr")).to_have_count(7)
    assert page.locator("img").count() == 0 and sideways(page) == 0

    page.locator("#shown").select_option("second")
    expect(page.locator("#rows td:first-child")).to_contain_text([f"Is it 8? {MARKUP}", "Is it 9?"])
    page.locator("#second").select_option("large__full__direct__narrow")
    expect(page.get_by_text("There is no such task.")).to_be_visible()
    page.locator("#shown").select_option("neither")
    page.get_by_role("link", name="wrong").last.click()
    expect(page.locator(":target")).to_be_visible()
    expect(page.locator(":target")).to_contain_text("Task t9")
    assert "attempts-" in page.url
