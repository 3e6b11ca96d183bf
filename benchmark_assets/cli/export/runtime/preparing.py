"""Builds an export's index with its own copy of the code, which shows that the copy is whole."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from benchmark_assets.cli.export.runtime.bundle import source_of
from benchmark_assets.cli.export.runtime.manifest import INDEX, Manifest
from benchmark_assets.cli.export.runtime.stand_ins import FILES
from benchmark_assets.strategies.library import asked_through, plainly, read_store
from benchmark_tasks.data.errors import CtxbenchError


class _NeedsModel(BaseException):
    """No strategy may take it for a failed call, and carry on."""


def _no_model(request: dict[str, Any]) -> str:
    raise _NeedsModel


def _prepared(data: Path) -> dict[str, Any]:
    manifest, folder, ready = Manifest.read(FILES), FILES / INDEX, True
    store, warning = read_store(source_of(manifest, data), folder)
    try:
        with plainly():
            manifest.code().open(store, folder, asked_through(_no_model, manifest.context_budget))
    except _NeedsModel:
        ready = False
    for path in list(folder.iterdir()):
        if path.suffix == ".draft":
            shutil.rmtree(path)
        elif path.suffix in (".lock", ".pieces"):
            path.unlink()
    for path in list(folder.rglob("*")):
        if path.is_dir() and not any(path.iterdir()):
            (path / "empty").touch()  # a wheel holds no empty folder
    return {
        "store": {"sha256": store.sha256, "size": store.size},
        "warning": warning,
        "ready": ready,
        "loaded": sorted({name.partition(".")[0] for name in sys.modules}),
    }


def prepare(data: str, outcome: str) -> None:
    try:
        found = _prepared(Path(data))
    except CtxbenchError as error:
        found = {"error": str(error)}
    Path(outcome).write_text(json.dumps(found), encoding="utf-8")
