"""A table with its rows in memory."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.schema import Schema, TableSchema
from benchmark_tasks.data.sql.tables import completed


@dataclass(frozen=True)
class Relation:
    table: TableSchema
    records: Sequence[Record]

    @property
    def kind(self) -> str:
        return self.table.kind

    @cached_property
    def name(self) -> str:
        """The label of the column that names the rows: `name` if several do together, and empty if none."""
        labels = [each.label for each in self.table.columns if each.heading in self.table.named_by]
        return "name" if len(labels) > 1 else "".join(labels)

    @cached_property
    def columns(self) -> Mapping[str, Sequence[str]]:
        """By label, each record's value. The order does not depend on that of the source's columns."""
        fields = dict.fromkeys(label for each in self.records for label in (*each.fields, *each.typed))
        columns = {column.label: column for column in self.table.columns}
        labels = [*(label for label in fields if label in columns), *sorted(columns.keys() - fields)]
        cells = {label: list(map(columns[label].value, self.records)) for label in labels}
        if len(self.table.named_by) > 1:
            cells.setdefault("name", [record.name for record in self.records])
        return cells


def relations_of(records: Iterable[Record], schema: Schema) -> list[Relation]:
    """One for each table, with its rows in the order given."""
    records, kinds = list(records), defaultdict(list)
    for record in records:
        kinds[record.kind].append(record)
    return [Relation(table, kinds[table.kind]) for table in completed(schema, records).tables]
