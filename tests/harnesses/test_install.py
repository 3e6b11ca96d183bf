"""With stand-ins for Node and npm. CI runs the real ones."""

import pytest

from benchmark_assets.harnesses.openclaw import install as openclaw
from benchmark_tasks.data.errors import CtxbenchError

UNPACKS = "/bin/mkdir -p node_modules/openclaw; echo $@ > node_modules/openclaw/openclaw.mjs"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(openclaw, "folder", lambda: tmp_path / "my cache" / "openclaw")

    def having(**programs):
        for name, script in programs.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o700)

    return having


@pytest.mark.parametrize("version", ["22.20.0", "24.9.1", "25.2.0", "26.0.0", None])
def test_the_wrong_node_is_named_with_the_right_one(machine, version):
    if version:
        machine(node=f"echo v{version} $0")
    found = f"is {version[:-2]}" if version else "no `node`"
    with pytest.raises(CtxbenchError, match=rf"24\.16 or later.*{found}"):
        openclaw.install("openclaw")


def test_an_install_that_fails_is_not_taken_for_one_and_a_whole_one_is_kept(machine):
    machine(node="echo v24.16.0 $0", npm=f"{UNPACKS}; echo disk full >&2; exit 1")
    with pytest.raises(CtxbenchError, match="disk full"):
        openclaw.install("openclaw")
    with pytest.raises(CtxbenchError, match="not installed"):
        openclaw.launcher()
    machine(npm=UNPACKS)
    openclaw.install("OpenClaw")
    machine(npm="exit 1")
    openclaw.install("openclaw")
    [entry] = openclaw.folder().rglob("openclaw.mjs")
    assert openclaw.launcher()[1] == str(entry)
    assert {"--ignore-scripts", f"openclaw@{openclaw.VERSION}"} <= set(entry.read_text().split())
