"""Tells a ledger that was emptied, cut or deleted from a new one. It imports quickly, for any command."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text

FILE = "ledger.sqlite"
PLACE = "postgres.json"
CURE = "Restore it from a backup, or use another home (--home), whose budget starts from nothing."

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def _witness(folder: Path) -> Path:
    """The file that notes the last paid call. It lies beside the ledger's folder, so as to outlast it."""
    return folder.with_name(f"{folder.name}.last")


def note_ledger(folder: Path, last_paid_call: int = 0) -> None:
    """Records that there is a ledger, and that it has reached this call."""
    try:
        if not (witness := _witness(folder)).exists():
            write_text(witness, str(last_paid_call))
        elif last_paid_call:
            with witness.open("rb+", buffering=0) as file:  # in place: a rename would wait for the disk
                file.write(b"%-20d" % last_paid_call)
    except OSError as error:
        raise CtxbenchError(
            f"Cannot write to {_witness(folder)} ({error.strerror}). "
            "Check the disk's free space and the folder's permissions, then run again."
        ) from None


def _lost(file: Path, what: str) -> CtxbenchError:
    return CtxbenchError(f"{file} {what}. It is the record of what this home has spent. {CURE}")


def _last_call(file: Path) -> int:
    """The ledger's last call. Only SQLite opens the file: any other close would drop this process's locks."""
    logged = Path(f"{file}-wal").exists()  # then a writer would fold the log into a damaged file
    address = f"{file.absolute().as_uri()}?mode={'ro' if logged else 'rw'}"
    with closing(sqlite3.connect(address, uri=True, timeout=120)) as database:

        def value(sql: str) -> Any:
            return database.execute(sql).fetchone()[0]

        pages, page = value("PRAGMA page_count"), value("PRAGMA page_size")
        size = file.stat().st_size
        # A file may be short of pages that are still in the log, so only then is all of it read.
        if size % page or (size < pages * page and value("PRAGMA quick_check(1)") != "ok"):
            raise _lost(file, "is cut short")
        if not value("SELECT count(*) FROM account"):
            raise _lost(file, "has been emptied")
        value("SELECT max(id) FROM attempts")
        return int(value("SELECT coalesce(max(call_id), 0) FROM calls"))


def check_ledger(folder: Path, used: bool = False) -> None:
    """Raises unless the ledger is whole or has never been. `used` says that the caller knows of calls."""
    file, witness = folder / FILE, _witness(folder)
    if (folder / PLACE).exists():
        return
    # These are looked at before the ledger, which another process may be making or adding to.
    noted = witness.read_bytes().strip() if witness.exists() else None
    used = used or noted is not None or (folder / "holders").exists()
    if not file.exists():
        if used:
            raise _lost(file, "is missing")
        return
    if not file.stat().st_size:  # SQLite would take it for a new database, and delete its log
        raise _lost(file, "is empty")
    try:
        last = _last_call(file)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in _DAMAGE:
            raise _lost(file, f"is damaged or cut short ({error})") from None
        return  # as on a read-only disk, where nothing can be spent either
    if noted and noted.isdigit() and last < int(noted):
        raise CtxbenchError(
            f"{file} ends at call {last:,}, but this home has paid for call {int(noted):,}. {CURE} "
            f"To go on with it, and forget what the missing calls cost, delete {witness}."
        )
