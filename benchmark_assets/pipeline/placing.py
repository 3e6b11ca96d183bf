"""What the assets of a cell do differently when its device is on another machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import dagster as dg

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.fleet.checks import check_data, check_locks, check_machine, check_plan
from benchmark_assets.pipeline.instance import LAUNCHED_BY, VERSION
from benchmark_assets.pipeline.stages import run_of
from benchmark_assets.runner.cell import export_answers
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest


@contextmanager
def on_its_machine(
    experiment: Experiment, suite: str, cell: Cell, ledger: Ledger, run: dg.DagsterRun
) -> Iterator[Workload]:
    check_machine(experiment, cell)
    if not experiment.study.devices[cell.device].machine:
        yield Workload(experiment, suite, ledger, run=run_of(run))
        return
    if (ours := version("ctxbench")) != run.tags.get(VERSION, ours):
        raise CtxbenchError(f"It has ctxbench {ours}, and the coordinator {run.tags[VERSION]}. Match them.")
    if LAUNCHED_BY in run.tags and not run.parent_run_id:  # a re-execution from the UI inherits the tag
        check_locks(experiment.home)
    check_data(experiment.home.suite(suite))
    check_plan(work := Workload(experiment, suite, ledger, run=run_of(run)), cell)
    with ledger.alone_at(digest([suite, cell.key])):
        yield work


def take_over_rows(work: Workload, cell: Cell, ledger: Ledger) -> None:
    """A run or a worker that died has exported nothing, but all that it finished is in the ledger."""
    if work.study.devices[cell.device].machine:
        ledger.calls.write_off_the_dead()
    export_answers(work, cell, ledger)
