"""A table with one row per time, as records."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, time

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables.columns import spelt_fields, tidy
from benchmark_tasks.data.readers.tables.description import table_name
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table
from benchmark_tasks.data.readers.tables.times import time_column, with_periods
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sql.derived import derived_tables
from benchmark_tasks.data.sql.names import sql_names
from benchmark_tasks.data.sql.schema import SCHEMA, Column, Schema, TableSchema

NUMBER = re.compile(r"-?\d+(\.\d+)?")


def reading(
    when: str,
    values: Mapping[str, str],
    typed: Mapping[str, str] | None = None,
    ambiguous: Mapping[str, str] | None = None,
) -> Record:
    shown = " | ".join([when, *(f"{name}: {value}" for name, value in values.items())])
    return Record(
        when, "reading", when, when[:10], values, shown=shown, typed=typed or {}, ambiguous=ambiguous or {}
    )


def _moments(table: Table, column: str) -> list[datetime]:
    moments = []
    for row, place in zip(table.rows, table.places, strict=True):
        try:
            moments.append(datetime.fromisoformat(row[column]))
        except ValueError:
            problem = f"is {row[column]!r}, which is not a time" if row[column] else "is empty"
            raise CtxbenchError(
                f"{table.where}, {place}: `{column}` {problem}. Mend the row, or set `table.time`."
            ) from None
        if (moments[-1].tzinfo is None) != (moments[0].tzinfo is None):
            raise CtxbenchError(
                f"{table.where}, {place}: only some times have a time zone. Give it for all or for none."
            )
    return moments


def _schema(table: Table, when: str, readings: Sequence[Record]) -> Schema:
    """The readings' table, under its author's headings and in their order."""
    if not readings:
        return Schema()
    [derived] = derived_tables(readings)
    key, *fields = derived.columns
    known = {each.label: each for each in fields} | {when: key}
    given = {when: when} | dict(table.headings) if when not in table.headings else table.headings
    headings = dict(zip(given, sql_names(list(given.values())), strict=True))
    columns = tuple(
        known.get(label, Column(heading=label, label=label)).model_copy(update={"heading": heading})
        for label, heading in headings.items()
        if label in table.columns
    )
    name = table_name(table.name or derived.kind)
    own = TableSchema(name=name, kind=derived.kind, columns=columns, primary_key=(headings[when],))
    return Schema(tables=(own,))


def to_readings(table: Table, settings: TableSettings) -> Capture:
    table = with_periods(tidy(table, settings), settings)
    if table.totals:
        table = table.warned(f"{table.where}: left out the totals of the readings.")
    provenance = dict(table.provenance)
    if not table.rows:
        return Capture([], provenance)
    if (column := time_column(table, settings)) is None:
        raise CtxbenchError(
            f"{table.where} has no column of dates or times among {some(table.columns, 8)}. "
            "Name it as `table: {time: COLUMN}`."
        )
    moments = _moments(table, column)
    provenance["time"] = column
    if len({moment.utcoffset() for moment in moments}) > 1:
        moments = [moment.astimezone(UTC) for moment in moments]
        provenance["time"] += ", in UTC, as its offsets differ"
    daily = all(moment.time() == time() for moment in moments)
    places: dict[str, str] = {}
    records = []
    labels = {name: name for name in table.columns if name != column}
    for at, (moment, place) in enumerate(zip(moments, table.places, strict=True)):
        when = moment.date().isoformat() if daily else moment.replace(tzinfo=None).isoformat(" ")
        if when in places:
            raise CtxbenchError(
                f"{table.where}, {place}: {when} is also at {places[when]}. A series has one row for each "
                "time. Remove one, give each station or sensor its own file, or use `kind: records`."
            )
        places[when] = place
        if (record := reading(when, *spelt_fields(table, at, labels))).fields:
            records.append(record)
    return Capture(records, {**provenance, SCHEMA: _schema(table, column, records).to_json()})
