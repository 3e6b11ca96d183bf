import json
import shutil
import socket

import pytest

from project import Project, first_record, served
from scripted import ScriptedServer
from tasks.feeds import HARBORVIEW

RESULTS = "select attempt_id, reply, correct from attempts order by all"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("measured") / "project")
    shutil.copytree(HARBORVIEW, project.path / "feed")
    with ScriptedServer(first_record) as server:
        project.suite = {"data": "feed", "scales": [250], "tasks_per_behaviour": 1}
        project.models = {"m": served(server)}
        project.study(project.suite, models=project.models)
        project.ctxbench("run")
    project.before = project.rows(RESULTS)
    assert len(project.before) == 6
    return project


def refused(project, *arguments, exits=2):
    message = project.ctxbench(*arguments, exits=exits).stderr
    assert project.rows(RESULTS) == project.before
    error = message[message.index("Error: ") :]
    assert exits != 2 or len(error) < 600
    return error


def test_a_missing_feed(measured):
    measured.study({"data": "fed"}, models=measured.models)
    assert "fed does not exist" in refused(measured, "run")


def test_another_feed_that_is_broken(measured):
    measured.write("broken.zip", "PK, but no archive")
    measured.study({"data": "broken.zip"}, models=measured.models)
    assert "broken.zip" in refused(measured, "run")


def test_a_feed_that_fails_a_check_leaves_its_last_snapshot_in_use(measured):
    measured.study(measured.suite, models=measured.models)
    times = measured.path / "feed" / "stop_times.txt"
    header, first, *rest = (original := times.read_text()).splitlines()
    row = dict(zip(header.split(","), first.split(","), strict=True)) | {"stop_id": "99999"}
    times.write_text("\n".join([header, first, ",".join(row.values()), *rest]))
    try:
        error = refused(measured, "run", exits=1)
    finally:
        times.write_text(original)
    assert "stop:99999" in error and "Going on with the snapshot of" in error


def test_a_misspelt_key(measured):
    measured.write("study.yaml", "suites:\n  records: {kind: records, data: feed}\nstratgies: [none]\n")
    error = refused(measured, "run")
    assert "line 3" in error and "`strategies`" in error


def test_a_malformed_task(measured):
    measured.write("tasks.yaml", "- {id: a, type: ids, answer: []}\n")
    measured.study({"data": "feed", "tasks": "tasks.yaml"}, models=measured.models)
    error = refused(measured, "run")
    assert "tasks.yaml, line 1" in error and "question" in error


def test_a_paid_model_with_no_price(measured):
    unpriced = {key: value for key, value in measured.models["m"].items() if key != "price"}
    measured.study(measured.suite, models={"m": unpriced})
    assert "price" in refused(measured, "run")


@pytest.mark.parametrize(
    ("only", "cure"), [("oracle", "AXIS=NAME"), ("strategy=orcale", "It has oracle"), ("model=", "AXIS=NAME")]
)
def test_a_part_that_the_study_lacks(measured, only, cure):
    measured.study(measured.suite, models=measured.models)
    assert cure in refused(measured, "run", "--only", only)


def test_a_part_with_no_cell(measured):
    suites = {name: {"kind": "records", "data": "feed", "strategies": [name]} for name in ("none", "bm25")}
    measured.write("two.yaml", json.dumps({"suites": suites, "models": measured.models}))
    only = ("--only", "suite=none", "--only", "strategy=bm25", "--only", f"model={min(measured.models)}")
    error = refused(measured, "run", "two.yaml", *only)
    assert "No cell" in error


def test_own_data_in_a_study_of_several_suites(measured):
    assert "several suites" in refused(measured, "run", "reference", "--data", "feed")


def test_an_endpoint_that_is_down_fails_at_once_and_is_tried_again_next_time(project, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        project.study(models={"up": served(model), "down": served(model, base_url=f"http://{address}/v1")})
        message = project.ctxbench("run", exits=1).stderr
    assert address in message and "--retry-failed" not in message
    assert project.rows("select model, status, count(*) as n from attempts group by all order by all") == [
        {"model": "down", "status": "error", "n": 6},
        {"model": "up", "status": "answered", "n": 6},
    ]
    assert "6 error" in project.report()


def test_a_model_that_cannot_be_downloaded(project, model):
    project.study(models={"m": {"embedded": "nobody/no-such-model"}})
    message = project.ctxbench("run", exits=1, HF_ENDPOINT=model.url).stderr
    assert model.visits and "nobody/no-such-model" in message
    assert project.column("select count(*) from retrieval") == [6]


def test_query_before_any_run(project):
    assert "ctxbench run" in project.ctxbench("query", "select 1", exits=2).stderr
    assert not list(project.path.iterdir())
