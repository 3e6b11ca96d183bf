"""Which cell was right in which trial. A trial is one task, at one scale, in one repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark_assets.results.statistics import Difference, Rate, difference, rate
from benchmark_assets.results.views import Connection

Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]

# So many questions that people wrote decide a pick, and with fewer it is never sure.
ENOUGH_BROUGHT = 20

ANSWERABLE = "coalesce(len(expected) > 0, true) or rubric is not null"

# An attempt that the next run takes up again says nothing of its cell yet.
_TRIALS = f"""
    select list_position($2::text[], cell) - 1 as cell, correct, behaviour, cluster,
        origin is not distinct from 'brought' as brought, {ANSWERABLE} as answerable,
        dense_rank() over (order by task_id) - 1 as task,
        dense_rank() over (order by task_id, scale, repeat) - 1 as trial
    from stored.valid
    where suite = $1 and list_contains($2::text[], cell) and correct is not null and not resumable"""


@dataclass(frozen=True)
class Outcomes:
    """A suite's results as arrays by trial. `right` and `scored` also have a row for each cell."""

    cells: Sequence[str]
    right: Flags
    scored: Flags
    task: Counts
    cluster: NDArray[np.generic]
    behaviour: NDArray[np.generic]
    brought: Flags
    answerable: Flags

    @classmethod
    def read(cls, connection: Connection, suite: str, cells: Sequence[str]) -> "Outcomes":
        found = connection.execute(_TRIALS, [suite, list(cells)]).fetchnumpy()
        cell, trial = (np.asarray(found[name], np.int64) for name in ("cell", "trial"))
        first = np.unique(trial, return_index=True)[1]
        right, scored = np.zeros((2, len(cells), len(first)), bool)
        right[cell, trial], scored[cell, trial] = found["correct"], True
        types = {"task": np.int64, "cluster": str, "behaviour": str, "brought": bool, "answerable": bool}
        by_trial: dict[str, NDArray[Any]] = {
            name: np.asarray(found[name])[first].astype(each) for name, each in types.items()
        }
        return cls(cells, right, scored, **by_trial)

    def _where(self, kept: Flags) -> "Outcomes":
        arrays = {name: each[..., kept] for name, each in vars(self).items() if name != "cells"}
        return Outcomes(self.cells, **arrays)

    def of(self, behaviour: str) -> "Outcomes":
        return self._where(self.behaviour == behaviour)

    def with_answers(self) -> "Outcomes":
        """Without the questions whose right reply is that the data does not say."""
        return self._where(self.answerable)

    def brought_tasks(self, cell: str) -> int:
        return len(np.unique(self.task[self._row(cell)[1] & self.brought]))

    def deciding(self, cells: Sequence[str]) -> "Outcomes":
        """People's questions alone, if one of the cells has answered enough of them. Otherwise all."""
        enough = any(self.brought_tasks(cell) >= ENOUGH_BROUGHT for cell in cells)
        return self._where(self.brought) if enough else self

    def _row(self, cell: str) -> tuple[Flags, Flags]:
        at = self.cells.index(cell)
        return self.right[at], self.scored[at]

    def _by_cluster(self, kept: Flags, *columns: Flags) -> tuple[list[tuple[int, ...]], int]:
        """Each cluster's sums of the columns and its trials, and the number of distinct tasks."""
        place = np.unique(self.cluster[kept], return_inverse=True)[1]
        sums = (np.bincount(place, each[kept]).astype(int).tolist() for each in (*columns, kept))
        return list(zip(*sums, strict=True)), len(np.unique(self.task[kept]))

    def tasks(self, cell: str) -> int:
        return len(np.unique(self.task[self._row(cell)[1]]))

    def any_right(self, cell: str) -> bool:
        return bool(self._row(cell)[0].any())

    def accuracy(self, cell: str) -> Rate | None:
        right, scored = self._row(cell)
        clusters, tasks = self._by_cluster(scored, right)
        return rate([(hits, trials) for hits, trials in clusters], tasks) if tasks else None

    def paired(self, first: str, second: str, family: int = 1) -> Difference | None:
        """The first's accuracy less the second's, over the trials scored in both. None if there is none."""
        (one, has_one), (other, has_other) = self._row(first), self._row(second)
        clusters, tasks = self._by_cluster(has_one & has_other, one & ~other, other & ~one)
        return difference(clusters, tasks, family) if tasks else None
