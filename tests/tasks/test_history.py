"""What a home keeps of a source that changes: its history, pins, and the study's words for it."""

import json
from random import Random

import pytest
from dagster._utils.schedules import is_valid_cron_string
from pydantic import TypeAdapter, ValidationError

from benchmark_assets.experiment import choose, recall
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.live.cron import Cron
from benchmark_tasks.records_suite.suite import RecordsSuite
from benchmark_tasks.suite_folder import SuiteFolder
from tasks.feeds import TABLES, write_feed
from web import Send, Site, passio, passio_replies

SMALL = {"kind": "records", "scales": [50], "tasks_per_behaviour": 1}


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as site:
        yield site


@pytest.fixture
def folder(tmp_path):
    return SuiteFolder(tmp_path / "buses")


def buses(site, **settings):
    data = {"source": "passio", "system": 77, "url": site.url, "timeout": 5} | settings.pop("data", {})
    return RecordsSuite(**SMALL, data=data, **settings)


def refresh(folder, site, *names, suite=None):
    suite, hashes = suite or buses(site), []
    for name in names:
        site.answer = passio(*passio_replies(name), system=str(suite.data.system))
        folder.capture(suite)
        hashes.append(folder.promote(suite).sha256)
    return hashes


def test_a_suite_is_handed_each_change_in_order(folder, site, monkeypatch):
    a, again, b, back = refresh(folder, site, "Mill Pond", "Mill Pond", "Mill Race", "Mill Pond")
    assert a == again == back != b
    handed = []

    def with_history(_, current, earlier):
        handed.extend((each.snapshot.sha256, each.records[-1].name) for each in (*earlier, current))
        return current.records

    monkeypatch.setattr(RecordsSuite, "with_history", with_history)
    folder.build(buses(site), 0)
    assert handed == [(a, "Mill Pond"), (b, "Mill Race"), (a, "Mill Pond")]


def test_a_failed_fetch_fails_its_check_and_changes_nothing(folder, site):
    refresh(folder, site, "Mill Pond")
    suite, before = buses(site), folder.snapshot()
    assert not any((passed := folder.problems(suite, folder.candidate(suite))).values())
    assert "fetched_whole" in passed
    site.always(Send(status=404))
    problems = folder.problems(suite, folder.capture(suite))
    assert list(problems) == ["fetched_whole"] and "answered 404" in problems["fetched_whole"]
    with pytest.raises(CtxbenchError, match="answered 404"):
        folder.promote(suite)
    assert folder.history(suite) == [before] == [folder.snapshot()]


def test_no_source_is_served_anothers_snapshot(folder, site):
    (first,) = refresh(folder, site, "Mill Pond")
    changes = ({"data": {"system": 78}}, {"data": {"url": f"{site.url}/b"}}, {"table": {"ignore": ["lat"]}})
    for other in (buses(site, **change) for change in changes):
        assert folder.needs_capture(other)
        with pytest.raises(CtxbenchError, match="no snapshot yet"):
            folder.build(other, 0)
        with pytest.raises(CtxbenchError, match="no candidate yet"):
            folder.promote(other)
    refresh(folder, site, "Mill Race", suite=buses(site, data={"system": 78}))
    same = buses(site, data={"schedule": "@hourly", "timeout": 9})
    assert not folder.needs_capture(same)
    assert folder.build(same, 0).snapshot.sha256 == folder.snapshot().sha256 == first


def test_a_pin_holds_while_the_source_moves_on(folder, site):
    a, b = refresh(folder, site, "Mill Pond", "Mill Race")
    pinned = buses(site, snapshot=a[:8].upper())
    manifest = folder.build(pinned, 0)
    refresh(folder, site, "Mill Pond", "Mill Weir")
    assert manifest.snapshot.sha256 == a and folder.build(pinned, 0) == manifest
    assert folder.is_behind(buses(site)) and not folder.is_behind(pinned)
    with pytest.raises(CtxbenchError, match=f"matches none of those kept .*{b[:12]}.*Pin one of them"):
        folder.build(buses(site, snapshot="00000000"), 0)


def test_a_pinned_file_may_change_or_go(folder, tmp_path):
    suite = RecordsSuite(**SMALL, data=write_feed(tmp_path / "feed"))
    folder.capture(suite)
    pinned = suite.model_copy(update={"snapshot": folder.promote(suite).sha256})
    write_feed(tmp_path / "feed", stops=TABLES["stops.txt"].replace("Pier 4", "Pier 5"))
    folder.capture(suite)
    assert folder.promote(suite).sha256 != pinned.snapshot
    (tmp_path / "feed" / "stops.txt").unlink()
    assert folder.needs_capture(suite) and not folder.needs_capture(pinned)
    assert folder.build(pinned, 0).snapshot.sha256 == pinned.snapshot


def test_building_aside_fetches_nothing_and_leaves_the_home_alone(folder, site, tmp_path):
    with pytest.raises(CtxbenchError, match="ctxbench refresh"):
        SuiteFolder(tmp_path / "one").build_aside(folder, buses(site), 0)
    assert not site.requests
    refresh(folder, site, "Mill Pond", "Mill Race")
    files, sent = sorted(folder.path.rglob("*")), len(site.requests)
    aside = SuiteFolder(tmp_path / "two").build_aside(folder, buses(site), 0)
    assert (sorted(folder.path.rglob("*")), len(site.requests)) == (files, sent)
    assert aside == folder.build(buses(site), 0)


def test_a_home_with_one_file_for_each_snapshot_keeps_its_history(folder, site):
    a, b = refresh(folder, site, "Mill Pond", "Mill Race")
    (folder.path / "snapshots").mkdir()
    for year, line in enumerate((folder.path / "history.jsonl").read_text().splitlines(), 2020):
        old = json.loads(line) | {"captured_at": f"{year}-01-01T00:00:00+00:00"}
        del old["read_with"]
        for name in (f"snapshots/{old['sha256']}.json", "snapshot.json"):
            (folder.path / name).write_text(json.dumps(old))
    (folder.path / "history.jsonl").unlink()
    (c,) = refresh(folder, site, "Mill Weir")
    assert [each.sha256 for each in folder.history(buses(site))] == [a, b, c]


def study_of(project, data):
    project.write("study.yaml", f"suites:\n  live:\n    kind: records\n    data: {data}\n")
    return choose(str(project.path / "study.yaml"), project.path / "home")


@pytest.mark.parametrize(
    "data",
    [
        '{source: Passio, system: 1268, schedule: "*/30 6-20 * * MON-FRI"}',
        '{source: gtfs, url: "http://127.0.0.1/feed.zip"}',
        "{source: meteostat, station: 01001, start: 2024-01-01, end: 31 Dec 2024}",
        "{source: news, url: http://127.0.0.1/rss}",
        "{source: sensors, seconds: 30, interval: 5}",
        '{source: json, url: "http://127.0.0.1/?a=1", rows: a.b, api_key_env: MY_KEY, api_key_param: k}',
    ],
)
def test_a_home_remembers_each_live_source(project, data):
    (experiment := study_of(project, data)).remember()
    assert recall(experiment.home).study == experiment.study
    assert not isinstance(experiment.study.suites["live"].data, type(project.path))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{source: pasio}", "Did you mean `passio`"),
        ("{system: 1268}", "needs `source`"),
        ("{source: passio}", "`suites.live.data.system` is missing"),
        ("{source: passio, sytem: 1}", "Did you mean `system`"),
        ("{source: passio, system: 1, schedule: daily}", "five fields"),
        ('{source: passio, system: 1, schedule: "0 24 * * *"}', "hour must be"),
        ('{source: passio, system: 1, schedule: "0 0 30 2 *"}', "no such day"),
        ("https://127.0.0.1/feed.zip?key=hunter2", "{source: gtfs, url:"),
        ("[a, b]", "one path"),
        ("{source: news, url: file:///hunter2}", "starts with https://"),
        ("{source: json, url: http://127.0.0.1, api_key_env: sk-hunter2}", "not the key"),
        ("{source: json, url: http://127.0.0.1, api_key_header: X-Key}", "add `api_key_env`"),
        ("{source: meteostat, station: 1, start: 2024-02-01, end: 2024-01-01}", "`start` must lie"),
        ("{source: meteostat, station: 1, start: 03/04/2024}", "data.start"),
        ("{source: meteostat, station: ../x, start: 2024-01-01}", "Meteostat ID"),
        ("{source: sensors, seconds: 5, interval: 5}", "at least twice"),
    ],
)
def test_a_mistake_in_a_live_source_names_its_line(project, data, message):
    with pytest.raises(CtxbenchError, match="line 4") as raised:
        study_of(project, data)
    assert message in str(raised.value) and "hunter2" not in str(raised.value)


def test_dagster_takes_every_schedule_that_a_study_may_hold():
    rng, check, taken = Random(0), TypeAdapter(Cron).validate_python, 0
    parts = ["*"] * 14 + [
        "0",
        "2",
        "7",
        "29",
        "31",
        "60",
        "*/5",
        "*/0",
        "1-5",
        "5-1",
        "2-6/2",
        "1,7",
        "feb",
        "sun",
    ]
    for _ in range(1500):
        try:
            schedule = check(" ".join(rng.choices(parts, k=5)))
        except ValidationError:
            continue
        assert is_valid_cron_string(schedule), schedule
        taken += 1
    assert taken > 200
