"""Runs a suite's race, with a Dagster run for each cell and look."""

from collections import defaultdict
from collections.abc import Sequence

from benchmark_assets.pipeline.launcher import Launcher, Placed
from benchmark_assets.results.views import results_of, rows
from benchmark_assets.runner.race import Race
from benchmark_partitions.cells import Cell

_OUT_OF_MONEY = """
    from stored.current where suite = ? and list_contains(?, cell) and list_contains(?, task_id)
    and 'budget_stop' in (status, judge_stop) limit 1"""


def race(
    launcher: Launcher, suite: str, entered: Sequence[Cell], limit: int | None, margin: float, retry: bool
) -> list[str]:
    """Returns what kept workers from finishing their cells."""
    work, faults = launcher.receipts.work(suite), launcher.faults
    unfinished, asked = list[str](), defaultdict[Cell, frozenset[str]](frozenset)

    def out_of_money(cells: Sequence[Cell], tasks: frozenset[str]) -> bool:
        with results_of(work.home) as connection:
            return bool(rows(connection, _OUT_OF_MONEY, suite, [cell.key for cell in cells], list(tasks)))

    def launch(cells: Sequence[Cell], tasks: frozenset[str]) -> bool:
        """Only the tasks that are new to a cell, so that a failed attempt is retried once."""
        by_new = defaultdict[frozenset[str], list[Placed]](list)
        for cell in cells:
            if new := tasks - asked[cell]:
                by_new[new].append((suite, cell))
            asked[cell] |= tasks
        for cell in set(entered).difference(cells) if len(cells) > 1 else ():  # a look names all that are in
            launcher.progress.forecast.settle(f"{suite}/answers {cell.key}")
        for new, placed in by_new.items():
            unfinished.extend(launcher.cells(placed, new, retry))
        return not (unfinished or (launcher.faults > faults and out_of_money(cells, tasks)))

    sign = launcher.receipts.begin(launcher.receipts.race(suite, entered, limit, margin))
    Race(work, limit, margin, launch, launcher.say).run(entered)
    if not unfinished and launcher.faults == faults:
        sign()
    return unfinished
