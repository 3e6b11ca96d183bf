import os

import pytest

from project import Project, first_record
from scripted import ScriptedServer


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
