"""The Dagster instance inside a home."""

import tempfile
from pathlib import Path

import dagster as dg
from filelock import FileLock

from benchmark_assets.home import Home

_SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs: {module: dagster.core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
concurrency:
  runs: {max_concurrent_runs: 1}
"""


def make_instance(home: Home) -> None:
    """Built aside and then moved, since Dagster cannot open databases that a kill left half made."""
    home.create()
    with FileLock(home.path / "dagster.lock"):
        if home.dagster.exists():
            return
        with tempfile.TemporaryDirectory(dir=home.path, prefix=".dagster") as aside:
            draft = Path(aside) / "dagster"
            draft.mkdir()
            (draft / "dagster.yaml").write_text(_SETTINGS, encoding="utf-8")
            with dg.DagsterInstance.from_config(str(draft)) as instance:
                instance.get_runs(limit=1)
                instance.get_asset_keys()
            draft.rename(home.dagster)


def open_instance(home: Home) -> dg.DagsterInstance:
    make_instance(home)
    return dg.DagsterInstance.from_config(str(home.dagster))
