"""A cell runs only on its device's machine, and only if that sees the same bytes as the coordinator."""

import time
from collections.abc import Iterable

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.fleet.settings import COORDINATOR, this_worker
from benchmark_assets.results.parquet import read_rows
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest
from benchmark_tasks.suites.folder import SuiteFolder

# NFS can take a minute to show one machine what another has written.
SECONDS_TO_SHOW = 65


def worker_of(study: Study, cell: Cell) -> str:
    return study.devices[cell.device].machine or COORDINATOR


def check_fleet(experiment: Experiment, cells: Iterable[Cell]) -> None:
    for cell in () if experiment.home.fleet.exists() else cells:
        if machine := experiment.study.devices[cell.device].machine:
            raise CtxbenchError(
                f"The device `{cell.device}` is on the machine `{machine}`, and this home has no fleet. Set "
                "one up with `ctxbench fleet init`, remove `machine`, or leave the device out with --only."
            )


def check_machine(experiment: Experiment, cell: Cell) -> None:
    check_fleet(experiment, [cell])
    if (worker := worker_of(experiment.study, cell)) != this_worker():
        raise CtxbenchError(
            f"The device `{cell.device}` is on `{worker.lstrip('_')}`, so {cell.key} is not run here. "
            "Launch it with `ctxbench run`, or from the UI."
        )


def check_data(folder: SuiteFolder) -> None:
    manifest = folder.manifest()
    stores = (store.sha256 for store in manifest.stores)
    for sha256 in {manifest.snapshot.sha256, manifest.tasks_sha256, *stores}:
        file = next(folder.path.glob(f"*/{sha256}.jsonl"), None)
        if not file or file_digest(file) != sha256:
            raise CtxbenchError(
                f"{sha256}.jsonl in {folder.path} {'does not match its hash' if file else 'is missing'}. "
                "Check the shared folder. `ctxbench run` builds the stores anew."
            )


def check_plan(work: Workload, cell: Cell) -> None:
    """The keys are hashes of all that could change a reply, so equal keys mean equal code and files."""
    planned = read_rows(work.home.partition("planned_answers", work.name, cell.key), ["id"])
    if [row["id"] for row in planned] != [attempt.grade_id for attempt in work.attempts(cell)]:
        raise CtxbenchError(
            "Its code, plug-ins, prompts or weights differ from those that the coordinator planned with. "
            "Give both the same ctxbench and the same files, restart the worker, and use `ctxbench run`."
        )


def check_locks(home: Home) -> None:
    """For a run whose launcher holds the run lock. Indexes are built under such locks too."""
    with home.if_idle() as idle:
        if idle:
            raise CtxbenchError(
                f"It does not see the coordinator's lock on {home.path}. Either the command has ended, or "
                "this folder is a copy, or its file system does not share locks. NFSv4 does."
            )


def check_results(home: Home, suite: str, cell: Cell, sha256: str) -> None:
    file, deadline = home.partition("answers", suite, cell.key), time.monotonic() + SECONDS_TO_SHOW
    while not (file.exists() and file_digest(file) == sha256):
        if time.monotonic() > deadline:
            raise CtxbenchError(f"{file} does not match the hash of what it wrote. Check the shared folder.")
        time.sleep(1)
