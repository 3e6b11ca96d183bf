import pytest

from benchmark_tasks import code_digest


@pytest.mark.parametrize(
    ("module", "covered", "left_out"),
    [
        (
            "benchmark_tasks.suites.conversations.suite",
            "grading/values.py",
            "layers_suite/suite.py",
        ),
        ("benchmark_tasks.grading", "grading/units.py", "records_suite/suite.py"),
        ("benchmark_assets.harnesses.openclaw.harness", "harnesses/proxy.py", "benchmark_resources/chat.py"),
    ],
)
def test_a_digest_covers_what_a_module_imports_from_its_own_part(monkeypatch, module, covered, left_out):
    files = []
    monkeypatch.setattr(code_digest, "file_digest", lambda file: files.append(file.as_posix()))
    code_digest.own_digest.__wrapped__(module)
    assert any(file.endswith(covered) for file in files)
    assert not any(file.endswith(left_out) for file in files)
