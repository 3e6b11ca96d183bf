"""The ledger's database in a fleet. Each home has a schema of its own, so that homes can share a server."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import URL, Connection, create_engine, func, inspect, make_url, select, text
from sqlalchemy.exc import InterfaceError, OperationalError, ProgrammingError

from benchmark_resources.ledger.database import Database, open_books
from benchmark_resources.ledger.tables import account, metadata
from benchmark_resources.ledger_guard import CURE, PLACE
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest, write_text

# The server ends a session that is silent for so long, and frees all that it claimed.
LEASE_SECONDS = 30
NO_EXTRA = "A fleet needs ctxbench's optional extra. Install it with: pip install 'ctxbench[fleet]'"

_BOUNDED = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": str(LEASE_SECONDS * 1000),
}
_SESSION = text("""
    select pid from pg_locks where locktype = 'advisory' and granted and (classid, objid) = (:high, :low)
    and database = (select oid from pg_database where datname = current_database())""")


class Place(BaseModel, frozen=True):
    """`url` holds no password: libpq reads that from PGPASSWORD or ~/.pgpass."""

    url: str
    name: str = Field(pattern=r"^ctxbench_[0-9a-f]+$")

    @classmethod
    def kept_in(cls, folder: Path) -> "Place | None":
        file = folder / PLACE
        try:
            return cls.model_validate_json(file.read_bytes()) if file.exists() else None
        except ValidationError:
            raise CtxbenchError(f"{file} is damaged. Restore it, or use another home.") from None

    def keep_in(self, folder: Path) -> None:
        write_text(folder / PLACE, self.model_dump_json(indent=2))

    @property
    def address(self) -> URL:
        url = make_url(self.url)
        options = f"{url.query.get('options', '')} -csearch_path={self.name}".strip()
        return url.set(drivername="postgresql+psycopg2", query={**_BOUNDED, **url.query, "options": options})


class Postgres(Database):
    """A claim is an advisory lock. It never reconnects, so one that was taken for dead writes no more."""

    def __init__(self, place: Place, new: bool = False) -> None:
        self._place, self._closing = place, threading.Event()
        try:
            engine = create_engine(place.address, isolation_level="AUTOCOMMIT")
        except ImportError:
            raise CtxbenchError(NO_EXTRA) from None
        with self._explained("Check the address, the server (14 or later), the user's rights and PGPASSWORD"):
            super().__init__(engine)
            for setting in ("idle_session_timeout", "idle_in_transaction_session_timeout"):
                self._connection.exec_driver_sql(f"SET {setting} = {LEASE_SECONDS * 1000}")
            if new:
                self._connection.exec_driver_sql(f"CREATE SCHEMA {place.name}")
                open_books(self._connection)
            found = self._connection.scalar(select(func.current_schema()))
            tables = inspect(self._connection).get_table_names(place.name) if found else []
            whole = set(tables) >= set(metadata.tables) and self._connection.scalar(select(account.c.id))
        if not whole:  # starting afresh would forget what was spent
            super().close()
            lost = "has been emptied" if found else "is missing, or this user may not use it"
            raise CtxbenchError(f"This home's ledger, the schema {place.name} at {place.url}, {lost}. {CURE}")
        self._pulse = threading.Thread(target=self._beat, daemon=True)
        self._pulse.start()

    @contextmanager
    def _explained(self, cure: str) -> Iterator[None]:
        try:
            yield
        except (OperationalError, InterfaceError, ProgrammingError) as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise CtxbenchError(f"Cannot use Postgres at {self._place.url} ({cause}). {cure}.") from None

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._turn, self._explained("Run again when it is back"):
            if self._connection.invalidated:
                raise CtxbenchError(f"Lost the connection to Postgres at {self._place.url}. Run again.")
            yield self._connection

    def check(self) -> None:
        """Raises if the connection has gone, and all claims with it."""
        self.read(select(1))

    def _beat(self) -> None:
        with suppress(CtxbenchError):
            while not self._closing.wait(LEASE_SECONDS / 6):
                self.check()

    def _key(self, name: str) -> tuple[int, int]:
        hashed = digest([self._place.name, name])
        return int(hashed[:8], 16) >> 1, int(hashed[8:16], 16) >> 1

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._connected() as connection:
            try:
                connection.exec_driver_sql("BEGIN; SELECT pg_advisory_xact_lock(%s, %s)", self._key(""))
                yield connection
            except BaseException:
                if not connection.invalidated:
                    connection.exec_driver_sql("ROLLBACK")
                raise
            connection.exec_driver_sql("COMMIT")

    def _ask(self, question: Any, **values: int) -> Any:
        with self._connected() as connection:
            return connection.scalar(question, values)

    def claim(self, name: str) -> bool:
        return bool(self._ask(select(func.pg_try_advisory_lock(*self._key(name)))))

    def release(self, name: str) -> None:
        with suppress(CtxbenchError):  # then the server has released it
            self._ask(select(func.pg_advisory_unlock(*self._key(name))))

    def session_of(self, name: str) -> int | None:
        """The session that has claimed this name. A claimant that comes back has another."""
        high, low = self._key(name)
        session: int | None = self._ask(_SESSION, high=high, low=low)
        return session

    def close(self) -> None:
        self._closing.set()
        self._pulse.join()
        super().close()
