"""A suite's data inside a home: its candidate, snapshots, stores, tasks and labels."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.files import write_by_content, write_text
from benchmark_tasks.record import Record, Store
from benchmark_tasks.snapshot import Snapshot, write_capture
from benchmark_tasks.suite import Suite
from benchmark_tasks.task import Task


class StoreEntry(BaseModel, frozen=True):
    scale: int
    size: int
    sha256: str
    labels_sha256: str
    name: str = ""


class Manifest(BaseModel, frozen=True):
    """The stores and tasks now in force, and what they were made from."""

    snapshot: Snapshot
    seed: int
    stores: tuple[StoreEntry, ...]
    tasks_sha256: str
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class SuiteFolder:
    """Data files are named by their hash and never change. Small JSON files say which are current."""

    path: Path

    def _pointer(self, name: str) -> Snapshot | None:
        file = self.path / name
        return Snapshot.model_validate_json(file.read_bytes()) if file.exists() else None

    def _missing(self, stage: str) -> CtxbenchError:
        return CtxbenchError(
            f"There is no {stage} yet. Materialize {self.path.name}/{stage}, or use `ctxbench run`."
        )

    def records(self, snapshot: Snapshot) -> list[Record]:
        return list(
            Store(self.path / "data" / f"{snapshot.sha256}.jsonl", snapshot.sha256, snapshot.size).records()
        )

    def capture(self, suite: Suite) -> Snapshot:
        candidate = write_capture(suite.capture(), suite.data, self.path / "data")
        write_text(self.path / "candidate.json", candidate.model_dump_json(indent=2))
        return candidate

    def candidate(self) -> Snapshot:
        if found := self._pointer("candidate.json"):
            return found
        raise self._missing("candidate")

    def snapshot(self) -> Snapshot | None:
        return self._pointer("snapshot.json")

    def problems(self, suite: Suite, candidate: Snapshot) -> Mapping[str, str | None]:
        records = self.records(candidate)
        return {name: check(records) for name, check in suite.checks().items()}

    def promote(self, suite: Suite) -> Snapshot:
        """Checks again, since the UI lets a user materialize the snapshot without the candidate's checks."""
        candidate = self.candidate()
        if problems := [problem for problem in self.problems(suite, candidate).values() if problem]:
            raise CtxbenchError(f"{candidate.source}: {' '.join(problems)}")
        kept = f"snapshots/{candidate.sha256}.json"
        snapshot = self._pointer(kept)
        if snapshot is None or snapshot.source != candidate.source:
            snapshot = candidate
        if not (self.path / kept).exists():
            write_text(self.path / kept, snapshot.model_dump_json(indent=2))
        current = self.snapshot()
        if current and (current.sha256, current.source) == (snapshot.sha256, snapshot.source):
            return current
        write_text(self.path / "snapshot.json", snapshot.model_dump_json(indent=2))
        return snapshot

    def build(self, suite: Suite, seed: int) -> Manifest:
        if (snapshot := self.snapshot()) is None:
            raise self._missing("snapshot")
        built = suite.build(snapshot, self.records(snapshot), seed)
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
            snapshot=snapshot, seed=seed, stores=stores, tasks_sha256=tasks, warnings=tuple(built.warnings)
        )
        write_text(self.path / "manifest.json", manifest.model_dump_json(indent=2))
        return manifest

    def is_built(self) -> bool:
        return (self.path / "manifest.json").exists()

    def manifest(self) -> Manifest:
        if not self.is_built():
            raise self._missing("store")
        return Manifest.model_validate_json((self.path / "manifest.json").read_bytes())

    def store(self, entry: StoreEntry) -> Store:
        return Store(self.path / "data" / f"{entry.sha256}.jsonl", entry.sha256, entry.size)

    def tasks(self, manifest: Manifest) -> list[Task]:
        with (self.path / "labels" / f"{manifest.tasks_sha256}.jsonl").open("rb") as file:
            return [Task.model_validate_json(line) for line in file]
