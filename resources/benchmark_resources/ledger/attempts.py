import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import insert, select

from benchmark_resources.ledger.database import Database
from benchmark_resources.ledger.tables import attempts

Row = Mapping[str, Any]

_ADD = insert(attempts)
_STANDING = ("attempt_id", "round", "status", "resumable")


@dataclass(frozen=True, slots=True)
class Standing:
    round: int
    status: str
    resumable: bool


class Attempts:
    """Result rows, stored whole as JSON beside the few columns that resuming needs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, row: Row) -> None:
        columns = {name: row[name] for name in (*_STANDING, "suite", "cell")}
        with self._database.transaction() as connection:
            connection.execute(_ADD, {**columns, "row": json.dumps(row)})

    def standings(self, suite: str, cell: str) -> dict[str, Standing]:
        columns = (attempts.c[name] for name in ("id", *_STANDING))
        query = select(*columns).where(attempts.c.suite == suite, attempts.c.cell == cell)
        return {
            row["attempt_id"]: Standing(row["round"], row["status"], row["resumable"])
            for row in self._database.pages(query, attempts.c.id)
        }

    def latest(self, attempt_ids: Collection[str]) -> dict[str, Row]:
        query = select(attempts).where(attempts.c.attempt_id.in_(attempt_ids)).order_by(attempts.c.id)
        return {row["attempt_id"]: json.loads(row["row"]) for row in self._database.read(query)}

    def history(self, suite: str, cell: str | None = None) -> Iterator[Row]:
        query = select(attempts).where(attempts.c.suite == suite)
        query = query if cell is None else query.where(attempts.c.cell == cell)
        return (json.loads(row["row"]) for row in self._database.pages(query, attempts.c.id))
