"""The truth about a home's calls, money and attempts. Every thread, process and worker shares it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from benchmark_resources.ledger.attempts import Attempts
from benchmark_resources.ledger.calls import Calls
from benchmark_resources.ledger.database import Database
from benchmark_resources.ledger.postgres import Place, Postgres
from benchmark_resources.ledger.sqlite import Sqlite


def _database_in(folder: Path) -> Database:
    if not (place := Place.kept_in(folder)):
        return Sqlite(folder)
    database = Postgres(place)
    database.upgrade()
    return database


class Ledger:
    def __init__(self, folder: Path, cap: Decimal) -> None:
        self._database = _database_in(folder)
        self.calls = Calls(self._database, cap)
        self.attempts = Attempts(self._database)

    @contextmanager
    def alone_at(self, name: str) -> Iterator[None]:
        """Waits until no other ledger works under this name, or could still write for it."""
        while not self._database.claim(name):
            time.sleep(0.2)
        try:
            yield
        finally:
            self._database.release(name)

    def close(self) -> None:
        self.calls.close()
        self._database.close()
