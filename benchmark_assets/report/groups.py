"""Results in groups that compare fairly: one strategy or cell, at one scale, in one wording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmark_assets.results.statistics import Rate, rate
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell

Group = dict[str, Any]
GroupKey = tuple[Any, ...]  # a group's key, scale and wording, and whatever splits it further

ATTEMPTS = "stored.planned_answers p left join stored.valid r on r.grade_id = p.id"
RETRIEVAL = "stored.planned_retrieval p left join stored.retrieval r on r.retrieval_id = p.id"


@dataclass(frozen=True)
class Results:
    """One suite's retrieval or attempts. `source` joins what is planned to what is measured and valid.

    `unit` is what a scale counts. It is None where each task has its own store, and there is no one size.
    `unpadded` is the scale of a store that stands beside the padded ones, and is asked other tasks.
    """

    connection: Connection
    suite: str
    source: str
    unit: str | None
    unpadded: int | None = None

    def rows(self, sql: str) -> list[Group]:
        """Runs a query whose one parameter is the suite."""
        return rows(self.connection, sql, self.suite)

    def scale_label(self, group: Group) -> dict[str, str]:
        scale = f"{group['scale']:,}" + " (unpadded)" * (group["scale"] == self.unpadded)
        return {self.unit.capitalize(): scale} if self.unit else {}

    def by(self, figures: str, *within: str) -> dict[GroupKey, Group]:
        """Figures of what is measured, by key, scale, wording and `within`."""
        names = ", ".join(["p.key", "p.scale", "p.wording", *within])
        sql = f"""select {names}, {figures} from {self.source}
            where p.suite = ? and r.task_id is not null group by {names}"""
        return {(*place(row), *(row[name] for name in within)): row for row in self.rows(sql)}

    def groups(self, figures: str) -> list[Group]:
        """Figures of each group that has a result, in the study's order."""
        sql = f"""
            select p.key, p.scale, p.wording, count(*) as planned, count(r.task_id) as measured, {figures}
            from {self.source} where p.suite = ? group by p.key, p.rank, p.scale, p.wording
            having measured > 0 order by p.wording desc, p.scale, p.rank"""
        return self.rows(sql)

    def rates(self, column: str, *within: str) -> dict[GroupKey, Rate]:
        """How often a column is true, by key, scale, wording and `within`. Null is left out."""
        names = ", ".join(["p.key", "p.scale", "p.wording", *within])
        sql = f"""
            select {names}, count(*) filter ({column}), count(*), count(distinct task_id)
            from {self.source} where p.suite = ? and {column} is not null group by {names}, cluster"""
        clusters, tasks = defaultdict(list), defaultdict[GroupKey, int](int)
        for *key, hits, trials, distinct in self.connection.execute(sql, [self.suite]).fetchall():
            clusters[tuple(key)].append((hits, trials))
            tasks[tuple(key)] += distinct
        return {key: rate(found, tasks[key]) for key, found in clusters.items()}


def place(group: Group) -> GroupKey:
    return group["key"], group["scale"], group["wording"]


def axis_labels(cell: str) -> dict[str, str]:
    return {axis.title(): name for axis, name in vars(Cell.from_key(cell)).items()}


def cell_labels(results: Results, groups: Sequence[Group]) -> tuple[list[dict[str, str]], str]:
    """Each group's labels that tell it from the others, and a line with those that all share."""
    labels = [
        {
            **axis_labels(group["key"]),
            **results.scale_label(group),
            "Wording": group["wording"],
        }
        for group in groups
    ]
    shared = {
        axis: name
        for axis, name in (labels[0] if labels else {}).items()
        if axis != "Strategy" and all(each[axis] == name for each in labels)
    }
    told = (each for each in shared.items() if each != ("Wording", "own"))
    line = ", ".join(f"{axis.lower()} {name}" for axis, name in told)
    return [{axis: name for axis, name in each.items() if axis not in shared} for each in labels], line
