"""Compares what a live source gives with its last snapshot: its columns, their nulls and its size.

Only losses count. A few records can differ much by chance, so a small source must lose more to be held back.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from benchmark_tasks.data.errors import some
from benchmark_tasks.data.labels import label
from benchmark_tasks.data.origin import Live
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.snapshot import Snapshot
from benchmark_tasks.data.sql.schema import TableSchema, schema_in
from benchmark_tasks.data.values import MISSING

CHECKS = COLUMNS_KEPT, VALUES_KEPT, SIZE_KEPT = "columns_kept", "values_kept", "size_kept"
# The key under which a snapshot's provenance holds the findings that a user overruled.
ACCEPTED = "accepted"

SPARSE = 0.5  # a column that is filled in a smaller share of the records may come and go
MORE_NULLS = 0.25  # as a share of the records
MORE_BLANKS = 0.1  # the same, for records that have nothing but an ID
CHANCE = 3  # standard errors
FEW = 5  # records
RECENT = 10  # snapshots

_ROW = "record"  # a table's kind is worked out from its columns, so it may change with them


@dataclass
class _Kind:
    """The IDs of one kind's records, and by column those of the records that have a value in it."""

    ids: set[str] = field(default_factory=set)
    filled: dict[str, set[str]] = field(default_factory=dict)
    keys: Collection[str] = ()

    def share(self, column: str) -> float:
        return len(self.filled.get(column, ())) / len(self.ids)

    def blank(self) -> int:
        """How many records have no value but their key, where there are other columns."""
        others = [ids for column, ids in self.filled.items() if column not in self.keys]
        return len(self.ids.difference(*others)) if others else 0


def _table(snapshot: Snapshot) -> TableSchema | None:
    tables = schema_in(snapshot.provenance).tables
    return tables[0] if len(tables) == 1 else None


def _cells(record: Record, table: TableSchema | None) -> Mapping[str, str]:
    if table:
        return {column.heading: column.shown(record) for column in table.columns}
    lists = {name: ", ".join(ids) for name, ids in record.refs.items()}
    return {"name": record.name, "date": record.updated if record.dated else "", **record.fields, **lists}


def _profile(
    records: Iterable[Record], table: TableSchema | None, numbers: Collection[str]
) -> dict[str, _Kind]:
    """In the columns of `numbers`, a word such as `unavailable` is a null too."""
    keys = [each.heading for each in table.columns if each.part in ("id", "updated")] if table else []
    kinds = defaultdict[str, _Kind](lambda: _Kind(keys=[*keys, *table.primary_key] if table else ()))
    for record in records:
        kind = kinds[_ROW if table else record.kind]
        kind.ids.add(record.id)
        for column, cell in _cells(record, table).items():
            filled = kind.filled.setdefault(column, set())
            if any(map(str.isdigit, cell)) if column in numbers else cell.casefold() not in MISSING:
                filled.add(record.id)
    return dict(kinds)


def _has_emptied(column: str, old: _Kind, new: _Kind) -> bool:
    before, now = old.share(column), new.share(column)
    # In a growing source, the older records would hide a column that has stopped.
    added = new.ids - old.ids
    if before == 1 and len(added) >= 2 * FEW and added.isdisjoint(new.filled.get(column, ())):
        return True
    if before - now < MORE_NULLS:
        return False
    # Records that had a value and lost it are no matter of chance.
    lost = len((old.filled[column] & new.ids) - new.filled.get(column, set()))
    if (lost >= FEW and lost >= MORE_NULLS * len(new.ids)) or (lost > 1 and (before, now) == (1, 0)):
        return True
    pooled = (before * len(old.ids) + now * len(new.ids)) / (len(old.ids) + len(new.ids))
    error = math.sqrt(pooled * (1 - pooled) * (1 / len(old.ids) + 1 / len(new.ids)))
    return before - now >= CHANCE * error and (before - now) * len(new.ids) >= CHANCE


def _emptied(old: _Kind, new: _Kind, optional: Collection[str]) -> list[str]:
    usual = [each for each in old.filled if old.share(each) >= SPARSE and label(each) not in optional]
    full = [each for each in usual if old.share(each) == 1 and each not in old.keys]
    gone = [each for each in full if not new.share(each)]
    most = 2 * len(gone) > len(full)  # however few the records are
    return [each for each in usual if (most and each in gone) or _has_emptied(each, old, new)]


def _column_findings(
    noun: str, old: _Kind | None, new: _Kind, optional: Collection[str]
) -> Iterator[tuple[str, str]]:
    size, blank = len(new.ids), new.blank()
    emptied = _emptied(old, new, optional) if old else []
    if old and (absent := [each for each in emptied if each not in new.filled]):
        added = some(each for each in new.filled if each not in old.filled)
        yield (
            COLUMNS_KEPT,
            f"The {noun}s have lost the columns {some(absent)}{added and f', and gained {added}'}.",
        )
    if old and (nulls := [each for each in emptied if each in new.filled]):
        shares = (f"{each} ({1 - old.share(each):.0%} to {1 - new.share(each):.0%})" for each in nulls)
        yield VALUES_KEPT, f"The share of nulls in the {noun}s has risen: {some(shares)}."
    elif not optional or any(label(each) not in optional for each in new.filled.keys() - set(new.keys)):
        usual = old.blank() / len(old.ids) if old else 0
        risen = (
            old and len(new.filled) - len(new.keys) > 1 and blank > 1 and blank / size - usual >= MORE_BLANKS
        )
        if risen or (blank == size and usual < SPARSE):
            yield VALUES_KEPT, f"All values are null in {blank:,} of the {size:,} {noun}s."


def _size_finding(noun: str, sizes: Sequence[int], size: int, rolling: bool, max_shrink: float) -> str | None:
    """A source may shrink by `max_shrink` at once, and by that twice over within the recent snapshots."""
    once, twice = 1 - max_shrink, (1 - max_shrink) ** 2
    limits = {
        "the last snapshot": (sizes[-1], twice if rolling else once),
        "a recent snapshot": (max(sizes), twice),
    }
    for which, (before, share) in limits.items():
        chance = CHANCE * math.sqrt(before + size) if rolling else 0
        if size < round(before * share, 6) and before - size >= max(FEW, chance):
            return f"The number of {noun}s has fallen to {size:,}, from {before:,} in {which}."
    return None


def _recent(history: Sequence[Snapshot]) -> Sequence[Snapshot]:
    """What came before an accepted change is no measure any more."""
    accepted = [at for at, each in enumerate(history) if ACCEPTED in each.provenance]
    return history[max(accepted, default=0) :][-RECENT:]


def findings(
    source: Live,
    candidate: Snapshot,
    records: Iterable[Record],
    history: Sequence[Snapshot],
    last_records: Iterable[Record],
) -> dict[str, str]:
    """What each failing check finds, by its name. `last_records` are those of the last of `history`."""
    table = _table(candidate)
    last_table = _table(history[-1]) if history else None
    if history and not (table and last_table):  # an early release kept no schema
        table = last_table = None
    columns = last_table.columns if last_table else ()
    numbers = {each.heading for each in columns if each.type in ("INTEGER", "REAL")}
    before, now = _profile(last_records, last_table, numbers), _profile(records, table, numbers)
    optional, found = set(map(label, source.optional)), list[tuple[str, str]]()
    for noun, new in now.items():
        found += _column_findings(noun, before.get(noun), new, optional)
    key = last_table.primary_key if last_table and history[-1].size >= FEW else ()
    if table and key and key != table.primary_key and all(map(now[_ROW].share, key)):
        found.append((COLUMNS_KEPT, f"The ID, {some(key)}, no longer tells the records apart."))
    for noun, old in before.items():
        ids = now[noun].ids if noun in now else set()
        sizes = [each.size if table else each.counts.get(noun, 0) for each in _recent(history)]
        rolling = 2 * len(ids - old.ids) > len(ids)
        if finding := _size_finding(noun, sizes, len(ids), rolling, source.max_shrink):
            found.append((SIZE_KEPT, finding))
    return {name: " ".join(text for check, text in found if check == name) for name, _ in found}
