"""Moves a ledger from SQLite to Postgres, with all that it has spent and stored."""

import uuid
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from sqlalchemy import delete, func, insert, select

from benchmark_resources.ledger.calls import Calls
from benchmark_resources.ledger.postgres import Place, Postgres
from benchmark_resources.ledger.sqlite import Sqlite
from benchmark_resources.ledger.tables import metadata
from benchmark_resources.ledger_guard import FILE, check_ledger, note_ledger


def _copy(source: Sqlite, target: Postgres) -> None:
    Calls(source, Decimal(0)).close()  # writes off the calls of killed processes
    with target.transaction() as connection:
        for table in metadata.tables.values():
            [key] = table.primary_key
            connection.execute(delete(table))
            for row in source.pages(select(table), key):
                connection.execute(insert(table), dict(row))
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            connection.execute(select(func.setval(sequence, func.max(key))))


def move_to_postgres(folder: Path, url: str) -> Place:
    """A ledger that is there already only takes the new address."""
    check_ledger(folder)
    kept = Place.kept_in(folder)
    place = Place(url=url, name=kept.name if kept else f"ctxbench_{uuid.uuid4().hex[:16]}")
    with closing(Postgres(place, new=not kept)) as target:
        target.upgrade()
        if not kept and (folder / FILE).exists():
            with closing(Sqlite(folder)) as source:
                _copy(source, target)
    place.keep_in(folder)
    note_ledger(folder)
    return place
