"""A suite's data inside a home: its candidate, snapshots, stores, tasks and labels."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import BaseModel

from benchmark_tasks.data import drift
from benchmark_tasks.data.capture import Capture, Stream
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.files import digest, write_by_content, write_text
from benchmark_tasks.data.origin import Live
from benchmark_tasks.data.public_sets import require_fetched
from benchmark_tasks.data.record import Record, Store
from benchmark_tasks.data.settings import SAMPLES, as_stored
from benchmark_tasks.data.snapshot import Candidate, Snapshot, write_capture
from benchmark_tasks.data.sql.schema import SCHEMA
from benchmark_tasks.suites.suite import Suite, Version
from benchmark_tasks.suites.task import Task

FETCHED_WHOLE = "fetched_whole"

Taken = TypeVar("Taken", bound=Snapshot)


class StoreEntry(BaseModel, frozen=True):
    scale: int
    size: int
    sha256: str
    labels_sha256: str
    name: str = ""


class Manifest(BaseModel, frozen=True):
    """The stores and tasks now in force, and what they were made from.

    `revision` is the snapshot's place in its source's history, from 1.
    """

    snapshot: Snapshot
    revision: int = 1
    seed: int
    stores: tuple[StoreEntry, ...]
    tasks_sha256: str
    warnings: tuple[str, ...]


def check_names(suite: Suite) -> list[str]:
    """A file is not compared with its last snapshot, since whoever changed it meant to."""
    return (
        [FETCHED_WHOLE, *suite.checks(), *drift.CHECKS] if isinstance(suite.data, Live) else [*suite.checks()]
    )


def _origin(suite: Suite) -> tuple[str, str]:
    """A snapshot holds records, so the same source read with other settings is another source."""
    given = suite.model_dump(mode="json", include={"table", "encoding", "split"}, exclude_defaults=True)
    table = given.pop("table", {}) | given
    source = as_stored(suite.data) if isinstance(suite.data, Path) else str(suite.data)
    return source, digest(table)[:16] if table else ""


def _as_first_seen(history: Sequence[Snapshot]) -> Snapshot:
    """The latest snapshot. Data that comes back keeps the time of its first capture."""
    return next(each for each in history if each.sha256 == history[-1].sha256)


def _matching(history: Sequence[Snapshot], pin: str) -> set[str]:
    return {each.sha256 for each in history if each.sha256.startswith(pin.lower())}


@dataclass(frozen=True)
class SuiteFolder:
    """Data files are named by their hash and never change. Small JSON files say which are current."""

    path: Path

    def _missing(self, stage: str) -> CtxbenchError:
        return CtxbenchError(
            f"There is no {stage} yet. Materialize {self.path.name}/{stage}, or use `ctxbench run`."
        )

    def _file(self, sha256: str) -> Path:
        return self.path / "data" / f"{sha256}.jsonl"

    def _relative(self, suite: Suite) -> str:
        data = suite.data
        if isinstance(data, Path) and data.is_absolute() and not data.is_relative_to(SAMPLES):
            return os.path.relpath(data, self.path)
        return ""

    def _of(self, suite: Suite, snapshots: Sequence[Taken]) -> list[Taken]:
        """Those of the suite's source, also from before the project's folder was moved."""
        (source, read_with), relative = _origin(suite), self._relative(suite)
        return [
            each
            for each in snapshots
            if each.read_with == read_with
            and (each.source == source or (relative and each.relative_source == relative))
        ]

    def records(self, snapshot: Snapshot) -> list[Record]:
        return list(self.store(snapshot).records())

    def _records_for(self, suite: Suite, snapshot: Snapshot) -> Sequence[Record]:
        store = self.store(snapshot)
        return Stream(store.records, store.size) if suite.streamed else self.records(snapshot)

    def capture(self, suite: Suite) -> Candidate:
        """Writes the source's data as the candidate.

        A live source's failure is kept, to fail a check: nobody watches a scheduled refresh.
        """
        require_fetched([suite.data])
        try:
            found, failure = suite.capture(), None
        except CtxbenchError as error:
            if not isinstance(suite.data, Live):
                raise
            found, failure = Capture([], {}), str(error)
        candidate = write_capture(found, *_origin(suite), self.path / "data", failure)
        return self._propose(candidate.model_copy(update={"relative_source": self._relative(suite)}))

    def _propose(self, candidate: Candidate) -> Candidate:
        write_text(self.path / "candidate.json", candidate.model_dump_json(indent=2))
        return candidate

    def candidate(self, suite: Suite) -> Candidate | None:
        file = self.path / "candidate.json"
        found = [Candidate.model_validate_json(file.read_bytes())] if file.exists() else []
        return next(iter(self._of(suite, found)), None)

    def required_candidate(self, suite: Suite) -> Candidate:
        if found := self.candidate(suite):
            return found
        raise self._missing("candidate")

    def problems(self, suite: Suite, candidate: Candidate) -> Mapping[str, str | None]:
        """What each check finds, by its name. When the fetch failed, the others have nothing to look at."""
        if candidate.failure:
            return {FETCHED_WHOLE: candidate.failure}
        records = self._records_for(suite, candidate)
        found = dict.fromkeys(check_names(suite))
        found |= {name: check(records) for name, check in suite.checks().items()}
        if records:
            found |= self._drift(suite, candidate, records)
        return {name: problem and f"{candidate.source}: {problem}" for name, problem in found.items()}

    def _drift(self, suite: Suite, candidate: Candidate, records: Sequence[Record]) -> Mapping[str, str]:
        if not isinstance(suite.data, Live) or drift.ACCEPTED in candidate.provenance:
            return {}
        history = self.history(suite)
        if history and history[-1].sha256 == candidate.sha256:
            return {}
        last = self.store(history[-1]).records() if history else ()
        return drift.findings(suite.data, candidate, records, history, last)

    def held_back(self, suite: Suite) -> str:
        """How the candidate differs from the last snapshot, if nothing else keeps it from being the next."""
        if not isinstance(suite.data, Live) or not (candidate := self.candidate(suite)):
            return ""
        failed = {name: problem for name, problem in self.problems(suite, candidate).items() if problem}
        if failed.keys() - set(drift.CHECKS):
            return ""
        return " ".join(problem.removeprefix(f"{candidate.source}: ") for problem in failed.values())

    def accept(self, suite: Suite) -> Candidate:
        """Lets the candidate that is held back pass. Fetches nothing, so what passes is what was shown."""
        if not (changes := self.held_back(suite)):
            raise CtxbenchError(
                f"Suite `{self.path.name}` has no change to accept. Refresh it, and mend any other fault."
            )
        held = self.required_candidate(suite)
        return self._propose(
            held.model_copy(update={"provenance": {**held.provenance, drift.ACCEPTED: changes}})
        )

    def snapshot(self) -> Snapshot | None:
        """The last to pass, whatever its source."""
        file = self.path / "snapshot.json"
        return Snapshot.model_validate_json(file.read_bytes()) if file.exists() else None

    def _point_at(self, snapshot: Snapshot) -> None:
        if snapshot != self.snapshot():
            write_text(self.path / "snapshot.json", snapshot.model_dump_json(indent=2))

    def _log(self) -> list[Snapshot]:
        file = self.path / "history.jsonl"
        lines = file.read_bytes().splitlines() if file.exists() else []
        return list(map(Snapshot.model_validate_json, lines))

    def _write_log(self, log: Sequence[Snapshot]) -> None:
        write_text(self.path / "history.jsonl", "".join(f"{each.model_dump_json()}\n" for each in log))

    def history(self, suite: Suite) -> list[Snapshot]:
        """One entry each time that this suite's source gave other data than before, oldest first."""
        return self._of(suite, self._log())

    def promote(self, suite: Suite) -> Snapshot:
        """Checks again, since the UI lets a user materialize the snapshot without the candidate's checks."""
        candidate = self.required_candidate(suite)
        if problems := [problem for problem in self.problems(suite, candidate).values() if problem]:
            raise CtxbenchError(" ".join(problems))
        with FileLock(self.path / "history.lock"):
            history = self.history(suite)
            if not history or history[-1].sha256 != candidate.sha256:
                history.append(Snapshot.model_validate(candidate.model_dump()))
                self._write_log([*self._log(), history[-1]])
            self._update_schema(suite, candidate)
            self._point_at(snapshot := _as_first_seen(self.history(suite)))
        return snapshot

    def _update_schema(self, suite: Suite, candidate: Candidate) -> None:
        """A table or a heading may be renamed, and leave the records as they were."""
        log, schema = self._log(), candidate.provenance.get(SCHEMA)
        same = [each for each in self._of(suite, log) if each.sha256 == candidate.sha256]
        if schema and any(each.provenance.get(SCHEMA) != schema for each in same):
            for at, each in enumerate(log):
                if each in same:
                    log[at] = each.model_copy(update={"provenance": {**each.provenance, SCHEMA: schema}})
            self._write_log(log)

    def needs_capture(self, suite: Suite) -> bool:
        """Whether measuring starts by reading the source. Only a refresh fetches one a second time."""
        history = self.history(suite)
        if isinstance(suite.data, Live):
            return not history
        return not (suite.snapshot and _matching(history, suite.snapshot))

    def in_force(self, suite: Suite) -> list[Snapshot]:
        """The history up to the snapshot to build on: the pinned one, else the latest."""
        if not (history := self.history(suite)):
            raise self._missing("snapshot")
        if not suite.snapshot:
            return history
        if len(found := _matching(history, suite.snapshot)) == 1:
            return history[: [each.sha256 for each in history].index(found.pop()) + 1]
        kept = {each.sha256: f"{each.sha256[:12]} ({each.captured_at})" for each in reversed(history)}
        raise CtxbenchError(
            f"Suite `{self.path.name}` is pinned to snapshot {suite.snapshot}, which matches "
            f"{'several' if found else 'none'} of those kept of {suite.data}: {some(kept.values(), 20)}. "
            "Pin one of them, or remove `snapshot`."
        )

    def is_behind(self, suite: Suite) -> bool:
        """Whether the source has changed since the stores were built. A pinned suite never is."""
        if suite.snapshot or not (history := self.history(suite)):
            return False
        if not self.is_built():
            return True
        manifest = self.manifest()
        return (manifest.snapshot, manifest.revision) != (_as_first_seen(history), len(history))

    def build_aside(self, home: "SuiteFolder", suite: Suite, seed: int) -> Manifest:
        """Builds here what a run would build in `home`, which stays as it is. Fetches nothing."""
        history = home.history(suite)
        if isinstance(suite.data, Live) and not history:
            raise CtxbenchError(
                f"This home has no snapshot of {suite.data}, and planning sends nothing. "
                "Fetch one first, with `ctxbench refresh`."
            )
        self._write_log([each.model_copy(update={"source": _origin(suite)[0]}) for each in history])
        (self.path / "data").mkdir(exist_ok=True)
        for sha256 in {each.sha256 for each in history}:
            self._file(sha256).symlink_to(home._file(sha256).absolute())
        if self.needs_capture(suite):
            self.capture(suite)
            self.promote(suite)
        return self.build(suite, seed)

    def build(self, suite: Suite, seed: int) -> Manifest:
        *earlier, current = history = self.in_force(suite)
        records = suite.with_history(
            Version(current, self._records_for(suite, current)),
            (Version(each, self._records_for(suite, each)) for each in earlier),
        )
        built = suite.build(snapshot := _as_first_seen(history), records, seed)
        stores = tuple(
            StoreEntry(
                scale=store.scale,
                name=store.name,
                size=len(store.records),
                sha256=write_by_content(self.path / "data", (record.to_json() for record in store.records)),
                labels_sha256=write_by_content(self.path / "labels", map(json.dumps, store.labels)),
            )
            for store in built.stores
        )
        tasks = write_by_content(self.path / "labels", (task.model_dump_json() for task in built.tasks))
        manifest = Manifest(
            snapshot=snapshot,
            revision=len(history),
            seed=seed,
            stores=stores,
            tasks_sha256=tasks,
            warnings=tuple(built.warnings),
        )
        with FileLock(self.path / "history.lock"):  # the study may have come back to an earlier source
            self._point_at(_as_first_seen(self.history(suite)))
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=2))
        return manifest

    @property
    def rebuilding(self) -> Path:
        """Exists while a sensor rebuilds the suite, and so after a rebuild that was killed."""
        return self.path / "rebuilding"

    @property
    def prompts(self) -> Path:
        """The answer prompt's templates, as they were when the current attempts were planned."""
        return self.path / "prompts.json"

    def is_built(self) -> bool:
        return (self.path / "manifest.json").exists()

    def manifest(self) -> Manifest:
        if not self.is_built():
            raise self._missing("store")
        return Manifest.model_validate_json((self.path / "manifest.json").read_bytes())

    def store(self, entry: StoreEntry | Snapshot) -> Store:
        return Store(self._file(entry.sha256), entry.sha256, entry.size)

    def tasks(self, manifest: Manifest) -> list[Task]:
        with (self.path / "labels" / f"{manifest.tasks_sha256}.jsonl").open("rb") as file:
            return [Task.model_validate_json(line) for line in file]
