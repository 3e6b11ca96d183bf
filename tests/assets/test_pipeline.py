"""One order of work, whoever asks for it, and no Dagster run for a step that is up to date."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager

import dagster as dg
import httpx
import pytest

from benchmark_assets.home.experiment import choose
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline import order
from benchmark_assets.pipeline.definitions import all_definitions
from benchmark_assets.pipeline.instance import LAUNCHED_BY, PARTITION, open_instance
from benchmark_assets.pipeline.launcher import Caller
from benchmark_assets.pipeline.materializer import Materializer
from benchmark_assets.pipeline.order import note_run_with_models
from benchmark_assets.pipeline.report_link import report_url, serving_report
from benchmark_assets.pipeline.scope import Scope
from benchmark_resources.progress import Forecast, Progress
from project import Project, environment, first_record, served
from scripted import Say, ScriptedServer
from web import Site, passio, passio_replies

FEW = {"scales": [50], "tasks_per_behaviour": 1}
TASKS = "Question,Answer\nWhat is the depth of Alder?,12\nWhat is the depth of Birch?,15\n"
MINE = """
from benchmark_assets.api import Context, Strategy

class Mine(Strategy):
    def select(self, query):
        return Context("")
"""


def experiment_of(project, home="study"):
    with chdir(project.path):
        return choose(None, project.home(home).path)


@contextmanager
def dagster_of(project, home="study"):
    """A home's definitions and instance, as the UI has them."""
    experiment = experiment_of(project, home)
    with open_instance(experiment.home) as instance:
        experiment.remember()
        yield all_definitions(experiment), instance


def execute(definitions, instance, job, resources=(), **config):
    run_config = {"resources": {key: {"config": each} for key, each in dict(resources).items()}}
    run_config |= {"ops": {"study": {"config": config}}} if config else {}
    job = definitions.resolve_job_def(job)
    return job.execute_in_process(run_config, instance=instance, raise_on_error=False)


def cause_of(result):
    [event] = result.filter_events(lambda each: each.is_step_failure or each.is_resource_init_failure)
    return event.event_specific_data.error.to_string()


def latest(instance, *key):
    event = instance.get_latest_materialization_event(dg.AssetKey(key))
    return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}


def tick(definitions, instance, sensor, cursor=None):
    context = dg.build_sensor_context(instance=instance, cursor=cursor, definitions=definitions)
    return definitions.resolve_sensor_def(sensor).evaluate_tick(context)


@pytest.mark.slow
def test_the_command_line_the_ui_and_the_sensor_make_the_same_attempts(project, model, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site(passio(*passio_replies())) as site:
        data = {"source": "passio", "system": 77, "url": site.url}
        project.study({"data": data, **FEW}, models={"m": served(model)}, strategies=["keyword"], race=True)
        project.ctxbench("refresh", no_proxy="*")
    for home in ("ui", "sensor"):  # with one snapshot, and so one time of capture
        shutil.copytree(project.home().path, project.home(home).path)
    note_run_with_models(project.home("sensor"))
    project.ctxbench("run")
    for home, job in (("ui", "measure"), ("sensor", "rebuild")):
        with dagster_of(project, home) as (definitions, instance):
            assert bool(tick(definitions, instance, "new_snapshot").run_requests)
            assert execute(definitions, instance, job).success

    sql = "select attempt_id, grade_id, reply, correct from attempts order by all"
    count = len(attempts := project.rows(sql))
    assert count and attempts == project.rows(sql, "ui") == project.rows(sql, "sensor")
    assert model.requests == model.requests[:count] * 3
    steps = {}
    for home, by in (("study", "command line"), ("ui", "UI"), ("sensor", "sensor")):
        with open_instance(project.home(home)) as instance:
            runs = instance.get_runs(dg.RunsFilter(tags={LAUNCHED_BY: by}), ascending=True)
        steps[by] = [(sorted(run.asset_selection), run.tags.get(PARTITION)) for run in runs]
    assert steps["command line"][1:] == steps["UI"] == steps["sensor"]  # its first was the refresh


@pytest.mark.slow
def test_a_rebuild_is_never_the_first_to_call_a_model(project, model, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site(passio(*passio_replies())) as site:
        data = {"source": "passio", "system": 77, "url": site.url}
        project.study({"data": data, **FEW}, models={"m": served(model)}, strategies=["keyword"])
        with dagster_of(project) as (definitions, instance):

            def calls_in_a_rebuild():
                before = model.calls
                project.home().suite("records").rebuilding.touch()
                assert (result := execute(definitions, instance, "rebuild")).success, cause_of(result)
                return model.calls - before

            assert execute(definitions, instance, "refresh_records").success
            assert tick(definitions, instance, "new_snapshot").run_requests
            assert not calls_in_a_rebuild() and len(project.rows("from retrieval")) > 1
            assert execute(definitions, instance, "measure", no_models=True, limit=1).success
            assert not calls_in_a_rebuild() and not model.calls
            assert execute(definitions, instance, "measure", limit=1).success
            assert calls_in_a_rebuild()  # of the remembered study, whose answers pass parity with that one


class Wells:
    """A study on a user's own files, which has run. `run` tells the stages that it launches."""

    def __init__(self, project, model, patch):
        self.project, self.model, self.launched = project, model, []
        project.write("wells.csv", "name,depth\nAlder,12\nBirch,15\n")
        project.write("tasks.csv", TASKS)
        project.write("mine.py", MINE)
        self.study()
        materialize = Materializer._materialize

        def noting(materializer, keys, *more):
            self.launched += [key.path[-1] for key in keys]
            return materialize(materializer, keys, *more)

        patch.setattr(Materializer, "_materialize", noting)

    def study(self, **settings):
        usual = {"models": {"m": served(self.model)}, "strategies": ["full"]}
        self.project.study({"data": "wells.csv", "tasks": "tasks.csv"}, **usual | settings)

    def run(self, race=None):
        self.launched.clear()
        (experiment := experiment_of(self.project)).home.create()
        self.outcome = order.measure(Scope(experiment, {}, True, None, False, race), Caller(Progress(print)))
        return set(self.launched)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    with ScriptedServer(lambda body: '{"answer": 12}') as model, pytest.MonkeyPatch.context() as patch:
        yield Wells(Project(tmp_path_factory.mktemp("wells") / "project"), model, patch)


@pytest.fixture
def wells(measured):
    measured.run()
    assert measured.run() == set()
    return measured


@pytest.mark.slow
class TestWhatIsLaunched:
    def test_a_run_with_nothing_to_do_says_the_same_and_imports_nothing_heavy(self, wells):
        wells.run(race=0.05)
        script = """import sys
from benchmark_assets.cli.main import app
for flags in ([], ["--race"]):
    app(["run", *flags], standalone_mode=False)
print({"dagster", "duckdb", "litellm", "pandas", "scipy"} & set(sys.modules))"""
        command = [sys.executable, "-c", script]
        said = subprocess.check_output(command, cwd=wells.project.path, env=environment(), text=True)
        assert said.count("2 of 2 attempts") == said.count("Accuracy in records") == 2
        assert said.endswith("set()\n")

    def test_data_that_keeps_its_size_and_time_is_noticed(self, wells):
        file, calls = wells.project.path / "wells.csv", wells.model.calls
        before = file.stat()
        file.write_text(file.read_text().replace("15", "16"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert wells.run() >= {"snapshot", "store", "retrieval", "answers", "report"}
        assert wells.model.calls == calls + 2

    def test_a_corrected_answer_is_graded_with_no_call(self, wells):
        calls = wells.model.calls
        wells.project.write("tasks.csv", TASKS.replace("15", "12"))
        assert "snapshot" not in wells.run() and wells.model.calls == calls
        assert wells.project.column("select correct from attempts") == [True, True]

    @pytest.mark.parametrize(
        ("lost", "stage"),
        [("report/index.html", "report"), ("results/grades/*/*", "grades"), ("suites/*/labels/*", "store")],
    )
    def test_a_file_that_is_lost_is_made_again(self, wells, lost, stage):
        files = list(wells.project.home().path.glob(lost))
        files[0].unlink()
        assert stage in wells.run() and "candidate" not in wells.launched
        assert all(file.exists() for file in files) or stage == "store"

    def test_new_code_takes_every_step(self, wells, monkeypatch):
        monkeypatch.setattr("benchmark_assets.pipeline.receipts.source_digest", lambda: "another")
        assert wells.run() == {
            "candidate",
            "snapshot",
            "store",
            "retrieval",
            "answers",
            "grades",
            "audits",
            "report",
        }

    def test_a_plug_in_is_asked_in_every_run(self, wells):
        wells.study(strategies=["mine"], plugins={"mine": "mine.py:Mine"})
        wells.run()
        assert wells.run() - {"audits", "report"} == {"retrieval", "answers", "grades"}


@pytest.mark.slow
def test_failed_work_fails_its_runs_with_the_cause_and_is_still_reported(project):
    with ScriptedServer(lambda body: Say("No such thing.", status=400)) as model:
        project.study(FEW, models={"m": served(model)}, strategies=["none", "oracle"])
        with dagster_of(project) as (definitions, instance):
            result = execute(definitions, instance, "measure", cells=["m__oracle__direct__local"], limit=1)
            assert "No such thing." in cause_of(result)
            [failed] = instance.get_runs(
                dg.RunsFilter(tags={LAUNCHED_BY: "UI"}, statuses=[dg.DagsterRunStatus.FAILURE])
            )
            assert failed.tags[PARTITION] == "m__oracle__direct__local"
            assert "No such thing." in str(instance.all_logs(failed.run_id, dg.DagsterEventType.STEP_FAILURE))
            assert "no cell `oracle`" in cause_of(execute(definitions, instance, "measure", cells=["oracle"]))
    assert project.rows("select strategy, status from attempts") == [
        {"strategy": "oracle", "status": "error"}
    ]
    assert "No such thing." in project.report()


@pytest.mark.slow
def test_a_cell_from_its_page_ends_in_grades_and_a_report_that_goes_stale(project, model):
    project.study(FEW, models={"m": served(model, price={"input": 1, "output": 1})}, strategies=["lookup"])
    with dagster_of(project) as (definitions, instance):
        job = definitions.resolve_implicit_global_asset_job_def()
        answers, cell = dg.AssetKey(["records", "answers"]), "m__lookup__direct__local"
        assert job.execute_in_process(
            instance=instance, asset_selection=[answers], partition_key=cell
        ).success
        asked, calls = tick(definitions, instance, "new_results"), model.calls
        assert len(asked.run_requests) == 1 and execute(definitions, instance, "finish").success
        assert not tick(definitions, instance, "new_results", asked.cursor).run_requests

        sql = "select avg(correct::int) as accuracy, avg(prompt_tokens) as prompt_tokens, sum(usd) as usd"
        [expected], shown = project.rows(f"{sql} from attempts"), latest(instance, "records", "grades")
        assert {name: shown[name] for name in expected} == pytest.approx(expected, rel=1e-3)
        assert f"({shown['interval_95']})" in project.report() and model.calls == calls
        shown = latest(instance, "report")
        assert (shown["pick"], shown["confidence"]) == (cell, "provisional")

        fresh = tick(definitions, instance, "stale_results")
        project.study(FEW, models={"m": served(model)}, strategies=["lookup"], repeats=2)
        [check] = tick(definitions, instance, "stale_results", fresh.cursor).asset_events
        assert fresh.asset_events[0].passed and not check.passed and "study has changed" in check.description


@pytest.mark.slow
def test_a_run_can_set_its_resources(project, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "sk-other-secret")
    with ScriptedServer(first_record) as model, dagster_of_paid(project, model) as (definitions, instance):

        def measure(**resources):
            return execute(definitions, instance, "measure", resources, limit=1)

        assert "raise `budget.usd`" in cause_of(measure(ledger={"cap_usd": 99.0}))
        assert not measure(ledger={"cap_usd": 0.0}).success and not model.calls
        assert project.column("select status from attempts") == ["budget_stop"]
        assert measure(endpoints={"m": {"api_key_env": "OTHER_KEY"}}).success
        assert model.visits[-1].headers["authorization"] == "Bearer sk-other-secret"
    kept = (file.read_bytes() for file in project.home().path.rglob("*") if file.is_file())
    assert not any(b"sk-other-secret" in each for each in kept)


def dagster_of_paid(project, model):
    project.study(FEW, models={"m": served(model, price={"input": 1, "output": 1})})
    return dagster_of(project)


def test_the_time_left_is_of_all_the_work_at_the_nearest_pace():
    forecast = Forecast()
    forecast.expect("search", 12, "retrieval")
    for label, model in (("a", "small"), ("b", "small"), ("c", "large")):
        forecast.expect(label, 11, "answers", model)
    forecast.advance("search", None)
    assert str(forecast) == ""
    forecast.advance("search", 1)
    assert str(forecast) == "over 10 s left in all"
    forecast.settle("search")
    forecast.advance("a", 2)
    assert str(forecast) == "about 64 s left in all"
    forecast.advance("c", 600)
    assert str(forecast) == "about 1 h 41 min left in all"
    forecast.expect("c", 60, "answers", "small", at_most=True)
    assert str(forecast) == "up to 3 min left in all"


def test_the_report_is_served_to_this_machine_and_nothing_else_is(tmp_path):
    home = Home(tmp_path)
    with serving_report(home) as port, serving_report(home) as other, httpx.Client(trust_env=False) as client:
        url = report_url(home, port)
        assert port != other and "no report yet" in client.get(url).text
        home.report.mkdir()
        (home.report / "index.html").write_text("The pick")
        home.study.write_text("{}")
        assert client.get(f"{url}?device=pi").text == "The pick"
        assert client.get(url, headers={"Host": "rebound.example"}).status_code == 403
        assert client.get(url.replace("index.html", "%2e%2e/study.json")).status_code == 404
