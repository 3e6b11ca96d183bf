import os
from pathlib import Path

import pytest

from project import Project, first_record
from scripted import ScriptedServer

# Files of tests that each run a whole study, which `make test` leaves to `make test-slow`.
SLOW_FILES = """
    advice/test_advise advice/test_confidence assets/test_bad_input assets/test_extending assets/test_init
    assets/test_judge assets/test_money assets/test_plugins assets/test_report_pages assets/test_resume
    assets/test_reuse assets/test_selector code_tools/test_runs export/test_export layers/test_scenarios
    notes/test_study retention/test_retention_study
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow = {Path(__file__).parent / f"{name}.py" for name in SLOW_FILES.split()}
    assert all(map(Path.exists, slow))
    for item in items:
        if item.path in slow:
            item.add_marker("slow")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture
def model():
    with ScriptedServer(first_record) as server:
        yield server


@pytest.fixture
def page():
    from browser import browser_page

    with browser_page() as opened:
        yield opened


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[-1]}"
    return report
