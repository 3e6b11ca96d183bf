"""One fleet's life, on real servers. The tests run in order, and each goes on from the last."""

import json
import signal
from contextlib import ExitStack, closing, nullcontext
from decimal import Decimal
from types import SimpleNamespace

import dagster as dg
import psutil
import pytest
from dagster._core.definitions.reconstruct import ReconstructableRepository
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from benchmark_assets.home.experiment import recall
from benchmark_assets.pipeline.graph import definitions_of
from benchmark_assets.pipeline.instance import MODULE, PARTITION, UNFINISHED, WORKER, open_instance
from fleet import servers
from fleet.crowd import Visits, Workers, callers
from fleet.servers import PASSWORDS, until
from project import Project, first_record, served
from scripted import Say, ScriptedServer

pytestmark = pytest.mark.slow

DEVICES = {"left": {"machine": "alpha"}, "right": {"machine": "beta"}}
NAMED = """
from benchmark_assets.api import Context, Strategy

class Nothing(Strategy):
    def select(self, query):
        return Context("")
"""


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fleet") / "my project")
    with ExitStack() as stack:
        addresses = [stack.enter_context(server()) for server in (servers.postgres, servers.redis)]
        model, hangs = stack.enter_context(ScriptedServer()), set()
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name, password in PASSWORDS.items():
            patch.setenv(name, password)

        def script(body):
            """Hangs on the calls in `hangs`, each a caller and the count of its calls."""
            caller = model.visits.caller()
            return Say(first_record(body), delay=600 * ((caller, callers(model).count(caller)) in hangs))

        def study(usd=1, **settings):
            paid = served(model, price={"input": 1, "output": 2}, api_key_env="MY_KEY", max_output=32)
            usual = {"strategies": ["oracle", "mine"], "plugins": {"mine": "mine.py:Nothing"}}
            project.study(models={"m": paid}, devices=DEVICES, budget={"usd": str(usd)}, **usual | settings)

        def run(*arguments, exits=0):
            return project.ctxbench("run", *arguments, exits=exits, **PASSWORDS)

        model.script, model.visits = script, Visits()
        project.write("mine.py", NAMED)
        study()
        project.ctxbench("fleet", "init", "--postgres", addresses[0], "--redis", addresses[1], **PASSWORDS)
        workers = stack.enter_context(closing(Workers(project)))
        workers.start("left", "right")
        instance = stack.enter_context(open_instance(project.home()))
        yield SimpleNamespace(**locals())


def rows_by_device(project):
    return dict(map(dict.values, project.rows("select device, count(*) from attempts group by all")))


def hang_at_next(fleet, caller, later=1):
    """Returns what tells that the call has come."""
    fleet.hangs.add((caller, count := callers(fleet.model).count(caller) + later))
    return lambda: callers(fleet.model).count(caller) == count


def test_a_killed_worker_is_named_and_the_other_finishes(fleet):
    project, hanging = fleet.project, hang_at_next(fleet, "right", 3)
    running = project.start("run", **PASSWORDS)
    until(lambda: hanging() or not running.is_alive())
    family = psutil.Process(fleet.workers.processes["right"].pid).children(recursive=True)
    fleet.workers.processes["right"].kill()
    said = project.finish(running, exits=1).stderr
    assert "Error: The worker `beta` has died" in said and "Cells left unfinished: 2." in said
    assert "worker `alpha`" not in said
    assert rows_by_device(project) == {"left": 12, "right": 2}
    assert "14 of 24 attempts" in project.report()
    assert project.column("select count(*) from calls where state = 'lost' and usd > 0") == [1]
    assert len(family) >= 3
    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family), 20)


def test_an_absent_worker_is_named(fleet):
    calls = fleet.model.calls
    said = fleet.run(exits=1).stderr
    assert "Error: The worker `beta` is not running. Start it with `ctxbench fleet worker beta`." in said
    assert fleet.model.calls == calls


def test_running_again_ends_with_every_row_once_each_from_its_own_worker(fleet):
    project = fleet.project
    fleet.workers.start("right")
    fleet.run()
    assert rows_by_device(project) == {"left": 12, "right": 12}
    assert project.column("select count(*) from history group by attempt_id") == [1] * 24
    assert (callers(fleet.model).count("left"), callers(fleet.model).count("right")) == (12, 13)
    assert project.column("select distinct status from attempts where valid") == ["answered"]
    assert "failed" not in project.column("select outcome from audits")
    assert "24 of 24 attempts" in project.report()
    placed = [run.tags for run in fleet.instance.get_runs() if WORKER in run.tags]
    assert {(tags[PARTITION].split("__")[-1], tags[WORKER]) for tags in placed} == {
        ("left", "alpha"),
        ("right", "beta"),
    }


def test_a_worker_runs_once(fleet):
    said = fleet.project.ctxbench("fleet", "worker", "ALPHA", exits=2, **PASSWORDS).stderr
    assert "The worker `alpha` is running already" in said


def test_a_stopped_command_stops_its_cells_and_leaves_the_workers_ready(fleet):
    fleet.study(repeats=2)
    hanging = hang_at_next(fleet, "left")
    running = fleet.project.start("run", "--only", "device=left", **PASSWORDS)
    until(lambda: hanging() or not running.is_alive())
    # Celery, then its fork for this run, then the cell's process.
    busy = psutil.Process(fleet.workers.processes["left"].pid).children()[0].children(recursive=True)
    psutil.Process(running.pid).send_signal(signal.SIGTERM)
    fleet.project.finish(running, exits=130)
    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in busy), 30)
    assert len(busy) >= 2 and hanging()
    assert not fleet.instance.get_runs(dg.RunsFilter(statuses=UNFINISHED))


def submit(fleet, stage, cell):
    """As the UI does it: with no tag but the partition's. Returns the run and its log, when it has ended."""
    job = definitions_of(recall(fleet.project.home())).resolve_implicit_global_asset_job_def()
    repository = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("ctxbench"), "all")
    code = ReconstructableRepository.for_module(MODULE, "defs").get_python_origin()
    run = fleet.instance.create_run_for_job(
        job,
        asset_selection=frozenset([dg.AssetKey(["records", stage])]),
        tags={PARTITION: cell},
        job_code_origin=code.get_job_origin(job.name),
        remote_job_origin=RemoteJobOrigin(repository, job.name),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTXBENCH_HOME", str(fleet.project.home().path))
        fleet.instance.submit_run(run.run_id, nullcontext())
    until(lambda: fleet.instance.get_run_by_id(run.run_id).is_finished)
    return fleet.instance.get_run_by_id(run.run_id), str(fleet.instance.all_logs(run.run_id))


def test_a_run_from_the_ui_goes_to_its_devices_worker(fleet):
    before = fleet.model.calls
    run, _ = submit(fleet, "answers", "m__oracle__direct__left")
    assert run.is_success and callers(fleet.model)[before:] == ["left"] * 6
    run, log = submit(fleet, "grades", "m__oracle__direct__left")
    assert run.is_failure and "The coordinator is not running" in log


def test_a_worker_that_sees_another_plug_in_refuses_the_cell(fleet):
    before = fleet.model.calls
    fleet.project.write("mine.py", f"{NAMED}# changed\n")
    run, log = submit(fleet, "answers", "m__mine__direct__right")
    fleet.project.write("mine.py", NAMED)
    assert run.is_failure and "differ from those that the coordinator planned with" in log
    assert fleet.model.calls == before


def test_one_cap_holds_across_the_workers_and_the_kills(fleet):
    project, before = fleet.project, fleet.model.calls
    [spent] = project.column("select sum(usd) from calls")
    cap = round(Decimal(spent), 6) + Decimal("0.005")
    fleet.study(cap, repeats=8, strategies=["oracle"])

    def once_both_are_calling(body):
        until(lambda: set(callers(fleet.model)[before:]) == set(DEVICES))
        return first_record(body)

    fleet.model.script = once_both_are_calling
    fleet.run(exits=1)
    [spent] = project.column("select sum(usd) from calls")
    assert fleet.model.bill <= spent <= cap < spent + 0.002
    assert set(callers(fleet.model)[before:]) == set(DEVICES)
    assert set(project.column("select device from attempts where status = 'budget_stop'")) == set(DEVICES)


def test_no_password_is_kept_and_stopped_workers_leave_nothing_behind(fleet):
    assert fleet.workers.close() == [0, 0]
    assert not fleet.project.left_running()
    kept = [file.read_bytes() for file in fleet.project.path.parent.rglob("*") if file.is_file()]
    logs = [str(fleet.instance.all_logs(run.run_id)) + str(run) for run in fleet.instance.get_runs()]
    assert b"s3cret" not in b"".join(kept) + json.dumps(logs).encode()
