import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import NANO, Reservation
from benchmark_resources.ledger.database import PAGE
from benchmark_resources.ledger.moving import move_to_postgres
from benchmark_resources.ledger.postgres import Place, Postgres
from benchmark_resources.ledger.sqlite import Sqlite
from benchmark_resources.models.stored_replies import StoredReplies
from benchmark_tasks.data.chat import Stopped
from benchmark_tasks.data.errors import CtxbenchError
from fleet import servers

CALL = {"owner": "a", "round": 0, "step": 1, "stage": "answer", "model": "m", "request": "{}"}
REPLIED = {"state": "replied"}


def opened(folder: Path, cap: int = 100) -> closing[Ledger]:
    return closing(Ledger(folder, Decimal(cap) / NANO))


@pytest.fixture(scope="module")
def postgres() -> Iterator[str]:
    with servers.postgres() as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PGPASSWORD", servers.PASSWORDS["PGPASSWORD"])
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def folder(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    if request.param == "postgres":
        move_to_postgres(tmp_path, request.getfixturevalue("postgres"))
    return tmp_path


@pytest.fixture
def ledger(folder: Path) -> Iterator[Ledger]:
    with opened(folder) as each:
        yield each


def behind_its_back(folder: Path, sql: str) -> None:
    place = Place.kept_in(folder)
    with closing(Postgres(place) if place else Sqlite(folder)) as database, database.transaction() as inside:
        inside.exec_driver_sql(sql)


def test_a_ledger_from_before_replies_were_reused_keeps_its_attempts(folder: Path) -> None:
    row = {"attempt_id": "a", "round": 0, "suite": "s", "cell": "c", "status": "answered", "resumable": False}
    with opened(folder) as old:
        old.calls.settle(old.calls.reserve(1, CALL), 1, REPLIED)
        old.attempts.add(row)
    added = {"calls": ("reused_from", "saved"), "attempts": ("conditions", "anew", "kept_id", "kept_round")}
    for table, columns in added.items():
        for column in columns:
            behind_its_back(folder, f"ALTER TABLE {table} DROP COLUMN {column}")
    with opened(folder) as new:
        new.attempts.set_conditions({each["id"]: "{}" for each in new.attempts.lacking_conditions()})
        new.attempts.add(row, attempt_id="b", conditions="{}", kept_id="a", kept_round=0)
        copy = StoredReplies(new.calls.latest_round("a")).take(1, "answer", "{}")
        new.calls.copy([{**(copy or {}), "owner": "c"}])
        assert new.attempts.standings("s", "c")["b"].kept == ("a", 0)
        assert list(new.attempts.history("s")) == [row] and not list(new.attempts.lacking_conditions())
        assert [call["saved"] for call in new.calls.owned_by("c", 0)] == [1] and new.calls.spent() == 1


def test_a_ledger_from_before_a_column_was_added_keeps_its_calls(folder: Path) -> None:
    with opened(folder) as old:
        old.calls.settle(old.calls.reserve(1, CALL), 1, REPLIED)
    behind_its_back(folder, "ALTER TABLE calls DROP COLUMN counted_tokens")
    with opened(folder) as new:
        new.calls.settle(new.calls.reserve(1, {**CALL, "counted_tokens": 7}), 1, REPLIED)
        assert [call["counted_tokens"] for call in new.calls.owned_by("a", 0)] == [None, 7]


@pytest.mark.parametrize("seed", range(10))
def test_any_sequence_of_calls_and_restarts_agrees_with_plain_arithmetic(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    cap, spent, refusals = rng.randint(100, 300), 0, 0
    ledgers = [Ledger(folder, Decimal(cap) / NANO) for _ in range(3)]
    held: list[list[Reservation]] = [[], [], []]
    for _ in range(200):
        at, amount, move = rng.randrange(3), rng.choice([0, rng.randint(1, 80)]), rng.random()
        calls, in_flight = ledgers[at].calls, sum(each.amount for some in held for each in some)
        if move < 0.03:
            ledgers[at].close()
            spent += sum(each.amount for each in held[at])
            ledgers[at], held[at] = Ledger(folder, Decimal(cap) / NANO), []
        elif move < 0.5 and held[at]:
            reservation = held[at].pop(rng.randrange(len(held[at])))
            cost = rng.choice([None, 0, rng.randint(0, reservation.amount)])
            calls.settle(reservation, cost, REPLIED)
            spent += reservation.amount if cost is None else cost
        elif spent + amount > cap:
            refusals += 1
            with pytest.raises(Stopped):
                calls.reserve(amount, CALL)
        elif spent + in_flight + amount <= cap:
            held[at].append(calls.reserve(amount, CALL))
        assert ledgers[0].calls.spent() == spent <= cap
    assert sum(call["charged"] for call in ledgers[0].calls.ended(None, None)) == spent
    assert refusals
    for each in ledgers:
        each.close()


def test_no_paid_call_leaves_before_a_sync_that_began_after_its_commit(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    synced, fsync = [0], os.fsync

    def noting(descriptor: int) -> None:
        assert os.fstat(descriptor).st_ino == (tmp_path / "ledger/ledger.sqlite-wal").stat().st_ino
        [(committed,)] = reader.execute("select max(call_id) from calls").fetchall()
        fsync(descriptor)
        synced.append(committed)

    def reserve(_: int) -> None:
        assert ledger.calls.reserve(1, CALL).call_id <= synced[-1]

    with (
        opened(tmp_path / "ledger") as ledger,
        closing(sqlite3.connect(tmp_path / "ledger/ledger.sqlite", check_same_thread=False)) as reader,
        ThreadPoolExecutor(8) as threads,
    ):
        monkeypatch.setattr(os, "fsync", noting)
        list(threads.map(reserve, range(100)))
    assert int((tmp_path / "ledger.last").read_text()) == 100


def test_a_call_may_use_the_last_of_the_cap(ledger: Ledger) -> None:
    ledger.calls.settle(ledger.calls.reserve(100, CALL), 40, REPLIED)
    with pytest.raises(Stopped):
        ledger.calls.reserve(61, CALL)
    assert ledger.calls.reserve(60, CALL).amount == 60


@pytest.mark.parametrize(("cost", "goes"), [(40, True), (41, False)])
def test_a_call_that_may_yet_fit_waits_to_see(ledger: Ledger, folder: Path, cost: int, goes: bool) -> None:
    first = ledger.calls.reserve(70, CALL)
    with opened(folder) as other, ThreadPoolExecutor() as pool:
        second = pool.submit(other.calls.reserve, 60, CALL)
        waited = wait([second], timeout=0.15).not_done
        ledger.calls.settle(first, cost, REPLIED)
    assert waited
    assert isinstance(second.exception(), Stopped) != goes


HOLDER = f"""
import sys
from decimal import Decimal
from pathlib import Path
from benchmark_resources.ledger import Ledger, postgres
postgres.LEASE_SECONDS = int(sys.argv[2])
ledger = Ledger(Path(sys.argv[1]), Decimal(1))
print(ledger.calls.reserve(70, {CALL}), flush=True)
sys.stdin.read()
ledger.calls.reserve(1, {CALL})
"""


def test_a_killed_process_blocks_nobody_and_its_reservation_stays_spent(ledger: Ledger, folder: Path) -> None:
    command = [sys.executable, "-c", HOLDER, str(folder), "30"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        assert holder.stdout.readline()
        with opened(folder) as newcomer:
            assert newcomer.calls.spent() == 0
        holder.kill()
    with pytest.raises(Stopped, match="cap"):
        ledger.calls.reserve(60, CALL)
    (lost,) = ledger.calls.ended(None, None)
    assert (lost["state"], lost["charged"], lost["cost_known"]) == ("lost", 70, False)


def test_attempts_keep_their_history_and_the_latest_stands(ledger: Ledger) -> None:
    row = {"suite": "s", "cell": "c", "round": 0, "status": "error", "resumable": False}
    for number in range(PAGE + 1):
        ledger.attempts.add({**row, "attempt_id": str(number)})
    ledger.attempts.add({**row, "attempt_id": "0", "round": 1, "status": "answered"})
    ledger.attempts.add({**row, "attempt_id": "elsewhere", "cell": "d"})
    standings = ledger.attempts.standings("s", "c")
    assert (len(standings), standings["0"].round) == (PAGE + 1, 1)
    assert ledger.attempts.latest(["0"])["0"]["status"] == "answered"
    assert len(list(ledger.attempts.history("s", "c"))) == PAGE + 2


def test_a_damaged_ledger_is_refused_and_not_started_afresh(tmp_path: Path) -> None:
    (tmp_path / "ledger.sqlite").write_text("not a database, but long enough to have a header")
    with pytest.raises(CtxbenchError, match="Restore it"):
        opened(tmp_path)


def test_any_text_comes_back_as_it_was_stored(ledger: Ledger) -> None:
    rng = random.Random(0)
    texts = ["".join(rng.choices("\0\uffff01%'\\é", k=rng.randint(0, 12))) for _ in range(50)]
    for text in texts:
        ledger.calls.settle(ledger.calls.reserve(0, CALL), 0, {**REPLIED, "reply": text})
    assert [call["reply"] for call in ledger.calls.owned_by("a", 0)] == texts


def test_one_ledger_at_a_time_works_under_a_name(ledger: Ledger, folder: Path) -> None:
    def enter(other: Ledger, name: str) -> None:
        with other.alone_at(name):
            pass

    with opened(folder) as other, ThreadPoolExecutor() as pool:
        with ledger.alone_at("cell"):
            enter(other, "another")
            waited = wait([second := pool.submit(enter, other, "cell")], timeout=0.15).not_done
        second.result()
    assert waited


def test_a_silent_machine_is_written_off_and_can_write_no_more(tmp_path: Path, postgres: str) -> None:
    move_to_postgres(tmp_path, postgres)
    command = [sys.executable, "-c", HOLDER, str(tmp_path), "2"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        subprocess.Popen(command, **pipes) as holder,
        opened(tmp_path) as ledger,
        ThreadPoolExecutor() as pool,
    ):
        holder.stdout.readline()
        waiting = pool.submit(ledger.calls.reserve, 60, CALL)
        lived = wait([waiting], timeout=3).not_done  # past its lease, which it renews
        holder.send_signal(signal.SIGSTOP)
        refusal = waiting.exception()
        holder.send_signal(signal.SIGCONT)
        assert b"Postgres at" in holder.communicate()[1]
        assert lived and isinstance(refusal, Stopped)
        assert [call["state"] for call in ledger.calls.owned_by("a", 0)] == ["lost"]


def test_a_ledger_moves_to_postgres_whole_and_shares_it_with_another(tmp_path: Path, postgres: str) -> None:
    row = {"attempt_id": "x", "suite": "s", "cell": "c", "round": 0, "status": "error", "resumable": False}
    with opened(tmp_path / "old") as old:
        old.calls.settle(old.calls.reserve(70, CALL), 60, {**REPLIED, "reply": "a\0b", "cut_off": False})
        old.attempts.add(row)
        before = old.calls.owned_by("a", 0)
    for name in ("old", "new", "old"):
        move_to_postgres(tmp_path / name, postgres)
    (tmp_path / "old/ledger.sqlite").unlink()
    with opened(tmp_path / "old") as moved, opened(tmp_path / "new") as other:
        assert moved.calls.owned_by("a", 0) == before
        with pytest.raises(Stopped):
            moved.calls.reserve(41, CALL)
        assert moved.calls.reserve(40, CALL).call_id == 2
        moved.attempts.add(row)
        assert list(moved.attempts.history("s")) == [row, row]
        assert other.calls.reserve(100, CALL) and not list(other.attempts.history("s"))


@pytest.mark.parametrize("loss", ["DROP SCHEMA {} CASCADE", "DROP TABLE calls", "TRUNCATE account, calls"])
def test_a_ledger_that_postgres_has_lost_is_not_started_afresh(
    tmp_path: Path, postgres: str, loss: str
) -> None:
    behind_its_back(tmp_path, loss.format(move_to_postgres(tmp_path, postgres).name))
    with pytest.raises(CtxbenchError, match="Restore it"):
        opened(tmp_path)


def test_a_wrong_password_is_named_and_not_shown(
    tmp_path: Path, postgres: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PGPASSWORD", "wrong-s3cret")
    with pytest.raises(CtxbenchError, match=r"password authentication failed.*PGPASSWORD") as raised:
        move_to_postgres(tmp_path, postgres)
    assert "s3cret" not in str(raised.value) and not Place.kept_in(tmp_path)


def test_the_cap_holds_among_processes_faults_and_kills(folder: Path) -> None:
    script = Path(__file__).parents[1] / "benchmarks" / "budget_trials.py"
    where = ["--postgres", place.url] if (place := Place.kept_in(folder)) else []
    run = subprocess.run([sys.executable, script, "--trials", "2", *where], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    counts = {event: int(count) for count, event in re.findall(r"^ +(\d+) (.+)", run.stdout, re.M)}
    assert min(counts[event] for event in ("kills", "ledger: replied", "endpoint: throttled")) > 0
