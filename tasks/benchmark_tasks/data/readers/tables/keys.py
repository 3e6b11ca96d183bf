"""Finds the foreign keys among several tables: those that are declared, and those that their cells show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.columns import NUMBER, code
from benchmark_tasks.data.readers.tables.layout import Layout
from benchmark_tasks.data.sql.names import folded
from benchmark_tasks.data.sql.schema import ForeignKey

# The share of a column's values that must be another table's keys: if its heading says so, and if not.
NAMED_SHARE, UNNAMED_SHARE = 0.6, 0.95
FEWEST_UNNAMED = 3


class KeyedTable:
    """A table's cells as keys. Columns are named by their labels."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.name = layout, layout.table.name
        self.cells, self.values = cache(self._cells), cache(self._values)

    def _cells(self, column: str) -> list[str]:
        table = self.layout.table
        rows = zip(table.rows, table.shown or table.rows, strict=True)
        return [code(seen.get(column) or row.get(column, "")) for row, seen in rows]

    def _values(self, column: str) -> set[str]:
        return set(self.cells(column)) - {""}

    def keys(self, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
        return zip(*map(self.cells, columns), strict=True)

    def labels(self, given: Sequence[str]) -> tuple[str, ...]:
        """The columns that a declaration names. Empty if one is not there."""
        known = {heading.lower(): column for column, heading in self.layout.table.headings.items()}
        found = tuple(known.get(name.lower(), label(name)) for name in given)
        return found if self.layout.table.headings.keys() >= set(found) else ()

    @cached_property
    def candidates(self) -> list[str]:
        """The columns that could be referred to: the ID, other codes and the name, if they never repeat."""
        layout = self.layout
        own = (*layout.id[: len(layout.id) == 1], *filter(headings.is_id, layout.table.columns))
        columns = dict.fromkeys([*own, *layout.name[: len(layout.name) == 1]])
        return [each for each in columns if len(self.values(each)) == len(layout.keys) > 0]


@dataclass(frozen=True)
class Link:
    source: KeyedTable
    columns: tuple[str, ...]
    target: KeyedTable
    references: tuple[str, ...]
    declared: bool = False


def _declared(source: KeyedTable, key: ForeignKey, tables: Sequence[KeyedTable]) -> Link | None:
    if not (target := next((each for each in tables if each.name.lower() == key.table.lower()), None)):
        return None
    references = target.labels(key.references) if key.references else target.layout.table.primary_key
    columns = source.labels(key.columns)
    return Link(source, columns, target, references, True) if 0 < len(columns) == len(references) else None


def _naming(source: KeyedTable, column: str, target: KeyedTable, key: str) -> int:
    """How plainly the heading names the key: 2 with its table, 1 by the key's own heading, 0 not at all."""
    own, theirs, is_id = folded(column), folded(key), (key,) == target.layout.id
    for thing in (folded(target.layout.kind), folded(target.name)):
        endings = (thing + theirs, thing + "id") if is_id else (thing + theirs,)
        if own == thing or own.endswith(endings) or (own == theirs and own.startswith(thing)):
            return 2
    telling = own == theirs and headings.is_id(key) and not headings.ID_SUFFIX.fullmatch(key)
    return int(bool(telling and is_id and (column,) != source.layout.id))


def _inferred(source: KeyedTable, column: str, tables: Sequence[KeyedTable]) -> Link | None:
    """Any small number is also some row's ID, so numbers need a heading that names the key."""
    found = []
    for target in (each for each in tables if each is not source):
        for key in target.candidates:
            naming = _naming(source, column, target, key)
            unnamed = (key,) == target.layout.id and (column,) != source.layout.id
            if not (naming or (unnamed and not NUMBER.fullmatch(target.cells(key)[0]))):
                continue
            values = source.values(column)
            share = len(values & target.values(key)) / max(len(values), 1)
            if share >= NAMED_SHARE if naming else share >= UNNAMED_SHARE and len(values) >= FEWEST_UNNAMED:
                found.append(((naming, share), Link(source, (column,), target, (key,))))
    found.sort(key=lambda each: each[0], reverse=True)
    tied = len(found) > 1 and found[0][0] == found[1][0] and found[0][1].target is not found[1][1].target
    return found[0][1] if found and not tied else None


def links_among(tables: Sequence[KeyedTable]) -> tuple[list[Link], list[str]]:
    """The links, and each declared key whose table or columns are not there."""
    links, broken = list[Link](), []
    for source in tables:
        for key in source.layout.table.foreign_keys:
            if not (link := _declared(source, key, tables)):
                broken.append(f"{source.name}.{'+'.join(key.columns)} to {key.table}")
            elif link not in links:
                links.append(link)
    for source in tables:
        taken = {column for link in links if link.source is source for column in link.columns}
        for column in source.layout.table.columns:
            if column not in (*taken, *source.layout.references) and (
                link := _inferred(source, column, tables)
            ):
                back = Link(link.target, link.references, source, link.columns)
                if not any(each in links for each in (back, replace(back, declared=True))):
                    links.append(link)
    return links, broken
