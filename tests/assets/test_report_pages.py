"""The report in a real browser, and the guide, on scripted models whose right answers are known."""

import json
import re
import shutil
from urllib.parse import urlencode
from xml.etree import ElementTree

import duckdb
import pytest
from playwright.sync_api import expect

from assets.lab import measure, table
from benchmark_assets.home.experiment import choose
from benchmark_assets.report import transcripts
from benchmark_assets.report.write import write_report
from benchmark_assets.results.advice.advice import Criteria, advise
from benchmark_assets.results.advice.costs import Limits
from benchmark_assets.results.views import results_of
from benchmark_tasks.data.tokens import count_tokens
from browser import sideways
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


def picks(page):
    return page.locator(".picks:visible li")


def chosen(page):
    return page.evaluate("[...document.querySelectorAll('select')].map(each => each.value)")


def test_the_guide_has_a_pick_for_each_device(ran):
    [row] = re.findall(r"^\| pumps \(documents\) \| (.*) \|$", ran.report("report.md"), re.M)
    assert re.sub(r" \(0\.\d+–.*?\)", "", row).split(" | ") == [
        *("all, people's", "nothing was right"),
        "full with large: 0.80, n=10, provisional, ignores the budget",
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
    assert "](my%20chart.svg)" in page and "80 attempts" in page and "remote model's own" in page
    assert re.search(r"\| full \| does not fit \| 0\.\d0, [\d,]+tok", page)
    assert "change the ranking?" in page
    assert ElementTree.parse(ran.path / "my chart.svg").getroot().tag.endswith("svg")
    assert "must end in .svg" in ran.ctxbench("guide", *flags, "study.yaml", exits=2).stderr


@pytest.mark.slow
def test_the_report_opens_with_the_pick_and_fits_a_desktop_a_phone_and_paper(ran, page):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(ran.url)
    assert page.locator("h2").all_inner_texts() == [
        *("Recommendation", "Guide", "Trade-offs", "Cost by stage", "Causes of wrong answers"),
        *("Audits", "Coverage", "Provenance", "Attempts"),
    ]
    assert [each.locator(".mark").count() for each in page.locator("svg.plot").all()] == [6] * 4
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 700})
        expect(picks(page)).to_be_in_viewport(ratio=1)
        expect(picks(page)).to_contain_text(
            re.compile(r"Use full with large\s+provisional\s+80% right.* MB .* s on wide.* USD", re.S)
        )
        assert sideways(page) == 0
        guide = page.locator("#guide + .scroll")
        assert guide.evaluate("each => each.scrollWidth - each.clientWidth") == 0
    assert page.locator(".bars .note", has_text="does not fit").count() == 2
    page.set_viewport_size({"width": 965, "height": 700})  # Letter, on its side and less the margins
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.get_by_role("cell", name="Snapshot")).to_be_visible()
    assert sideways(page) == 0
    expect(page.locator("#attempts")).to_be_hidden()
    assert asked == [ran.url] and not complaints


@pytest.fixture(scope="module")
def heavy(ran, tmp_path_factory):
    """The same results, as if the small model had peaked at 700 MB and the large one at 1,500."""
    project = Project(tmp_path_factory.mktemp("heavy"))
    shutil.copytree(ran.path, project.path, dirs_exist_ok=True)
    for file in project.home().results.glob("grades/*/*.parquet"):
        sql = "select * replace (if(model = 'small', 700, 1500)::double as peak_rss_mb) from read_parquet(?)"
        duckdb.execute(f"copy ({sql}) to '{file}.new' (format parquet)", [str(file)])
        file.with_name(f"{file.name}.new").replace(file)
    project.experiment = choose(str(project.path / "study.yaml"), project.home().path)
    with results_of(project.home()) as connection:
        write_report(project.experiment, connection)
        within = Criteria(Limits(ram=1024))
        project.within_1gb = advise(project.experiment, connection, "pumps", within).choice.pick
    project.url = (project.home().report / "index.html").as_uri()
    return project


def test_a_preset_limits_memory_as_advise_does_and_is_given_no_time(heavy, page):
    page.goto(heavy.url)
    assert chosen(page) == ["2core-2gb"]  # the smallest that changes nothing
    expect(picks(page)).to_contain_text(re.compile(r"with large.*1,500 MB.* s on wide", re.S))
    page.get_by_label("Device").select_option("1core-1gb")
    assert heavy.within_1gb == "small__full__direct__wide"
    expect(picks(page)).to_contain_text(re.compile(r"full with small.*50% right.*700 MB.* s on wide", re.S))
    expect(page.locator(".basis:visible")).to_contain_text("Nothing was timed on 1core-1gb.")
    expect(page.locator(".why ul:visible")).to_contain_text("With any device, the pick is full with large")
    expect(page.locator(".why ul:visible")).to_contain_text("at 0.80, but misses the limit with 1,500 MB")
    page.get_by_label("Device").select_option("1core-512mb")
    expect(picks(page)).to_have_text("pumps: Nothing fits in 512 MB")
    expect(page.locator(".why ul:visible")).to_contain_text("takes 700 MB")


def test_the_chosen_device_is_kept_in_the_url(ran, page):
    page.goto(ran.url)
    page.get_by_label("Device").select_option("narrow")
    expect(picks(page)).to_have_text("pumps: No candidate was ever right")
    page.get_by_role("link", name="Audits", exact=True).click()
    assert page.url == f"{ran.url}?device=narrow#audits"
    page.get_by_label("Device").select_option("wide")
    page.reload()
    assert chosen(page) == ["wide"]
    expect(picks(page)).to_contain_text("Use full with large")
    expect(picks(page)).not_to_contain_text("on wide")
    page.go_back()
    expect(picks(page)).to_have_text("pumps: No candidate was ever right")
    page.goto(f"{ran.url}?{urlencode({'device': MARKUP})}")
    expect(page.locator("#gone")).to_contain_text(f"no device “{MARKUP}”, so it shows 1core-512mb")
    assert page.locator("img").count() == 0


def test_the_pick_needs_no_javascript(ran, page):
    plain = page.context.browser.new_page(java_script_enabled=False)
    plain.goto(ran.url)
    expect(picks(plain)).to_contain_text("Use full with large")
    expect(plain.locator("#device")).to_be_disabled()


def test_a_comparison_survives_reload_back_forward_and_sharing(ran, page):
    large, small, blind = (f"{each}__direct__wide" for each in ("large__full", "small__full", "small__none"))
    page.goto(ran.url.replace("index.html", "compare.html"))
    page.locator("#shown").select_option("first")
    page.locator("#second").select_option(blind)
    shared, rows = page.url, page.locator("#rows tr")
    page.reload()
    assert chosen(page) == ["pumps", large, blind, "first"]
    expect(rows).to_have_count(8)
    page.go_back()
    expect(rows).to_have_count(5)
    assert chosen(page) == ["pumps", large, small, "first"]
    page.go_back()
    expect(rows).to_have_count(7)
    page.go_forward()
    expect(rows).to_have_count(5)
    page.get_by_role("link", name="wrong").first.click()
    expect(page.locator(":target")).to_be_visible()
    page.go_back()
    expect(rows).to_have_count(5)
    other = page.context.browser.new_page()
    other.goto(shared)
    assert chosen(other) == ["pumps", large, blind, "first"]
    expect(other.locator("#gone")).to_be_hidden()


def test_a_link_to_a_cell_that_is_gone_says_so_and_compares_two_others(ran, page):
    large, small = "large__full__direct__wide", "small__full__direct__wide"
    url = ran.url.replace("index.html", "compare.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{url}?{urlencode({'first': MARKUP, 'second': large, 'show': 'x' * 5000})}")
    assert chosen(page) == ["pumps", small, large, "differ"]
    expect(page.locator("#gone")).to_contain_text(f"This report has no cell “{MARKUP}”")
    assert page.locator("img").count() == 0 and sideways(page) == 0
    page.locator("#shown").select_option("all")
    expect(page.locator("#gone")).to_be_hidden()
    page.goto(f"{url}?suite=%E0%A4%A&first={small}#%")
    assert chosen(page) == ["pumps", large, small, "differ"]
    expect(page.locator("#gone")).to_contain_text("no suite")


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
