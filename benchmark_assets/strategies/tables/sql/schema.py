"""The tables that a query may read: their columns, what those hold, and the keys that join them."""

import json
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

Sort = Literal["number", "date", "text"]

# Ends the name of a column's twin, which holds the number or ISO date in a cell such as `244 km`.
TWIN = "__value"


@dataclass(frozen=True)
class Column:
    """`name` needs no quotes in SQL. `doubt` gives the two readings of a cell that has two."""

    table: str
    name: str
    heading: str
    sort: Sort
    twinned: bool
    samples: tuple[str, ...]
    distinct: int
    filled: int
    years: bool = False
    doubt: str = ""

    @property
    def value(self) -> str:
        """The column to sort, compare and add up by."""
        return self.name + TWIN * self.twinned

    @property
    def is_time(self) -> bool:
        return self.sort == "date" or self.years


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    rows: int

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)


@dataclass(frozen=True)
class Link:
    """A foreign key."""

    table: str
    column: str
    parent: str
    key: str

    def other(self, table: str) -> str:
        return self.parent if table == self.table else self.table


@dataclass(frozen=True)
class Schema:
    """`latest` is the date of the newest record, which stands for today if a question has no date.

    Where records are `versioned`, the tables hold the latest of each.
    """

    tables: dict[str, Table]
    links: tuple[Link, ...]
    latest: str
    versioned: bool = False

    def columns(self) -> Iterator[Column]:
        return (column for table in self.tables.values() for column in table.columns)

    def is_key(self, column: Column) -> bool:
        place = (column.table, column.name)
        return any(place in ((link.table, link.column), (link.parent, link.key)) for link in self.links)

    def path(self, start: Collection[str], end: str) -> list[Link] | None:
        """The fewest keys that lead from any of some tables to another, or None if none do."""
        paths: dict[str, list[Link]] = {table: [] for table in start}
        waiting = deque(start)
        while waiting and end not in paths:
            table = waiting.popleft()
            for link in self.links:
                if table in (link.table, link.parent) and link.other(table) not in paths:
                    paths[link.other(table)] = [*paths[table], link]
                    waiting.append(link.other(table))
        return paths.get(end)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Schema":
        given = json.loads(text)
        tables = {
            name: Table(
                name,
                tuple(Column(**each | {"samples": tuple(each["samples"])}) for each in table["columns"]),
                table["rows"],
            )
            for name, table in given["tables"].items()
        }
        return cls(
            tables,
            tuple(Link(**link) for link in given["links"]),
            given["latest"],
            given["versioned"],
        )
