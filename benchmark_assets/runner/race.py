"""Runs a suite's cells on more and more of its tasks, and stops those that clearly lose."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from benchmark_assets.results.advice.advice import CEILING
from benchmark_assets.results.advice.costs import costs_of
from benchmark_assets.results.advice.race import Floats, looks, losers
from benchmark_assets.results.contract import DroppedRow
from benchmark_assets.results.parquet import read_rows, write_rows
from benchmark_assets.results.views import Connection, results_of
from benchmark_assets.runner.workload import Workload
from benchmark_partitions.cells import Cell
from benchmark_tasks.files import digest

_SCORES = """
    select cell, cluster, count(*) filter (correct), count(*) from stored.valid
    where suite = ? and list_contains(?, task_id) and correct is not null and not resumable
        and judge_reliable is not false
    group by all"""


@dataclass(frozen=True)
class Race:
    """`launch` runs some cells on the tasks with some IDs, and says whether the race can go on.

    Every look is worked out from the results, so a race that was stopped just starts again.
    """

    work: Workload
    limit: int | None
    margin: float
    launch: Callable[[Sequence[Cell], frozenset[str]], bool]
    say: Callable[[str], None]

    def _scores(
        self, connection: Connection, cells: Sequence[Cell], clusters: Sequence[str], tasks: frozenset[str]
    ) -> tuple[Floats, Floats]:
        row, column = (
            {name: at for at, name in enumerate(each)} for each in ([c.key for c in cells], clusters)
        )
        right, scored = np.zeros((2, len(cells), len(clusters)))
        for cell, cluster, *counts in connection.execute(_SCORES, [self.work.name, list(tasks)]).fetchall():
            if cell in row:
                right[row[cell], column[cluster]], scored[row[cell], column[cluster]] = counts
        return right, scored

    def _cheaper(self, connection: Connection, cells: Sequence[Cell]) -> list[list[bool]]:
        costs = list(map(costs_of(connection, self.work.name).get, (cell.key for cell in cells)))
        return [[bool(own and other and own.clearly_below(other)) for other in costs] for own in costs]

    def _losers(
        self, look: int, cells: Sequence[Cell], clusters: Sequence[str], tasks: frozenset[str], sizes: Floats
    ) -> list[DroppedRow]:
        with results_of(self.work.home) as connection:
            right, scored = self._scores(connection, cells, clusters, tasks)
            cheaper = np.array(self._cheaper(connection, cells))
        accuracy = right.sum(axis=1) / np.maximum(1, scored.sum(axis=1))
        leader = int(right.sum(axis=1).argmax())
        return [
            DroppedRow(
                suite=self.work.name,
                cell=cells[at].key,
                look=look,
                tasks=len(tasks),
                accuracy=float(accuracy[at]),
                leader=cells[leader].key,
                leader_accuracy=float(accuracy[leader]),
                odds=odds,
                dropped_at=datetime.now(UTC).isoformat(timespec="seconds"),
                grade_id=next(self.work.attempts(cells[at])).grade_id,
            )
            for at, odds in losers(right, scored, sizes, cheaper, self.margin).items()
        ]

    def _keep(self, entered: Sequence[Cell], dropped: Sequence[DroppedRow]) -> None:
        """What an earlier race found of other cells stays, as does the time of a drop that is found again."""
        file = self.work.home.partition("dropped", self.work.name, "race")
        before = {row["cell"]: row for row in read_rows(file)}
        kept = [row for key, row in before.items() if Cell.from_key(key) not in entered]
        for row in map(vars, dropped):
            old = before.get(row["cell"], {})
            kept.append(old if all(old.get(name) == row[name] for name in ("grade_id", "tasks")) else row)
        write_rows(file, DroppedRow, kept)

    def run(self, entered: Sequence[Cell]) -> None:
        work, name = self.work, self.work.name
        if not (cells := [cell for cell in entered if cell.strategy != CEILING]):
            return
        asked = [attempt.task for attempt in work.attempts(cells[0], self.limit)]
        trials = Counter(task.cluster for task in asked)
        order = sorted(trials, key=lambda cluster: digest([work.study.seed, cluster]))
        sizes, dropped = np.array([trials[cluster] for cluster in order], float), list[DroppedRow]()
        for look, count in enumerate(looks(len(order)), start=1):
            drawn = set(order[:count])
            tasks = frozenset(task.id for task in asked if task.cluster in drawn)
            if not self.launch(cells, tasks):
                return
            if count == len(order):
                break
            for row in self._losers(look, cells, order[:count], tasks, sizes):
                stood = f"{row.accuracy:.2f} against the leader's {row.leader_accuracy:.2f}"
                self.say(f"{name}/race: dropped {row.cell} after {row.tasks:,} tasks, at {stood}.")
                cells.remove(Cell.from_key(row.cell))
                dropped.append(row)
            if len(cells) == 1 and dropped:
                self.say(f"{name}/race: only {cells[0].key} is left.")
                break
        self._keep(entered, dropped)
