"""Results in groups that compare fairly: one strategy or cell, at one scale, in one wording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmark_assets.results.statistics import Rate, rate
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell

Group = dict[str, Any]


@dataclass(frozen=True)
class Results:
    """One suite's retrieval or attempts. `source` joins what is planned to what is measured."""

    connection: Connection
    suite: str
    source: str

    @classmethod
    def retrieval(cls, connection: Connection, suite: str) -> "Results":
        joined = "stored.planned_retrieval p left join stored.retrieval r on r.retrieval_id = p.id"
        return cls(connection, suite, joined)

    @classmethod
    def attempts(cls, connection: Connection, suite: str) -> "Results":
        return cls(
            connection, suite, "stored.planned_answers p left join stored.grades r on r.grade_id = p.id"
        )

    def groups(self, figures: str) -> list[Group]:
        """Those with at least one result, in the study's order."""
        sql = f"""
            select p.key, p.scale, p.wording, count(*) as planned, count(r.task_id) as measured, {figures}
            from {self.source} where p.suite = ? group by p.key, p.rank, p.scale, p.wording
            having measured > 0 order by p.wording desc, p.scale, p.rank"""
        return rows(self.connection, sql, self.suite)

    def rates(self, column: str, *within: str) -> dict[tuple[Any, ...], Rate]:
        """How often a column is true, by key, scale, wording and `within`. Null is left out."""
        names = ", ".join(["p.key", "p.scale", "p.wording", *within])
        sql = f"""
            select {names}, count(*) filter ({column}), count(*), count(distinct task_id)
            from {self.source} where p.suite = ? and {column} is not null group by {names}, cluster"""
        clusters, tasks = defaultdict(list), defaultdict[tuple[Any, ...], int](int)
        for *key, hits, trials, distinct in self.connection.execute(sql, [self.suite]).fetchall():
            clusters[tuple(key)].append((hits, trials))
            tasks[tuple(key)] += distinct
        return {key: rate(found, tasks[key]) for key, found in clusters.items()}


def place(group: Group) -> tuple[Any, ...]:
    return group["key"], group["scale"], group["wording"]


def cell_labels(groups: Sequence[Group]) -> tuple[list[dict[str, str]], str]:
    """Each group's labels that tell it from the others, and a line with those that all share."""
    labels = [
        {
            **{axis.title(): name for axis, name in vars(Cell.from_key(group["key"])).items()},
            "Records": f"{group['scale']:,}",
            "Wording": group["wording"],
        }
        for group in groups
    ]
    shared = {
        axis: name
        for axis, name in (labels[0] if labels else {}).items()
        if axis != "Strategy" and all(each[axis] == name for each in labels)
    }
    line = ", ".join(f"{axis.lower()} {name}" for axis, name in shared.items())
    return [{axis: name for axis, name in each.items() if axis not in shared} for each in labels], line
