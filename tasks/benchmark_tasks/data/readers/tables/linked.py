"""Makes one capture of several tables. Each has its own kind of record, and foreign keys are references."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.labels import label
from benchmark_tasks.data.readers.tables import headings
from benchmark_tasks.data.readers.tables.columns import labelled
from benchmark_tasks.data.readers.tables.description import table_name
from benchmark_tasks.data.readers.tables.keys import KeyedTable, Link, links_among
from benchmark_tasks.data.readers.tables.kinds import singular
from benchmark_tasks.data.readers.tables.layout import Layout, lay_out
from benchmark_tasks.data.readers.tables.records import capture_of
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table, Unsettled
from benchmark_tasks.data.record import FOOTER, Record
from benchmark_tasks.data.sql.names import sql_names
from benchmark_tasks.data.sql.schema import SCHEMA, ForeignKey, Schema, TableSchema, key_of, schema_in

_NOTES = ("dates", "decimal")


def _kinds(names: Sequence[str]) -> list[str]:
    """What a row of each table is called: `invoice_line` for InvoiceLines."""
    kinds = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()) or ["table"]
        kind = "_".join([*words[:-1], singular(words[-1]) or words[-1]])
        kinds.append((kind if kind[0].isalpha() and kind != FOOTER else f"table_{kind}")[:36])
    return sql_names(kinds)


def _layout(table: Table, kind: str, settings: TableSettings) -> Layout:
    """A declared primary key is the ID, unless it fails to tell the rows apart."""
    named = {
        key: tuple(each for each in getattr(settings, key) if label(each) in table.columns)
        for key in ("text", "ignore")
    }
    own = settings.model_copy(update={"kind": kind, "references": () if table.foreign_keys else None} | named)
    kept = set(table.columns) - set(map(label, own.ignore))
    if not any(row.get(column, "").strip() for row in table.rows for column in kept):
        empty = replace(table, rows=[], places=[], shown=(), totals=())
        empty = labelled(replace(empty, columns=tuple(filter(kept.__contains__, table.columns))), own)
        lost = [f"{table.where}: left out its rows, whose cells are all empty."] * bool(table.rows)
        return Layout(empty, kind, (), (), None, (), [], [], lost)
    if table.primary_key and kept.issuperset(table.primary_key):
        with suppress(Unsettled):
            return lay_out(table, own.model_copy(update={"id": table.primary_key}))
    with suppress(Unsettled):
        return lay_out(table, own)
    return lay_out(table, own.model_copy(update={"id": ()}))


class _Part:
    """One table's records and schema, while its references are added."""

    def __init__(self, layout: Layout) -> None:
        capture = capture_of(layout)
        self.layout, self.records, self.provenance = layout, list(capture.records), capture.provenance
        [self._schema] = schema_in(capture.provenance).tables
        self._columns = dict(zip(layout.table.headings, self._schema.columns, strict=True))
        self._keys = list(self._schema.foreign_keys)

    def headings(self, columns: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._columns[each].heading for each in columns if each in self._columns)

    def schema(self) -> TableSchema:
        own = {
            "columns": tuple(self._columns.values()),
            "primary_key": self.headings(self.layout.table.primary_key) or self._schema.primary_key,
            "foreign_keys": tuple(self._keys),
        }
        return self._schema.model_copy(update=own)

    def _label(self, link: Link, replaces: bool) -> str:
        """`artist` for ArtistId."""
        taken = {
            each.label for column, each in self._columns.items() if not (replaces and column in link.columns)
        }
        taken |= {"id", "name", "updated", *(self.records[0].refs if self.records else ())}
        column = link.columns[0]
        wanted = [headings.ID_SUFFIX.sub("", column), column] if len(link.columns) == 1 else []
        wanted += [link.target.layout.kind, *(f"{column}_ref{'_' * more}" for more in range(len(taken) + 1))]
        return next(each for each in wanted if each and each not in taken)

    def add(self, link: Link, target: "_Part") -> int:
        """Adds the references of one key. Returns the number of rows whose key no row has.

        The column stays a field unless the references say all that it does.
        """
        key = ForeignKey(
            columns=self.headings(link.columns),
            table=target._schema.name,
            references=target.headings(link.references),
            declared=link.declared,
        )
        self._keys.append(key)
        ids: dict[tuple[str, ...], list[str]] = {}
        for cells, record in zip(link.target.keys(link.references), target.records, strict=False):
            ids.setdefault(cells, []).append(record.id)
        # Of a key that many rows have, each reference would be a long list.
        found = {cells: tuple(own) for cells, own in ids.items() if len(own) == 1}
        wanted = list(link.source.keys(link.columns))
        filled = {cells for cells in wanted if all(cells)}
        dangling = sum(all(cells) and cells not in ids for cells in wanted)
        if filled.isdisjoint(found):
            return dangling
        column = self._columns[link.columns[0]]
        replaces = column.part == "field" and link.columns[0] not in self.layout.name
        replaces &= all(each in found and each == (key_of(found[each][0]),) for each in filled)
        name, gone = self._label(link, replaces), column.label if replaces else None
        for at, cells in enumerate(wanted):
            record = self.records[at]
            refs = {name: found.get(cells, ())} if cells in found or not all(cells) else {}
            fields, typed, ambiguous = (
                {label: cell for label, cell in part.items() if label != gone}
                for part in (record.fields, record.typed, record.ambiguous)
            )
            self.records[at] = replace(
                record, refs={**record.refs, **refs}, fields=fields, typed=typed, ambiguous=ambiguous
            )
        if replaces:
            as_refs = {"label": name, "part": "refs", "respelt": False, "doubt": ""}
            self._columns[link.columns[0]] = column.model_copy(update=as_refs)
        return dangling


def _numbered(parts: Sequence[_Part]) -> list[Record]:
    """Rows count on through all the tables, and a total's ID says which it belongs to."""
    records: list[Record] = []
    for part in parts:
        for record in part.records:
            key = f"{FOOTER}:{part.layout.kind}-{key_of(record.id)}" if record.kind == FOOTER else record.id
            records.append(replace(record, id=key, row=len(records) + 1))
    return records


def _require_columns(tables: Sequence[Table], settings: TableSettings, where: str) -> None:
    known = {column for table in tables for column in table.columns}
    for setting in ("text", "ignore"):
        for given in (each for each in getattr(settings, setting) if label(each) not in known):
            raise CtxbenchError(
                f"No table of {where} has the column `{given}`, which `table.{setting}` names. "
                f"Did you mean `{nearest(label(given), known)}`?"
            )


def _said(table: TableSchema, key: ForeignKey) -> str:
    inferred = "" if key.declared else " (inferred)"
    return f"{table.name}.{'+'.join(key.columns)} to {key.table}.{'+'.join(key.references)}{inferred}"


def linked_records(
    tables: Sequence[Table], settings: TableSettings, where: str, warnings: Sequence[str]
) -> Capture:
    _require_columns(tables, settings, where)
    names = sql_names([table_name(table.name) for table in tables])
    keyed = [
        KeyedTable(_layout(replace(table, name=name, title=name), kind, settings))
        for table, name, kind in zip(tables, names, _kinds(names), strict=True)
    ]
    parts = {each: _Part(each.layout) for each in keyed if each.layout.table.headings}
    links, broken = links_among(list(parts))
    dangling = [
        f"{link.source.name}.{'+'.join(parts[link.source].headings(link.columns))} ({count:,})"
        for link in links
        if (count := parts[link.source].add(link, parts[link.target]))
    ]
    warnings = [*warnings, *filter(None, (part.provenance.get("warning") for part in parts.values()))]
    if broken:
        warnings.append(f"{where}: these keys name a table or a column that is not there: {some(broken)}.")
    if dangling:
        warnings.append(
            f"{where}: some rows have a key that refers to no row, kept as a cell: {some(dangling)}."
        )
    schema = Schema(tables=tuple(part.schema() for part in parts.values()))
    provenance = {
        "tables": ", ".join(f"{each.name} ({len(each.layout.keys):,})" for each in parts),
        "keys": ", ".join(_said(table, key) for table in schema.tables for key in table.foreign_keys)
        or "none",
        **{
            note: part.provenance[note]
            for part in parts.values()
            for note in _NOTES
            if note in part.provenance
        },
        SCHEMA: schema.to_json(),
    }
    return Capture(_numbered(list(parts.values())), provenance).warned(warnings)
