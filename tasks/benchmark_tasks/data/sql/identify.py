"""Finds the records that the values of a result stand for."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchmark_tasks.data.record import Record


def record_ids(values: Sequence[str], records: Iterable[Record]) -> list[str]:
    """A value may be a record's ID, with or without its kind, or else the name of one record."""
    keyed, named = defaultdict(set), defaultdict(set)
    for record in records:
        keyed[record.id].add(record.id)
        keyed[record.id.partition(":")[2]].add(record.id)
        named[record.name].add(record.id)
    meant = keyed if all(value in keyed for value in values) else named
    if lost := [value for value in values if len(meant[value]) != 1]:
        stray = next((value for value in lost if value not in keyed), lost[0])
        raise ValueError(f"the type is `ids`, and {stray!r} is not one record. Select only the ID column")
    return [min(meant[value]) for value in values]
