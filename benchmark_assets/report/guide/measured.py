"""One suite's results in one home, as the guide reads them."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.results.advice.advice import Advice, advise
from benchmark_assets.results.advice.outcomes import ANSWERABLE, Outcomes
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.record import Store
from benchmark_tasks.data.sql.schema import SCHEMA
from benchmark_tasks.suites.folder import Manifest
from benchmark_tasks.suites.suite import RECORDS

_TRIALS = f"""
    select cell, task_id, question, scale, repeat, cluster, origin is not distinct from 'brought',
        {ANSWERABLE}, correct
    from stored.valid where suite = ? and correct is not null and not resumable order by all"""
_USAGE = """
    select cell, count(reply), avg(cpu_seconds), count(*) filter (busy)
    from stored.valid where suite = ? and not resumable group by cell"""


class Trial(NamedTuple):
    """One task, at one scale, in one repeat, and whether a cell was right in it."""

    cell: str
    task: str
    question: str
    scale: int
    repeat: int
    cluster: str
    brought: bool
    answerable: bool
    correct: bool

    @property
    def key(self) -> tuple[str, str, int, int]:
        """The same in every cell and every home that asked this."""
        return self.task, self.question, self.scale, self.repeat


class Usage(NamedTuple):
    """A cell's replies, the mean CPU time of one, and the attempts that shared the machine."""

    replies: int
    cpu_seconds: float | None
    busy: int


def outcomes_of(trials: Iterable[Trial], cells: Sequence[str]) -> Outcomes:
    """These cells' trials as the arrays from which advice is worked out."""
    own = [trial for trial in trials if trial.cell in cells]
    first = {trial.key: trial for trial in own}
    places = {key: at for at, key in enumerate(first)}
    right, scored = np.zeros((2, len(cells), len(places)), bool)
    for trial in own:
        place = cells.index(trial.cell), places[trial.key]
        right[place], scored[place] = trial.correct, True
    task = np.unique([trial.task for trial in first.values()], return_inverse=True)[1]
    cluster = np.array([trial.cluster for trial in first.values()], str)
    brought = np.array([trial.brought for trial in first.values()], bool)
    answerable = np.array([trial.answerable for trial in first.values()], bool)
    return Outcomes(cells, right, scored, task, cluster, np.full(len(first), ""), brought, answerable)


def _shape(store: Store) -> str:
    with store.path.open("rb") as file:
        tables = json.loads(file.readline()).get(SCHEMA, {}).get("tables", ())
    return "database" if len(tables) > 1 else "table" if tables else "feed"


@dataclass(frozen=True, eq=False)
class Measured:
    """A suite with its advice over all devices."""

    experiment: Experiment
    connection: Connection
    advice: Advice

    @property
    def name(self) -> str:
        return self.advice.suite

    @cached_property
    def manifest(self) -> Manifest:
        return self.experiment.home.suite(self.name).manifest()

    @cached_property
    def data(self) -> str:
        """The kind of data. Records are a table, a database or a feed, as most of their stores are."""
        kind, folder = self.experiment.study.suites[self.name].kind, self.experiment.home.suite(self.name)
        stores = (folder.store(entry) for entry in self.manifest.stores if entry.size and kind == RECORDS)
        shapes = Counter(_shape(store) for store in stores if store.path.exists())
        return max(shapes, key=shapes.__getitem__, default=kind)

    @cached_property
    def by_device(self) -> Mapping[str, Advice]:
        devices = dict.fromkeys(Cell.from_key(key).device for key in self.advice.outcomes.cells)
        if len(devices) == 1:
            return dict.fromkeys(devices, self.advice)
        shared = self.experiment, self.connection, self.name, self.advice.criteria
        return {device: advise(*shared, device) for device in devices}

    @cached_property
    def trials(self) -> list[Trial]:
        return [Trial(*row) for row in self.connection.execute(_TRIALS, [self.name]).fetchall()]

    @cached_property
    def usage(self) -> Mapping[str, Usage]:
        return {cell: Usage(*rest) for cell, *rest in self.connection.execute(_USAGE, [self.name]).fetchall()}

    def why_no_result(self, cell: str) -> str:
        """The advice's reason, cut short for a table or a chart."""
        reason = self.advice.left_out.get(cell, "no result").partition(":")[0]
        return reason.removeprefix("it is ").removeprefix("it ")

    @cached_property
    def origins(self) -> set[str | None]:
        """Who wrote the questions that decided its pick."""
        if self.advice.choice and self.advice.choice.outcomes.brought.all():
            return {"brought"}
        sql = "select distinct origin from stored.valid where suite = ?"
        return {row["origin"] for row in rows(self.connection, sql, self.name)}
