"""What a fleet refuses. None of this needs a server."""

import shutil
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from urllib.parse import unquote, urlsplit

import dagster as dg
import pytest

from benchmark_assets.home.experiment import choose, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet import checks
from benchmark_assets.pipeline.fleet.addresses import postgres_address, redis_address, with_password
from benchmark_assets.pipeline.fleet.settings import WORKER
from benchmark_assets.pipeline.instance import LAUNCHED_BY, VERSION
from benchmark_assets.pipeline.placing import on_its_machine
from benchmark_assets.runner.planned import plan_all
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest
from project import Project, environment
from resources.rig import dead_address

CELL = Cell("m", "mine", "direct", "pi")


@pytest.mark.parametrize(
    ("read", "given"),
    [
        (postgres_address, "postgresql://me:s3cret@db/x"),
        (postgres_address, "postgresql://me@db/x?password=s3cret"),
        (postgres_address, "postgresql://me:s3cret/2@db/x"),
        (postgres_address, "postgresql://me:12/s3cret@db/x"),
        (postgres_address, "postgresql://me:12#s3cret@db/x"),
        (postgres_address, "host=db password=s3cret"),
        (postgres_address, "mysql://me:s3cret@db/x"),
        (redis_address, "redis://:s3cret@db/0"),
        (redis_address, "redis://db:s3cret"),
        (redis_address, "redis://db/s3cret"),
        (redis_address, "redis://[s3cret"),
        (redis_address, ""),
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(read, given):
    with pytest.raises(CtxbenchError, match=r"--(postgres|redis)\b") as raised:
        read(given)
    assert "s3cret" not in str(raised.value)


def test_addresses_are_taken_as_people_write_them(monkeypatch):
    assert postgres_address(" POSTGRES://me@db/x?sslmode=require") == "postgresql://me@db/x?sslmode=require"
    assert redis_address("rediss://db/0") == "rediss://db/0?ssl_cert_reqs=required"
    monkeypatch.setenv("REDIS_PASSWORD", "a/b:c@d#%41")
    url = urlsplit(with_password("redis://me@[::1]:7/0"))
    assert (url.username, unquote(url.password), url.hostname, url.port) == ("me", "a/b:c@d#%41", "::1", 7)


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("coordinator") / "project")
    project.write("mine.py", "class Mine: ...\n")
    project.write("prompts/system.txt", "Be brief.\n")
    project.study(
        models={"m": {"litellm": "openai/m", "price": "free"}},
        devices={"pi": {"machine": "attic"}, "local": {}},
        plugins={"mine": "mine.py:Mine"},
        strategies=["mine"],
        prompts="prompts",
    )
    experiment = choose(str(project.path / "study.yaml"), project.home().path)
    suite, folder = experiment.study.suites["records"], experiment.home.suite("records")
    folder.capture(suite)
    folder.promote(suite)
    folder.build(suite, 0)
    with closing(Ledger(experiment.home.ledger, Decimal(1))) as ledger:
        plan_all(Workload(experiment, "records", ledger))
    experiment.remember()
    return project


@pytest.fixture
def mounted(planned, tmp_path, monkeypatch):
    """The project as the worker `attic` sees it, at another path."""
    shutil.copytree(planned.path, tmp_path / "mount")
    (tmp_path / "mount/.ctxbench/study/fleet.json").write_text("{}")
    monkeypatch.setenv(WORKER, "attic")
    return tmp_path / "mount"


def admitted(mounted, cell=CELL, **tags):
    experiment = recall(Home(mounted / ".ctxbench/study"))
    run = dg.DagsterRun("job", tags=tags)
    with (
        closing(Ledger(experiment.home.ledger, Decimal(1))) as ledger,
        on_its_machine(experiment, "records", cell, ledger, run) as work,
    ):
        return work


def test_a_worker_finds_the_studys_files_under_its_own_mount(mounted):
    work = admitted(mounted)
    assert work.strategy("mine").target == f"{mounted}/mine.py:Mine"
    assert (work.study.prompts, work.experiment.folder) == (mounted / "prompts", mounted)


@pytest.mark.parametrize(
    ("pattern", "why"),
    [
        ("mine.py", "differ from those"),
        ("prompts/system.txt", "differ from those"),
        ("**/data/*.jsonl", "does not match its hash"),
        ("**/labels/*.jsonl", "does not match its hash"),
    ],
)
def test_a_worker_refuses_files_that_are_not_the_coordinators(mounted, pattern, why):
    for file in mounted.glob(pattern):
        file.write_text(file.read_text() + "# more")
    with pytest.raises(CtxbenchError, match=why):
        admitted(mounted)


def test_a_worker_refuses_another_version_and_a_folder_that_shares_no_locks(mounted):
    with pytest.raises(CtxbenchError, match=r"the coordinator 0\.0\.1"):
        admitted(mounted, **{VERSION: "0.0.1"})
    with pytest.raises(CtxbenchError, match="is a copy"):
        admitted(mounted, **{LAUNCHED_BY: "command line"})
    with Home(mounted / ".ctxbench/study").run_lock():
        assert admitted(mounted, **{LAUNCHED_BY: "command line"})


def test_a_cell_is_refused_on_any_machine_but_its_own(mounted, monkeypatch):
    with pytest.raises(CtxbenchError, match="is on `coordinator`"):
        admitted(mounted, Cell("m", "mine", "direct", "local"))
    for elsewhere in (lambda: monkeypatch.setenv(WORKER, "cellar"), lambda: monkeypatch.delenv(WORKER)):
        elsewhere()
        with pytest.raises(CtxbenchError, match="is on `attic`"):
            admitted(mounted)


def test_results_that_arrive_changed_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "SECONDS_TO_SHOW", 0)
    (file := Home(tmp_path).partition("answers", "records", CELL.key)).parent.mkdir(parents=True)
    file.write_text("rows")
    checks.check_results(Home(tmp_path), "records", CELL, sha256 := file_digest(file))
    file.write_text("row")
    with pytest.raises(CtxbenchError, match="does not match"):
        checks.check_results(Home(tmp_path), "records", CELL, sha256)


def test_commands_say_what_a_fleet_lacks_and_change_nothing(project):
    project.study(
        models={"m": {"litellm": "openai/m", "price": "free"}}, devices={"pi": {"machine": "attic"}}
    )
    assert "machine `attic`, and this home has no fleet" in project.ctxbench("run", exits=2).stderr
    assert "ctxbench fleet init" in project.ctxbench("fleet", "worker", "pi", exits=2).stderr
    with dead_address() as dead:
        servers = ["--postgres", dead.replace("http", "postgresql"), "--redis", dead.replace("http", "redis")]
        assert "Cannot use Redis" in project.ctxbench("fleet", "init", *servers, exits=2).stderr
    assert not project.home().path.exists()


WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys("celery kombu redis psycopg2 dagster_celery dagster_postgres".split()))
from benchmark_assets.cli import main, ui
from benchmark_assets.pipeline import definitions
main.app(["run", "--no-models"], standalone_mode=False)
sys.argv = f"ctxbench fleet init --postgres postgresql:{sys.argv[1]} --redis redis:{sys.argv[1]}".split()
main.main()
"""


def test_one_machine_needs_nothing_of_the_extra(project):
    project.study()
    with dead_address() as dead:
        command = [sys.executable, "-c", WITHOUT_THE_EXTRA, dead.removeprefix("http:")]
        done = subprocess.run(command, cwd=project.path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 2 and "pip install 'ctxbench[fleet]'" in done.stderr, done.stderr
    assert project.column("select count(*) from retrieval") == [6]
