"""The folder that holds one study's data, results, ledger and Dagster history."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from benchmark_assets.home.privacy import FOLDERS, ignore_all_in, keep_private
from benchmark_resources.ledger_guard import PLACE, check_ledger
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import write_text
from benchmark_tasks.suites.folder import SuiteFolder

FORMAT = 1
HOMES = Path(".ctxbench")
VARIABLE = "CTXBENCH_HOME"

_LAST = HOMES / ".last"


@contextmanager
def held_if_free(lock: BaseFileLock) -> Iterator[bool]:
    with ExitStack() as held:
        with suppress(Timeout):
            held.enter_context(lock.acquire(blocking=False))
        yield lock.is_locked


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def at(cls, path: Path) -> "Home":
        home = cls.for_reading(path)
        if home.exists():
            home._check_ledger()
        return home

    @classmethod
    def for_reading(cls, path: Path) -> "Home":
        """A home whose results alone are wanted. Its ledger is not opened, since even that writes."""
        home = cls(path.expanduser().resolve())
        if home.exists():
            try:
                newer = json.loads(home._marker.read_bytes())["format"] > FORMAT
            except (ValueError, LookupError, TypeError):
                raise CtxbenchError(f"{home._marker} is damaged. Restore it, or use another home.") from None
            if newer:
                raise CtxbenchError(f"{home.path} was written by a newer ctxbench. Upgrade to open it.")
        return home

    def _check_ledger(self) -> None:
        """Refuses a home whose ledger is lost. Commands enter by `at`, so none can spend without it."""
        if self.fleet.exists() and not (self.ledger / PLACE).exists():
            raise CtxbenchError(f"{self.ledger} no longer says where the ledger is. Restore it.")
        check_ledger(self.ledger, used=any(self.results.glob("calls/*/*.parquet")))

    @classmethod
    def last(cls) -> "Home":
        """The one that the environment names, else the last one run from this folder, else the default's."""
        if named := os.environ.get(VARIABLE):
            return cls.at(Path(named))
        return cls.at(Path(_LAST.read_text("utf-8")) if _LAST.exists() else HOMES / "default")

    @property
    def _marker(self) -> Path:
        return self.path / "ctxbench.json"

    def exists(self) -> bool:
        return self._marker.exists()

    def create(self) -> None:
        """Makes the home, or readies it to be written to again. Either way it is left private."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.exists():
                there = sorted(name for name in FOLDERS if (self.path / name).exists())
                write_text(self._marker, json.dumps({"format": FORMAT} | ({"found": there} if there else {})))
            found = json.loads(self._marker.read_bytes()).get("found", ())
            keep_private(self.path, found, fleet=self.fleet.exists())
        except OSError as error:
            raise CtxbenchError(
                f"Cannot make a home at {self.path}: {error.strerror}. Use another --home."
            ) from None

    def mark_as_last(self) -> None:
        inside = self.path.is_relative_to(Path.cwd())  # then the project's folder can be moved
        with suppress(OSError):  # with --home, the current folder need not be writable
            write_text(_LAST, str(self.path.relative_to(Path.cwd()) if inside else self.path))
            ignore_all_in(HOMES)

    def run_lock(self) -> BaseFileLock:
        """The lock held for the whole of a run, a refresh from the command line, or a sensor's rebuild."""
        return FileLock(self.path / "run.lock")

    def cell_lock(self, machine: str | None) -> BaseFileLock:
        """The lock by which a machine runs one cell at a time, so that timings compare."""
        return FileLock(self.path / (f"cell-{machine}.lock" if machine else "cell.lock"))

    def if_idle(self) -> AbstractContextManager[bool]:
        return held_if_free(self.run_lock())

    def if_no_ui(self) -> AbstractContextManager[bool]:
        return held_if_free(FileLock(self.path / "ui.lock"))

    def suite(self, name: str) -> SuiteFolder:
        return SuiteFolder(self.path / "suites" / name)

    def partition(self, table: str, suite: str, key: str) -> Path:
        return self.results / table / suite / f"{key}.parquet"

    def context(self, sha256: str) -> Path:
        return self.path / "contexts" / f"{sha256}.txt"

    @property
    def study(self) -> Path:
        return self.path / "study.json"

    @property
    def fleet(self) -> Path:
        return self.path / "fleet.json"

    @property
    def indexes(self) -> Path:
        return self.path / "indexes"

    @property
    def invalidations(self) -> Path:
        return self.path / "invalidations"

    @property
    def ledger(self) -> Path:
        return self.path / "ledger"

    @property
    def results(self) -> Path:
        return self.path / "results"

    @property
    def report(self) -> Path:
        return self.path / "report"

    @property
    def dagster(self) -> Path:
        return self.path / "dagster"
