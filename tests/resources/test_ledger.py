import random
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from benchmark_resources.chat import Stopped
from benchmark_resources.ledger import Ledger
from benchmark_resources.ledger.calls import NANO, Reservation
from benchmark_resources.ledger.database import PAGE
from benchmark_tasks.errors import CtxbenchError

CALL = {"owner": "a", "round": 0, "step": 1, "stage": "answer", "model": "m", "request": "{}"}
REPLIED = {"state": "replied"}


def opened(folder: Path, cap: int = 100) -> closing[Ledger]:
    return closing(Ledger(folder, Decimal(cap) / NANO))


@pytest.fixture
def ledger(tmp_path: Path) -> Iterator[Ledger]:
    with opened(tmp_path) as each:
        yield each


def test_a_ledger_from_before_a_column_was_added_keeps_its_calls(tmp_path: Path) -> None:
    with opened(tmp_path) as old:
        old.calls.settle(old.calls.reserve(1, CALL), 1, REPLIED)
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as file:
        file.execute("ALTER TABLE calls DROP COLUMN counted_tokens")
    with opened(tmp_path) as new:
        new.calls.settle(new.calls.reserve(1, {**CALL, "counted_tokens": 7}), 1, REPLIED)
        assert [call["counted_tokens"] for call in new.calls.owned_by("a", 0)] == [None, 7]


@pytest.mark.parametrize("seed", range(10))
def test_any_sequence_of_calls_and_restarts_agrees_with_plain_arithmetic(tmp_path: Path, seed: int) -> None:
    rng = random.Random(seed)
    cap, spent, refusals = rng.randint(100, 300), 0, 0
    ledgers = [Ledger(tmp_path, Decimal(cap) / NANO) for _ in range(3)]
    held: list[list[Reservation]] = [[], [], []]
    for _ in range(200):
        at, amount, move = rng.randrange(3), rng.choice([0, rng.randint(1, 80)]), rng.random()
        calls, in_flight = ledgers[at].calls, sum(each.amount for some in held for each in some)
        if move < 0.03:
            ledgers[at].close()
            spent += sum(each.amount for each in held[at])
            ledgers[at], held[at] = Ledger(tmp_path, Decimal(cap) / NANO), []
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


def test_a_call_may_use_the_last_of_the_cap(ledger: Ledger) -> None:
    ledger.calls.settle(ledger.calls.reserve(100, CALL), 40, REPLIED)
    with pytest.raises(Stopped):
        ledger.calls.reserve(61, CALL)
    assert ledger.calls.reserve(60, CALL).amount == 60


@pytest.mark.parametrize(("cost", "goes"), [(40, True), (41, False)])
def test_a_call_that_may_yet_fit_waits_to_see(ledger: Ledger, tmp_path: Path, cost: int, goes: bool) -> None:
    first = ledger.calls.reserve(70, CALL)
    with opened(tmp_path) as other, ThreadPoolExecutor() as pool:
        second = pool.submit(other.calls.reserve, 60, CALL)
        waited = wait([second], timeout=0.15).not_done
        ledger.calls.settle(first, cost, REPLIED)
    assert waited
    assert isinstance(second.exception(), Stopped) != goes


HOLDER = f"""
import sys
from decimal import Decimal
from pathlib import Path
from benchmark_resources.ledger import Ledger
ledger = Ledger(Path(sys.argv[1]), Decimal(1))
print(ledger.calls.reserve(70, {CALL}), flush=True)
sys.stdin.read()
"""


def test_a_killed_process_blocks_nobody_and_its_reservation_stays_spent(
    ledger: Ledger, tmp_path: Path
) -> None:
    command = [sys.executable, "-c", HOLDER, str(tmp_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        assert holder.stdout.readline()
        with opened(tmp_path) as newcomer:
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


def test_the_cap_holds_among_processes_faults_and_kills() -> None:
    script = Path(__file__).parents[1] / "benchmarks" / "budget_trials.py"
    run = subprocess.run([sys.executable, script, "--trials", "2"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    counts = {event: int(count) for count, event in re.findall(r"^ +(\d+) (.+)", run.stdout, re.M)}
    assert min(counts[event] for event in ("kills", "ledger: replied", "endpoint: throttled")) > 0
