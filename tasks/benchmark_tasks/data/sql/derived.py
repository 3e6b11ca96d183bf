"""Tables for records that came from none, such as a feed's or a series': one for each kind."""

from collections import defaultdict
from collections.abc import Iterable

from benchmark_tasks.data.record import FOOTER, UNDATED, Record
from benchmark_tasks.data.sql.names import sql_names
from benchmark_tasks.data.sql.schema import Column, ForeignKey, TableSchema, key_of, type_of

# A column's type is that of its first distinct values. SQLite keeps any later one that does not fit it.
_SAMPLED = 5000


def _own_columns(record: Record) -> list[Column]:
    if record.kind == "reading" and record.shown:
        when = "date" if record.id == record.updated else "time"
        return [Column(heading=when, label=when, part="id")]
    columns = [Column(heading="id", label="id", part="id"), Column(heading="name", label="name", part="name")]
    return columns + [Column(heading="text", label="text", part="text")] * bool(record.shown)


class _Kind:
    """What has been seen of the records of one kind."""

    def __init__(self, first: Record) -> None:
        self._kind, self._own, self._dated = first.kind, _own_columns(first), False
        self._fields: dict[str, Column] = {}
        self._cells: dict[str, set[str]] = defaultdict(set)
        self._keys: set[str] = set()
        self._respelt: set[str] = set()
        self._doubts: dict[str, str] = {}
        self._targets: dict[str, set[str]] = defaultdict(set)
        self._lists: set[str] = set()

    def add(self, record: Record) -> None:
        self._dated |= record.updated != UNDATED and record.kind != "reading"
        if len(self._keys) < _SAMPLED:
            self._keys.add(self._own[0].shown(record))
        for label in (*record.fields, *record.typed):
            if label not in self._fields:
                self._fields[label] = Column(heading=label, label=label)
            if len(self._cells[label]) < _SAMPLED:
                self._cells[label].add(self._fields[label].value(record))
        self._respelt.update(record.typed)
        for label in record.ambiguous.keys() - self._doubts.keys():
            self._doubts[label] = record.doubt(label)
        for label, ids in record.refs.items():
            self._targets[label].update(each.removesuffix(f":{key_of(each)}") for each in ids)
            self._lists.update([label] * (len(ids) > 1))

    def table(self, kinds: Iterable[str]) -> TableSchema:
        key, *own = self._own
        columns = [key.model_copy(update={"type": type_of(self._keys)}), *own]
        for label in self._fields:
            doubt = self._doubts.get(label, "")
            type = "TEXT" if doubt else type_of(self._cells[label])
            respelt = label in self._respelt
            columns.append(Column(heading=label, label=label, type=type, respelt=respelt, doubt=doubt))
        columns += [Column(heading=label, label=label, part="refs") for label in self._targets]
        columns += [Column(heading="updated", label="updated", part="updated")] * self._dated
        headings = sql_names([column.heading for column in columns])
        columns = [c.model_copy(update={"heading": h}) for c, h in zip(columns, headings, strict=True)]
        single = (each for each in columns if each.part == "refs" and each.label not in self._lists)
        return TableSchema(
            name=self._kind,
            kind=self._kind,
            columns=tuple(columns),
            primary_key=(key.heading,),
            named_by=("name",) if own else (),
            foreign_keys=tuple(
                ForeignKey(columns=(each.heading,), table=min(targets), references=("id",))
                for each in single
                if len(targets := self._targets[each.label]) == 1 and targets.issubset(kinds)
            ),
        )


def derived_tables(records: Iterable[Record]) -> tuple[TableSchema, ...]:
    kinds: dict[str, _Kind] = {}
    for record in records:
        if record.kind != FOOTER:
            (kinds.get(record.kind) or kinds.setdefault(record.kind, _Kind(record))).add(record)
    return tuple(kinds[kind].table(kinds) for kind in sorted(kinds))
