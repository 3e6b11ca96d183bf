"""Weeds a suite's cells by retrieval, runs the rest on more and more tasks, and stops those that lose."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import inf

import numpy as np

from benchmark_assets.results.advice.advice import Criteria, Doubt, advise
from benchmark_assets.results.advice.costs import costs_of
from benchmark_assets.results.advice.outcomes import ENOUGH_BROUGHT
from benchmark_assets.results.advice.race import Floats, looks, losers
from benchmark_assets.results.advice.weeding import Retrieval, retrievals, weeded, why_weeded
from benchmark_assets.results.contract import DroppedRow
from benchmark_assets.results.parquet import read_rows, write_rows
from benchmark_assets.results.views import Connection, results_of
from benchmark_assets.runner.workload import Workload
from benchmark_assets.strategies.loading import CEILING, FLOOR
from benchmark_partitions.cells import Cell
from benchmark_tasks.data.files import digest
from benchmark_tasks.suites.task import Task

SELDOM_CALLS = "auto"  # it has no retrieval to go by, and answers most questions with no model

_SCORES = """
    select cell, cluster, count(*) filter (correct), count(*) from stored.valid
    where suite = ? and list_contains(?, task_id) and correct is not null and not resumable
        and judge_reliable is not false
    group by all"""
# Retrieval is measured on every task before a race starts, so it tells of an overrun that is still to come.
_OVER_BUDGET = """
    select cell from stored.current where suite = $1 and over_budget
    union select strategy from retrieval where suite = $1 and over_budget and list_contains($2, scale)"""
_FAILING = """
    select cell from stored.current where suite = ?
    and (not valid or status = 'does_not_fit' or status = 'error' and stored.is_fault(coalesce(reason, '')))
"""
_SETTLED_BY_RUNNING = {Doubt.STALE, Doubt.NO_RIVAL, Doubt.UNMEASURED, Doubt.OPEN_RIVAL}


@dataclass(frozen=True)
class _Draw:
    """The clusters that decide a race, in their order, with their trials and the tasks run by each look.

    `retrieved` is what the strategies that need no model deliver on those tasks.
    """

    clusters: Sequence[str]
    sizes: Floats
    rounds: Sequence[tuple[int, frozenset[str]]]
    retrieved: Mapping[str, Retrieval]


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

    @property
    def _scales(self) -> list[int]:
        return [store.scale for store in self.work.answered_stores]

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

    def _keys(self, sql: str, *values: object) -> set[str]:
        with results_of(self.work.home) as connection:
            return {key for [key] in connection.execute(sql, [self.work.name, *values]).fetchall()}

    def _unfair(self, cells: Sequence[Cell]) -> set[str]:
        """Those that may put no other out: one that passes its budget is no pick, and `none` seldom is."""
        over = self._keys(_OVER_BUDGET, self._scales)
        return {cell.key for cell in cells if cell.base == FLOOR or over & {cell.key, cell.strategy}}

    def _drop(self, cell: Cell, leader: Cell, reason: str) -> DroppedRow:
        """As it stands before any answer."""
        return DroppedRow(
            suite=self.work.name,
            cell=cell.key,
            look=0,
            tasks=0,
            accuracy=None,
            leader=leader.key,
            leader_accuracy=None,
            odds=None,
            dropped_at=datetime.now(UTC).isoformat(timespec="seconds"),
            grade_id=next(self.work.attempts(cell)).grade_id,
            reason=reason,
        )

    def _weeds(self, cells: Sequence[Cell], draw: _Draw, unfair: set[str]) -> list[DroppedRow]:
        """A cell is weeded out only by one that differs in its strategy alone, and has not failed."""
        alike, found = defaultdict[Cell, dict[str, Cell]](dict), []
        for cell in cells:
            if cell.strategy in draw.retrieved:
                alike[replace(cell, strategy="")][cell.strategy] = cell
        unfit = unfair | self._keys(_FAILING)
        for own in alike.values():
            field = {name: draw.retrieved[name] for name in own}
            witnesses = [name for name, cell in own.items() if cell.key not in unfit]
            for name, rival in weeded(field, self.margin, witnesses).items():
                found.append(self._drop(own[name], own[rival], why_weeded(field, name, rival)))
        return found

    def _losers(self, look: int, cells: Sequence[Cell], draw: _Draw, unfair: set[str]) -> list[DroppedRow]:
        count, tasks = draw.rounds[look - 1]
        with results_of(self.work.home) as connection:
            right, scored = self._scores(connection, cells, draw.clusters[:count], tasks)
            cheaper = np.array(self._cheaper(connection, cells))
        fair = np.array([cell.key not in unfair for cell in cells])
        accuracy = right.sum(axis=1) / np.maximum(1, scored.sum(axis=1))
        leader = int(np.where(fair, right.sum(axis=1), -1).argmax())
        if right[leader].any():
            stands = f"{accuracy[leader]:.2f} after {len(tasks):,} of {len(draw.rounds[-1][1]):,} tasks"
            self.say(f"{self.work.name}/race: {cells[leader].key} leads so far, at {stands}.")
        return [
            replace(
                self._drop(cells[at], cells[leader], "its answers fell clearly behind"),
                look=look,
                tasks=len(tasks),
                accuracy=float(accuracy[at]),
                leader_accuracy=float(accuracy[leader]),
                odds=odds,
            )
            for at, odds in losers(right, scored, draw.sizes, cheaper, self.margin, fair).items()
        ]

    def _keep(self, entered: Sequence[Cell], dropped: Sequence[DroppedRow]) -> None:
        """What an earlier race found of other cells stays, as does the time of a drop that is found again."""
        file = self.work.home.partition("dropped", self.work.name, "race")
        before = {row["cell"]: row for row in read_rows(file)}
        kept = [row for key, row in before.items() if Cell.from_key(key) not in entered]
        for row in map(vars, dropped):
            old = before.get(row["cell"], {})
            again = all(old.get(name) == row[name] for name in ("grade_id", "tasks"))
            kept.append(row | {"dropped_at": old["dropped_at"]} if again else row)
        write_rows(file, DroppedRow, kept)

    def _draw(self, asked: Sequence[Task]) -> _Draw:
        """As in the advice, people's questions alone decide where there are enough of them."""
        brought = [task for task in asked if task.origin == "brought"]
        deciding = brought if len({task.id for task in brought}) >= ENOUGH_BROUGHT else asked
        trials = Counter(task.cluster for task in deciding)
        order = sorted(trials, key=lambda cluster: digest([self.work.study.seed, cluster]))
        place = {cluster: at for at, cluster in enumerate(order)}
        rounds = [
            (count, frozenset(task.id for task in deciding if place[task.cluster] < count))
            for count in looks(len(order))
        ]
        with results_of(self.work.home) as connection:
            retrieved = retrievals(connection, self.work.name, rounds[-1][1], self._scales)
        return _Draw(order, np.array([trials[cluster] for cluster in order], float), rounds, retrieved)

    def _cheapest_first(self, cells: Sequence[Cell], draw: _Draw) -> list[Cell]:
        """Of each model's cells, those that could be the pick, by the tokens that it is likely to read."""
        models = list(dict.fromkeys(cell.model for cell in cells))

        def tokens(cell: Cell) -> float:
            if found := draw.retrieved.get(cell.strategy):
                return found.tokens
            return 0 if cell.base == SELDOM_CALLS else inf

        return sorted(cells, key=lambda c: (models.index(c.model), c.base in (FLOOR, CEILING), tokens(c)))

    def _eliminate(
        self, entered: Sequence[Cell], draw: _Draw, every_task: frozenset[str]
    ) -> list[DroppedRow] | None:
        """`oracle` and the cells that stay in answer every task. Returns the rest, or None if it stopped."""
        name, unfair = self.work.name, self._unfair(entered)
        cells = [cell for cell in entered if cell.base != CEILING]
        alongside = [cell for cell in entered if cell not in cells]
        dropped = self._weeds(cells, draw, unfair)
        witnesses = {row.leader for row in dropped}
        for row in dropped:
            self.say(f"{name}/race: weeded out {row.cell} with no model asked: {row.reason}.")
            cells.remove(Cell.from_key(row.cell))
        for look, (_, tasks) in enumerate([*draw.rounds[:-1], (0, every_task)], start=1):
            last = look == len(draw.rounds) or len(cells) <= 1
            if not self.launch([*cells, *alongside], every_task if last else tasks):
                return None
            before, unfair = unfair, self._unfair(entered)
            if dropped and unfair - before:
                self.say(f"{name}/race: a cell passed its context budget, so the losers are let back in.")
                return self._eliminate(entered, draw, every_task)
            if witnesses and (failing := witnesses & self._keys(_FAILING)):
                self.say(f"{name}/race: {min(failing)} failed, so those that it weeded out are let back in.")
                return self._eliminate(entered, draw, every_task)
            if last:
                break
            for row in self._losers(look, cells, draw, unfair):
                stood = f"{row.accuracy:.2f} against the leader's {row.leader_accuracy:.2f}"
                self.say(f"{name}/race: dropped {row.cell} after {row.tasks:,} tasks, at {stood}.")
                cells.remove(Cell.from_key(row.cell))
                dropped.append(row)
        return dropped

    def _in_the_way(self, reached: Mapping[str, int], rounds: int) -> list[str]:
        """The dropped cells that alone keep the pick from being sure, if they have tasks left."""
        with results_of(self.work.home) as connection:
            advice = advise(self.work.experiment, connection, self.work.name, Criteria(margin=self.margin))
        if not advice.choice or set(advice.doubts(advice.choice)) - _SETTLED_BY_RUNNING:
            return []
        cells = [*advice.unmeasured, *(rival.cell for rival in advice.choice.open_rivals)]
        return cells if all(reached.get(cell, rounds) < rounds for cell in cells) else []

    def _settle(self, dropped: Sequence[DroppedRow], draw: _Draw) -> None:
        """Dropping a cell takes less evidence than ruling it out, and a race should not cost a sure pick."""
        reached = {row.cell: row.look for row in dropped}
        while reached and (cells := self._in_the_way(reached, len(draw.rounds))):
            for cell in cells:
                self.say(f"{self.work.name}/race: {cell} gets more tasks, to make sure of the pick.")
                if not self.launch([Cell.from_key(cell)], draw.rounds[reached[cell]][1]):
                    return
                reached[cell] += 1

    def run(self, entered: Sequence[Cell]) -> None:
        if not entered:
            return
        asked = [attempt.task for attempt in self.work.attempts(entered[0], self.limit)]
        draw = self._draw(asked)
        entered = self._cheapest_first(entered, draw)
        if (dropped := self._eliminate(entered, draw, frozenset(task.id for task in asked))) is not None:
            self._keep(entered, dropped)
            self._settle(dropped, draw)
