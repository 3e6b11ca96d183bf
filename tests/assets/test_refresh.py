"""A live source through the commands, the sensor and the real daemon."""

import json
import time
from contextlib import chdir

import dagster as dg
import httpx
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from assets.test_dagster import ui
from benchmark_assets.home.experiment import choose
from benchmark_assets.pipeline.definitions import all_definitions
from benchmark_assets.pipeline.instance import LAUNCHED_BY, clear_last_ui, open_instance
from fleet.servers import until
from project import served
from web import Send, Site, passio, passio_replies

CHECKS = """{assetNodeOrError(assetKey: {path: ["records", "candidate"]}) {... on AssetNode {
  assetChecksOrError {... on AssetChecks {checks {
    name executionForLatestMaterialization {status evaluation {description}}}}}}}}"""
LAUNCH = """mutation {launchRun(executionParams: {selector: {jobName: "refresh_records",
  repositoryLocationName: "benchmark_assets.pipeline.definitions", repositoryName: "__repository__"}}) {
  ... on LaunchRunSuccess {run {id}}}}"""


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site(passio(*passio_replies())) as site:
        yield site


def study(project, site, suite=(), **settings):
    data = {"source": "passio", "system": 77, "url": site.url, "schedule": "* * * * *"}
    project.study({"data": data, "scales": [50], "tasks_per_behaviour": 1, **dict(suite)}, **settings)
    with chdir(project.path):
        return choose(None, None)


@pytest.mark.slow
def test_only_the_first_run_and_refresh_fetch(project, site):
    study(project, site)
    assert "fetching PassioGo system 77" in project.ctxbench("run", "--no-models").stderr
    site.answer = passio(*passio_replies("Mill Race"))
    assert "records: new snapshot" in project.ctxbench("refresh").stdout
    latest = project.home().suite("records").snapshot().sha256
    site.always(Send(status=404))
    assert "answered 404" in project.ctxbench("refresh", exits=1).stderr
    site.requests.clear()
    assert f"{latest[:12]}, fetched " in project.ctxbench("run", "--no-models").stderr
    assert not site.requests
    assert project.column("select distinct snapshot_sha256 from retrieval") == [latest]


def parts(count=12, **changed):
    return [{"id": at, "name": f"Part {at}", "price": at + 0.5} | changed for at in range(1, count + 1)]


def paged(rows, second_page=True):
    """Answers with the rows in two pages."""
    first = json.dumps({"data": rows[:8], "links": {"next": "?page=2"}}).encode()
    second = json.dumps({"data": rows[8:], "links": {"next": None}}).encode()
    return lambda asked: first if "page=2" not in asked.path else second if second_page else Send(status=404)


def json_source(site):
    return {"data": {"source": "json", "url": f"{site.url}/parts", "rows": "data", "schedule": "* * * * *"}}


@pytest.mark.slow
def test_a_change_that_was_meant_is_accepted_as_it_was_shown(project, site):
    experiment = study(project, site, json_source(site), answer_with=[])
    folder = project.home().suite("records")
    site.answer = paged(parts(30))
    assert "of 30 records" in project.ctxbench("refresh", "--accept").stdout  # nothing is held back
    site.answer = paged(parts(12))
    held = project.ctxbench("refresh", exits=1).stderr
    assert "fallen to 12, from 30" in held and "refresh --accept" in held and folder.snapshot().size == 30
    site.answer = paged(parts(12, price=None))
    accepted = project.ctxbench("refresh", "--accept")
    assert "fallen to 12" in accepted.stderr and "fetching" not in accepted.stderr
    assert [record.value("price") for record in folder.records(folder.snapshot())].count("") == 0

    definitions = all_definitions(experiment)
    refresh, accept = map(definitions.resolve_job_def, ("refresh_records", "accept_records"))
    assert not refresh.execute_in_process(raise_on_error=False).success
    assert all(check.passed for check in accept.execute_in_process().get_asset_check_evaluations())
    assert "price (0% to 100%)" in folder.snapshot().provenance["accepted"]


class Watched:
    """The sensor and its job in this process, on a study with no model."""

    def __init__(self, project, site, instance):
        self.site, self.instance = site, instance
        self.experiment = study(project, site, answer_with=[])
        self.folder, self.suite = project.home().suite("records"), self.experiment.study.suites["records"]
        self.definitions = all_definitions(self.experiment)

    def refresh(self, name):
        self.site.answer = passio(*passio_replies(name))
        self.folder.capture(self.suite)
        return self.folder.promote(self.suite).sha256

    def keys(self):
        sensor = self.definitions.resolve_sensor_def("new_snapshot")
        asked = sensor(dg.build_sensor_context(instance=self.instance))
        return [asked.run_key] if isinstance(asked, dg.RunRequest) else []

    def execute(self, job):
        job = self.definitions.resolve_job_def(job)
        return job.execute_in_process(instance=self.instance, raise_on_error=False)

    def add_run(self, status, **tags):
        run = dg.DagsterRun(job_name="refresh_records", status=status, tags=tags)
        return self.instance.add_run(run)


@pytest.fixture
def watched(project, site):
    with dg.DagsterInstance.ephemeral() as instance:
        yield Watched(project, site, instance)


def test_the_sensor_asks_once_for_each_change_that_is_not_built(watched, project, site):
    assert watched.keys() == []
    first = watched.refresh("Mill Pond")
    (key,) = watched.keys()
    watched.refresh("Mill Pond")
    assert watched.keys() == [key]
    watched.folder.build(watched.suite, 0)
    assert watched.keys() == []
    watched.refresh("Mill Race")
    (changed,) = watched.keys()
    watched.folder.build(watched.suite, 0)
    watched.refresh("Mill Pond")
    (back,) = watched.keys()
    watched.folder.rebuilding.touch()
    watched.folder.build(watched.suite, 0)
    (killed,) = watched.keys()
    assert len({key, changed, back, killed}) == 4
    watched.refresh("Mill Weir")
    study(project, site, {"snapshot": first}).remember()
    assert watched.keys() == []


def test_the_sensor_waits_for_living_runs_and_clears_dead_ones(watched, project, request):
    watched.instance = open_instance(project.home())  # a schedule cannot see one in memory
    request.addfinalizer(watched.instance.dispose)
    watched.refresh("Mill Pond")
    run = watched.add_run(dg.DagsterRunStatus.STARTED, **{LAUNCHED_BY: "command line"})
    with watched.experiment.home.run_lock():
        assert watched.keys() == []
    assert not watched.instance.get_run_by_id(run.run_id).is_finished
    assert watched.keys() and watched.instance.get_run_by_id(run.run_id).is_finished

    schedule = watched.definitions.resolve_schedule_def("refresh_records_schedule")
    context = dg.build_schedule_context(instance=watched.instance)
    (request,) = schedule.evaluate_tick(context).run_requests
    assert request.run_key is None
    watched.add_run(
        dg.DagsterRunStatus.STARTED, **watched.definitions.resolve_job_def("refresh_records").run_tags
    )
    assert watched.keys() == [] and not schedule.evaluate_tick(context).run_requests


def test_a_new_ui_ends_the_runs_that_died_with_the_last_and_no_others(project):
    origin = RemoteJobOrigin(
        RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("ctxbench"), "all"), "rebuild"
    )
    started = {"job_name": "rebuild", "status": dg.DagsterRunStatus.STARTED}
    with open_instance(project.home()) as instance:
        runs = [instance.add_run(dg.DagsterRun(**started, remote_job_origin=each)) for each in (origin, None)]
        clear_last_ui(project.home())
        assert [instance.get_run_by_id(run.run_id).is_finished for run in runs] == [True, False]


def test_the_jobs_fail_bad_data_and_rebuild_good_data(watched, project, site):
    site.always(Send(b'[{"myid": "1", "na'))
    (check,) = watched.execute("refresh_records").get_asset_check_evaluations()
    assert (check.check_name, check.passed) == ("fetched_whole", False) and "cut off" in check.description
    assert watched.folder.snapshot() is None and watched.keys() == []
    sha256 = watched.refresh("Mill Race")
    assert watched.execute("rebuild").success
    assert project.column("select distinct snapshot_sha256 from retrieval") == [sha256]
    assert sha256[:12] in project.report() and watched.keys() == []


def failed_checks(shown):
    """The reason of each check that the UI shows as failed."""
    checks = shown["assetNodeOrError"]["assetChecksOrError"]["checks"]
    latest = {each["name"]: each["executionForLatestMaterialization"] for each in checks}
    return {
        name: found["evaluation"]["description"]
        for name, found in latest.items()
        if found and found["status"] == "FAILED"
    }


BAD_REPLIES = [
    (paged(parts(name=None, price=None)), "values_kept", "name (0% to 100%), price (0% to 100%)"),
    (lambda _: b'{"data": {"error": "Over quota"}}', "fetched_whole", "Over quota"),
    (paged(parts(), second_page=False), "fetched_whole", "page 2: the server answered 404"),
]


@pytest.mark.slow
def test_the_daemon_rebuilds_once_for_changed_data_and_never_for_the_same_or_bad(project, site, model):
    study(project, site, json_source(site), models={"m": served(model)}, strategies=["keyword", "oracle"])
    site.answer = paged(parts())
    project.ctxbench("run")
    home, folder = project.home(), project.home().suite("records")
    first, first_calls = folder.snapshot(), len(model.requests)
    site.answer = paged(parts(13))

    with open_instance(home) as instance:

        def runs(job, status=None):
            return instance.get_runs(dg.RunsFilter(job_name=job, statuses=status and [status]))

        def built(*key):
            return len(instance.fetch_materializations(dg.AssetKey(key), limit=99).records)

        def ask(query):
            reply = httpx.post(f"{url}/graphql", json={"query": query}, timeout=60, trust_env=False)
            return reply.json()["data"]

        def refreshed():
            """The schedule's own job, without the wait for its next minute."""
            run_id = ask(LAUNCH)["launchRun"]["run"]["id"]
            until(lambda: instance.get_run_by_id(run_id).is_finished)
            return instance.get_run_by_id(run_id).is_success

        def ids_of(name):
            [state] = (state for state in instance.all_instigator_state() if state.instigator_name == name)
            return state.instigator_origin_id, state.selector_id

        def looks_after(moment):
            ticks = instance.get_ticks(*ids_of("new_snapshot"), after=moment)
            return [tick.tick_data.skip_reason for tick in ticks]

        # Dagster starts no queued run while one that was killed seems to go on.
        killed = {"status": dg.DagsterRunStatus.STARTED, "tags": {LAUNCHED_BY: "command line"}}
        instance.add_run(dg.DagsterRun(job_name="killed", **killed))
        with ui(project) as url:
            until(lambda: runs("refresh_records"))
            instance.stop_schedule(*ids_of("refresh_records_schedule"), None)  # so each reply meets one run
            until(lambda: any(run.is_finished for run in runs("rebuild")))
            changed, report, calls = folder.snapshot(), project.report(), len(model.requests)
            assert refreshed() and not failed_checks(ask(CHECKS))
            for site.answer, check, reason in BAD_REPLIES:
                assert not refreshed()
                shown = failed_checks(ask(CHECKS))
                assert shown.keys() == {check} and reason in shown[check]
            now = time.time()
            until(lambda: "No suite has a snapshot that is newer than its stores." in looks_after(now))

        good = len(runs("refresh_records", dg.DagsterRunStatus.SUCCESS))
        assert [run.is_success for run in runs("rebuild")] == [True]
        assert (built("report"), built("records", "store"), built("records", "snapshot")) == (2, 2, 1 + good)
        assert [built("records", stage) for stage in ("retrieval", "answers", "grades")] == [4, 4, 4]

    assert (first.size, changed.size) == (12, 13) and changed.sha256[:12] in report and calls > first_calls
    assert (folder.snapshot(), project.report(), len(model.requests)) == (changed, report, calls)
    assert project.column("select distinct snapshot_sha256 from attempts") == [changed.sha256]
    assert project.column("select distinct status from attempts") == ["answered"]
