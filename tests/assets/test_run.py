import csv
import io
import json

import pytest

from benchmark_assets.pipeline.instance import open_instance
from project import Project, first_record, served
from scripted import Say, ScriptedServer
from tasks.feeds import shared


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ran") / "project")
    with ScriptedServer(first_record) as server:
        project.study(
            {"scales": [250, 500], "answer_scales": [250], "tasks_per_behaviour": 1},
            models={"m": served(server)},
            strategies=["full", "oracle"],
            harnesses=["direct", "langgraph"],
            devices={"small": {"context_window": 2048}},
        )
        project.output = project.ctxbench("run")
        project.server = server
        yield project


def test_every_task_is_measured_at_every_scale_and_answered_in_every_cell(ran):
    assert "24 of 24 retrieval measurements and 24 of 24 attempts." in ran.output.stdout
    assert ran.column("select distinct scale from attempts") == [250]
    assert ran.column("select distinct recall from retrieval where recall is not null") == [1]


def test_a_prompt_that_does_not_fit_is_never_sent(ran):
    assert ran.column("select distinct status from attempts where strategy = 'full'") == ["does_not_fit"]
    assert len(ran.server.requests) == 12


def test_both_harnesses_send_the_same_requests(ran):
    assert ran.server.requests[:6] == ran.server.requests[6:]


def test_the_graph_times_each_node(ran):
    steps = ran.column("select step_seconds from attempts where harness = 'langgraph' and reply is not null")
    assert {tuple(json.loads(each)) for each in steps} == {("choose", "load", "answer", "log")}


def test_grades_follow_the_replies(ran):
    rows = ran.rows("from attempts where strategy = 'oracle'")
    assert {row["correct"] for row in rows} == {True, False}
    for row in rows:
        assert row["correct"] == (json.loads(row["reply"])["answer"] == row["expected"])
        assert row["fault"] == (None if row["correct"] else "model")


def test_rows_and_materializations_name_what_they_came_from(ran):
    manifest = ran.home().suite("records").manifest()
    snapshot, store = manifest.snapshot.sha256, manifest.stores[0].sha256
    for view in ("attempts", "retrieval"):
        found = ran.rows(f"select distinct snapshot_sha256, store_sha256 from {view} where scale = 250")
        assert found == [{"snapshot_sha256": snapshot, "store_sha256": store}]
    with open_instance(ran.home()) as instance:
        events = instance.get_latest_materialization_events(instance.get_asset_keys())
    shown = {
        key.path[-1]: {
            entry.value
            for entry in event.asset_materialization.metadata.values()
            if isinstance(entry.value, str)
        }
        for key, event in events.items()
    }
    assert {snapshot, manifest.snapshot.source, manifest.snapshot.captured_at} <= shown["snapshot"]
    for stage in ("store", "retrieval", "answers", "grades", "report"):
        assert {snapshot, store} <= shown[stage]


def test_a_second_run_calls_no_model_and_changes_no_row(ran):
    before = ran.rows("from attempts order by attempt_id")
    ran.ctxbench("run", "--only", "strategy=oracle")
    assert len(ran.server.requests) == 12
    assert ran.rows("from attempts order by attempt_id") == before


def test_query_uses_the_last_home_and_prints_only_data(ran):
    output = ran.ctxbench("query", "--csv", "select count(*) as n, null as gap, '=1+1' as text from attempts")
    assert list(csv.reader(io.StringIO(output.stdout))) == [["n", "gap", "text"], ["24", "", "'=1+1"]]
    assert ".ctxbench/study" in output.stderr


def test_query_shows_markup_and_escapes_as_text(ran):
    output = ran.ctxbench("query", "select '[red]a' || chr(27) || '[2J' as text")
    assert r"[red]a\x1b[2J" in output.stdout


def test_bad_sql_names_the_views(ran):
    assert "The views are attempts" in ran.ctxbench("query", "from nowhere", exits=2).stderr


def test_a_part_of_a_study_runs_alone_and_the_rest_follows(project, model):
    project.study(models={"m": served(model)}, strategies=["none", "oracle"])
    project.ctxbench("run", "--limit", 2, "--only", "Strategy = Oracle")
    assert project.column("select strategy from attempts") == ["oracle", "oracle"]
    assert "2 of 12 attempts" in project.report()
    assert "not finished" in project.report()
    project.ctxbench("run")
    assert model.calls == 12
    assert "not finished" not in project.report()


def test_text_from_a_model_stays_text_in_the_report(project):
    reply = '=HYPERLINK("x") </pre><script>alert(1)</script>'
    error = Say("<img src=x> | [link](x)", status=400)
    with ScriptedServer(lambda body: error if server.calls == 2 else reply) as server:
        project.study(models={"m": served(server)})
        project.ctxbench("run", "--limit", 2, exits=1)
    page = project.report()
    assert "&lt;script&gt;alert(1)" in page and page.count("<script") == 1 and "<img src=x" not in page
    assert r"\<img src=x\> \| \[link\](x)" in project.report("report.md")
    assert f"'{reply}" in [
        row["reply"] for row in csv.DictReader(io.StringIO(project.report("attempts.csv")))
    ]


def test_the_rutgers_feed_gives_its_55_records(project):
    output = project.ctxbench("run", "--data", shared("data/gtfs/rutgers-2025"), "--no-models")
    assert "55 real records" in output.stderr
    assert "360 of 360 retrieval measurements and 0 of 144 attempts." in output.stdout


def test_the_real_model_answers(project):
    project.write(
        "tasks.yaml",
        "- {id: a, type: ids, question: 'What is the ID of the route Harbor Loop?', answer: 'route:510'}",
    )
    project.study({"tasks": "tasks.yaml"}, strategies=["lookup"], harnesses=["langgraph"])
    project.ctxbench("run")
    [row] = project.rows("from attempts")
    assert (row["status"], row["correct"], row["structured"]) == ("answered", True, True)
    assert row["prompt_tokens"] > row["tokens_injected"] > 0
