"""The result rows of attempts."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping, bindparam, insert, select, update

from benchmark_resources.ledger.database import Database
from benchmark_resources.ledger.tables import attempts

Row = Mapping[str, Any]

_ADD = insert(attempts)
_STANDING = ("attempt_id", "round", "status", "resumable")


@dataclass(frozen=True, slots=True)
class Standing:
    """How an attempt last ended. `kept` is the ID and round of an earlier one whose result it took over."""

    round: int
    status: str
    resumable: bool
    kept: tuple[str, int] | None = None


class Attempts:
    """Result rows, stored whole as JSON beside the few columns that resuming needs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, row: Row, **beside: object) -> None:
        """`beside` gives the table's other columns, and those that are not as in the row."""
        columns = {name: row[name] for name in (*_STANDING, "suite", "cell")}
        with self._database.transaction():
            self._database.add(_ADD, {**columns, **beside, "row": json.dumps(row)})

    def standings(self, suite: str, cell: str) -> dict[str, Standing]:
        columns = (attempts.c[name] for name in ("id", *_STANDING, "kept_id", "kept_round"))
        query = select(*columns).where(attempts.c.suite == suite, attempts.c.cell == cell)
        return {
            row["attempt_id"]: Standing(
                row["round"],
                row["status"],
                row["resumable"],
                row["kept_id"] and (row["kept_id"], row["kept_round"]),
            )
            for row in self._database.pages(query, attempts.c.id)
        }

    def latest(self, attempt_ids: Collection[str]) -> dict[str, Row]:
        query = select(attempts).where(attempts.c.attempt_id.in_(attempt_ids)).order_by(attempts.c.id)
        return {row["attempt_id"]: json.loads(row["row"]) for row in self._database.read(query)}

    def history(self, suite: str, cell: str | None = None) -> Iterator[Row]:
        """Each row that was measured, once."""
        query = select(attempts).where(attempts.c.suite == suite, attempts.c.kept_id.is_(None))
        query = query if cell is None else query.where(attempts.c.cell == cell)
        return (json.loads(row["row"]) for row in self._database.pages(query, attempts.c.id))

    def entries(self, suite: str, cell: str) -> Iterator[RowMapping]:
        """All of the table's rows for a cell, oldest first."""
        query = select(attempts).where(attempts.c.suite == suite, attempts.c.cell == cell)
        return self._database.pages(query, attempts.c.id)

    def row_of(self, entry: int) -> Row:
        [found] = self._database.read(select(attempts.c.row).where(attempts.c.id == entry))
        return dict(json.loads(found["row"]))

    def lacking_conditions(self) -> Iterator[RowMapping]:
        return self._database.pages(select(attempts).where(attempts.c.conditions.is_(None)), attempts.c.id)

    def set_conditions(self, by_entry: Mapping[int, str]) -> None:
        change = update(attempts).where(attempts.c.id == bindparam("entry"))
        with self._database.transaction() as connection:
            connection.execute(change, [{"entry": key, "conditions": each} for key, each in by_entry.items()])
