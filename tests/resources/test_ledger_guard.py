"""A ledger that has lost anything is reported, and is never taken for a new one."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

from benchmark_assets.cli.main import app
from benchmark_assets.home.folder import Home
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.errors import CtxbenchError

CALL = {"owner": "a", "round": 0, "step": 1, "stage": "answer", "model": "m", "request": "x" * 3000}
CALLS = 12
CURE = "Restore it from a backup, or use another home"


def spent(folder: Path) -> int:
    with closing(Ledger(folder, Decimal(1))) as ledger:
        return ledger.calls.spent()


@pytest.fixture(scope="module")
def homes(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """One that was closed, one as a kill leaves it, and one that an earlier release wrote."""
    folder = tmp_path_factory.mktemp("homes")
    (home := Home(folder / "closed")).create()
    with closing(Ledger(home.ledger, Decimal(1))) as ledger:
        for _ in range(CALLS):
            ledger.calls.settle(ledger.calls.reserve(10, CALL), 10, {"state": "replied"})
        shutil.copytree(home.path, folder / "killed", ignore=shutil.ignore_patterns("*-shm"))
    with tarfile.open(Path(__file__).parents[1] / "compatibility/homes/format-1.tar.xz") as archive:
        kept = [
            each for each in archive if any(map(each.name.__contains__, ("ledger", "calls", "bench.json")))
        ]
        archive.extractall(folder, kept, filter="data")
    (folder / ".ctxbench/study").rename(folder / "earlier")
    return folder


def copied(homes: Path, name: str, to: Path) -> Home:
    return Home(shutil.copytree(homes / name, to))


def assert_reported(home: Home) -> None:
    for _ in range(2):  # looking must not mend it into a new one
        with pytest.raises(CtxbenchError, match=CURE):
            Home.at(home.path)


@pytest.mark.parametrize("name", ["closed", "killed", "earlier"])
def test_a_ledger_cut_at_any_length_is_reported(homes: Path, tmp_path: Path, name: str) -> None:
    assert spent(Home.at(copied(homes, name, tmp_path / "whole").path).ledger) >= 10 * CALLS
    whole, random = (homes / name / "ledger/ledger.sqlite").read_bytes(), Random(name)
    lengths = {0, 1, len(whole) - 1, *random.sample(range(len(whole)), 20)}
    if name != "killed":  # its log may hold all the pages that such a cut takes
        lengths |= {*range(0, len(whole), 4096)}
    home = copied(homes, name, tmp_path / "cut")
    for length in lengths:
        (home.ledger / "ledger.sqlite").write_bytes(whole[:length])
        assert_reported(home)
        with pytest.raises(CtxbenchError, match=CURE):
            spent(home.ledger)


@pytest.mark.parametrize("file", ["ledger.sqlite-wal", "ledger.sqlite"])
def test_after_a_kill_a_cut_is_reported_or_forgets_no_money(homes: Path, tmp_path: Path, file: str) -> None:
    whole = (homes / "killed/ledger" / file).read_bytes()
    for length in {4096 * (at // 4096) for at in Random(0).sample(range(len(whole)), 10)}:
        home = copied(homes, "killed", tmp_path / str(length))
        (home.ledger / file).write_bytes(whole[:length])
        try:
            assert spent(home.ledger) == 10 * CALLS
        except CtxbenchError:
            assert_reported(home)


@pytest.mark.parametrize("name", ["closed", "earlier"])
@pytest.mark.parametrize("loss", ["file", "folder", "rows", "tables"])
def test_a_deleted_or_emptied_ledger_is_reported(homes: Path, tmp_path: Path, name: str, loss: str) -> None:
    home = copied(homes, name, tmp_path / "home")
    if loss == "file":
        (home.ledger / "ledger.sqlite").unlink()
    elif loss == "folder":
        shutil.rmtree(home.ledger)
    else:
        with closing(sqlite3.connect(home.ledger / "ledger.sqlite", isolation_level=None)) as database:
            for table in ("account", "calls", "attempts"):
                database.execute(f"{'DELETE FROM' if loss == 'rows' else 'DROP TABLE'} {table}")
    assert_reported(home)


@pytest.mark.parametrize("command", ["run", "plan", "advise", "guide", "query 1", "refresh", "ui"])
def test_every_command_reports_it(homes: Path, tmp_path: Path, command: str) -> None:
    home = copied(homes, "earlier", tmp_path / "home")
    (home.ledger / "ledger.sqlite").write_bytes(b"")
    with pytest.raises(CtxbenchError, match=f"ledger.sqlite is empty.*{CURE}"):
        CliRunner().invoke(app, [*command.split(), "--home", str(home.path)], catch_exceptions=False)


def test_an_older_backup_is_reported_until_it_is_accepted(homes: Path, tmp_path: Path) -> None:
    home = copied(homes, "closed", tmp_path / "home")
    with closing(Ledger(home.ledger, Decimal(1))) as ledger:
        ledger.calls.reserve(10, CALL)
    shutil.copy(homes / "closed/ledger/ledger.sqlite", home.ledger)
    with pytest.raises(CtxbenchError, match=r"ends at call 12, .* call 13\..*delete .*ledger\.last"):
        Home.at(home.path)
    (home.path / "ledger.last").unlink()
    assert spent(Home.at(home.path).ledger) == 10 * CALLS
