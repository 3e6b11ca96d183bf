"""The tables that a query may read: their columns, what those hold, and the keys that join them."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from benchmark_assets.strategies.tables.columns import Sort
from benchmark_tasks.data.sql.names import literal

# Ends the name of a column's twin, which holds the number or ISO date in a cell such as `244 km`.
TWIN = "__value"


@dataclass(frozen=True)
class Column:
    """`name` needs no quotes in SQL. `doubt` gives the two readings of a cell that has two.

    It `names_rows` if questions call a row by it, and `is_id` if it is a key beside such a name.
    """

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
    names_rows: bool = False
    is_id: bool = False

    @property
    def value(self) -> str:
        """The column to sort, compare and add up by."""
        return self.name + TWIN * self.twinned

    @property
    def is_time(self) -> bool:
        return self.sort == "date" or self.years

    @property
    def is_numeric(self) -> bool:
        """Whether its cells are stored as numbers."""
        return self.sort == "number" and not self.twinned

    def literal(self, cell: str) -> str:
        """One of its cells, as a query writes it."""
        return cell if self.is_numeric else literal(cell)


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

    @property
    def ends(self) -> tuple[tuple[str, str], ...]:
        return (self.table, self.column), (self.parent, self.key)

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
        return any((column.table, column.name) in link.ends for link in self.links)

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
