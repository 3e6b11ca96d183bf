"""Calls and their money: the most that a call could cost is reserved before it leaves, and settled after."""

import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

from sqlalchemy import RowMapping, bindparam, func, insert, select, update

from benchmark_resources.ledger.database import Database
from benchmark_resources.ledger.tables import account, calls
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError

NANO = 10**9

_ACCOUNT = select(account.c.spent, account.c.reserved, account.c.halted_at)
_MOVE = update(account).values(
    spent=account.c.spent + bindparam("charge"), reserved=account.c.reserved + bindparam("held")
)
_OPEN = insert(calls)
_CLOSE = update(calls).where(calls.c.call_id == bindparam("call"), calls.c.state == "in_flight")
_OF_OWNER = (calls.c.owner == bindparam("owner")) & (calls.c.round == bindparam("round"))
_OWNED = select(calls).where(_OF_OWNER).order_by(calls.c.call_id)
_OWNED_IDS = select(calls.c.call_id).where(_OF_OWNER)
_CLOSED = calls.c.state.in_(("replied", "failed", "lost"))


def usd(nano: int) -> str:
    return f"{(Decimal(nano) / NANO).normalize():f} USD"


@dataclass(frozen=True)
class Reservation:
    call_id: int
    amount: int


class Calls:
    """Each process claims a name while it lives, by which the others know whose calls are lost."""

    def __init__(self, database: Database, cap: Decimal) -> None:
        self._database = database
        self.cap = int(cap * NANO)
        self._holder = uuid.uuid4().hex
        database.claim(self._holder)
        self._settled = threading.Condition()
        self.write_off_the_dead()

    def _write_off(self, holder: str) -> None:
        """Nobody knows what these calls cost, so their reservations stay spent."""
        theirs = (calls.c.state == "in_flight") & (calls.c.holder == holder)
        with self._database.transaction() as connection:
            held = int(connection.scalar(select(func.sum(calls.c.reserved)).where(theirs)) or 0)
            lost = {"state": "lost", "charged": calls.c.reserved, "cost_known": calls.c.reserved == 0}
            connection.execute(update(calls).where(theirs).values(error="Its process ended first.", **lost))
            connection.execute(_MOVE, {"charge": held, "held": -held})

    def write_off_the_dead(self) -> None:
        holding = self._database.read(select(calls.c.holder).where(calls.c.state == "in_flight").distinct())
        for holder in {row["holder"] for row in holding} - {self._holder}:
            if self._database.claim(holder):
                try:
                    self._write_off(holder)
                finally:
                    self._database.release(holder)

    def _fits(self, amount: int) -> bool:
        """False means not until calls in flight settle."""
        books = self._database.numbers(_ACCOUNT, {})
        assert books
        spent, reserved, halted_at = books
        if halted_at == self.cap:
            raise Stopped(
                "budget_stop",
                "An endpoint billed more than was reserved for a call, so paid calls have stopped. "
                "Check its `price`, and that it honours `max_output`, then change `budget.usd` to go on.",
                resumable=True,
            )
        if spent + amount > self.cap:
            raise Stopped(
                "budget_stop",
                f"The next call could pass the cap of {usd(self.cap)}. Raise `budget.usd` and run again.",
                resumable=True,
            )
        return bool(spent + reserved + amount <= self.cap)

    def reserve(self, amount: int, call: Mapping[str, object]) -> Reservation:
        """Waits while the call fits only once others settle. Raises `Stopped` if it can never fit."""
        while True:
            with self._database.transaction():
                if not amount or self._fits(amount):
                    now = datetime.now(UTC).isoformat(timespec="milliseconds")
                    opening = {"state": "in_flight", "holder": self._holder, "reserved": amount}
                    key = self._database.add(_OPEN, {**call, **opening, "started_at": now})
                    if amount:
                        self._database.change(_MOVE, {"charge": 0, "held": amount})
                    break
            self.write_off_the_dead()
            with self._settled:
                self._settled.wait(0.05)  # other processes cannot wake this one
        if amount:
            self._database.make_durable(key)
        return Reservation(key, amount)

    def settle(
        self, reservation: Reservation, cost: int | None, result: Mapping[str, object], unreported: int = 0
    ) -> dict[str, object]:
        """Stores what came back and charges for it, together. An unknown cost is all that was reserved.

        `unreported` is what the bill may have beyond `cost`. So much of the reservation is not given back.
        """
        charge = reservation.amount if cost is None else cost
        withheld = min(unreported, max(0, reservation.amount - charge))
        known = cost is not None or not reservation.amount
        money = {"charged": charge, "withheld": withheld, "cost_known": known}
        with self._database.transaction() as connection:
            closed = self._database.change(_CLOSE, {**result, **money, "call": reservation.call_id})
            if closed and (charge or reservation.amount):
                self._database.change(_MOVE, {"charge": charge + withheld, "held": -reservation.amount})
            if charge > reservation.amount:
                connection.execute(update(account).values(halted_at=self.cap))
        with self._settled:
            self._settled.notify_all()
        return {**result, **money}

    def copy(self, copies: Sequence[Mapping[str, object]]) -> None:
        """Stores reused calls under their new owner. No money moves."""
        with self._database.transaction() as connection:
            connection.execute(_OPEN, copies)

    def latest_round(self, owner: str) -> list[RowMapping]:
        latest = select(func.max(calls.c.round).label("round")).where(calls.c.owner == owner)
        return self.owned_by(owner, self._database.read(latest)[0]["round"] or 0)

    def spent(self) -> int:
        return int(self._database.read(_ACCOUNT)[0]["spent"])

    def owned_by(self, owner: str, round: int) -> list[RowMapping]:
        whose = {"owner": owner, "round": round}
        return self._database.read(_OWNED, **whose) if self._database.numbers(_OWNED_IDS, whose) else []

    def counts(self) -> dict[tuple[str | None, str | None], int]:
        """How many calls have ended, by suite and cell. Such calls never change again."""
        groups = (calls.c.suite, calls.c.cell)
        rows = self._database.read(select(*groups, func.count().label("n")).where(_CLOSED).group_by(*groups))
        return {(row["suite"], row["cell"]): row["n"] for row in rows}

    def ended(self, suite: str | None, cell: str | None) -> Iterator[RowMapping]:
        query = select(calls).where(
            calls.c.suite == suite, calls.c.cell == cell, calls.c.state != "in_flight"
        )
        return self._database.pages(query, calls.c.call_id)

    def close(self) -> None:
        with suppress(CtxbenchError):  # then the next to open the ledger does it
            self._write_off(self._holder)
        self._database.release(self._holder)
