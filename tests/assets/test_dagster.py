import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import dagster as dg
import httpx
import pytest
from playwright.sync_api import expect

from benchmark_assets.home.experiment import choose
from benchmark_assets.pipeline.graph import definitions_of
from benchmark_assets.pipeline.instance import MODULE
from project import BIN, CHECKOUT, environment, served


def test_the_graph_runs_from_candidate_to_report_and_loading_it_opens_no_data(project):
    suites = {name: {"kind": "records", "data": "not-there"} for name in ("a", "b-2")}
    project.study(suites=suites, strategies=["none", "lookup"])
    definitions = definitions_of(choose(str(project.path / "study.yaml"), project.path / "home"))
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    parents = {key: {dep.asset_key.to_user_string() for dep in spec.deps} for key, spec in specs.items()}
    assert {key: found for key, found in parents.items() if not key.startswith("b-2")} == {
        "a/candidate": set(),
        "a/snapshot": {"a/candidate"},
        "a/store": {"a/snapshot"},
        "a/retrieval": {"a/store"},
        "a/answers": {"a/store"},
        "a/grades": {"a/answers"},
        "a/audits": {"a/grades"},
        "report": {"a/retrieval", "a/audits", "b-2/retrieval", "b-2/audits"},
    }
    assert specs["a/grades"].partitions_def.get_partition_keys() == [
        "granite__none__direct__local",
        "granite__lookup__direct__local",
    ]
    assert not (project.path / "home").exists()


def test_dagsters_own_command_reports_on_an_empty_home(tmp_path):
    if not (CHECKOUT / ".venv" / "installed").exists():
        pytest.skip("`make install` has not built .venv")
    done = subprocess.run(
        ["bash", "-c", "source .venv/bin/activate && dagster asset materialize --select report"],
        cwd=CHECKOUT,
        env=environment(CTXBENCH_HOME=str(tmp_path), DAGSTER_DISABLE_TELEMETRY="1"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for name in ("index.html", "report.md"):
        page = (tmp_path / "report" / name).read_text()
        assert "Nothing is measured yet." in page and "ctxbench run" in page


@pytest.mark.slow
def test_env_points_dagster_at_the_home(project):
    exports = project.ctxbench("env", "--home", "it's $HOME").stdout
    shown = subprocess.check_output(["sh", "-c", f'{exports}echo "$DAGSTER_HOME"'], text=True)
    assert shown == f"{project.path}/it's $HOME/dagster\n"


@contextmanager
def ui(project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen(
        [BIN / "ctxbench", "ui", "--port", str(port)], cwd=project.path, env=environment()
    )
    try:
        for _ in range(800):
            with suppress(httpx.TransportError):
                httpx.get(f"http://127.0.0.1:{port}/server_info", trust_env=False)
                break
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.send_signal(signal.SIGTERM)
        process.wait()
    assert not project.left_running()


@pytest.mark.slow
def test_a_study_that_has_never_run_is_launched_from_the_ui_and_ends_at_its_report(project, model, page):
    project.write(".env", "MY_KEY=sk-not-for-show\n")
    project.study(models={"m": served(model, api_key_env="MY_KEY")}, strategies=["lookup"])
    with ui(project) as url:
        page.goto(f"{url}/assets/records/answers?view=lineage&lineageScope=neighbors&lineageDepth=5")
        for stage in ("snapshot", "store", "answers", "grades", "audits", "report"):
            expect(page.get_by_text(stage, exact=True).last).to_be_visible()
        assert not project.home().results.exists()

        page.goto(f"{url}/locations/{MODULE}/jobs/measure/playground")
        expect(page.get_by_text("MY_KEY").first).to_be_visible()
        assert "sk-not-for-show" not in page.content()
        page.get_by_role("button", name="Launch Run").click()
        expect(page.get_by_text("Success", exact=True).first).to_be_visible(timeout=240_000)

        page.goto(f"{url}/assets/report")
        expect(page.get_by_text("provisional", exact=True)).to_be_visible()
        expect(page.get_by_text("Unsynced")).to_have_count(0)
        with page.expect_popup() as opened:
            page.get_by_role("link", name="index.html").first.click()
        expect(opened.value.locator("body")).to_contain_text("6 of 6 attempts")
    assert project.column("select status from attempts") == ["answered"] * 6
