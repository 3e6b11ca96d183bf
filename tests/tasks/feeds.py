"""A small invented feed, and the steps that turn a feed into stores."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

import benchmark_tasks
from benchmark_tasks.data.record import Record
from benchmark_tasks.suites.folder import Manifest, SuiteFolder
from benchmark_tasks.suites.records.suite import RecordsSuite
from benchmark_tasks.suites.task import Task

HARBORVIEW = Path(benchmark_tasks.__file__).parent / "samples" / "harborview"

TABLES = {
    "agency.txt": "agency_name\nCafé Transit\n",
    "calendar.txt": "service_id,start_date\nS,20250506\nT,20250304\n",
    "routes.txt": 'route_id,route_short_name,route_long_name,route_url\n01,A,"Loop, East",\n2,7,,\n',
    "stops.txt": (
        "stop_id,stop_name,stop_lat,stop_lon\n"
        "010,Café Hill,40.503612,-74.4524\n11,Pier 4,40.512,-74.463\n12,Depot,,\n"
    ),
    "trips.txt": "route_id,trip_id\n01,t1\n2,t2\n",
    "stop_times.txt": "trip_id,stop_id\nt1,010\nt1,11\nt1,010\nt2,11\n",
}


def shared(name: str) -> Path:
    path = Path(__file__).parents[3] / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not beside the repository")
    return path


def write_feed(path: Path, inside: str = "", /, **changed: str | bytes | None) -> Path:
    """Writes a folder, or a zip if the path ends so. A table changed to None is left out."""
    tables = {**TABLES, **{f"{name}.txt": text for name, text in changed.items()}}
    files = {inside + name: text for name, text in tables.items() if text is not None}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    (path / inside).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def write_tasks(folder: Path, *tasks: dict[str, Any]) -> Path:
    rows = [{"id": f"q{at}", "type": "ids", **task} for at, task in enumerate(tasks)]
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / "tasks.jsonl"


@dataclass(frozen=True)
class Home:
    suite: RecordsSuite
    folder: SuiteFolder
    manifest: Manifest

    @property
    def real(self) -> list[Record]:
        return self.folder.records(self.manifest.snapshot)

    @property
    def tasks(self) -> list[Task]:
        return self.folder.tasks(self.manifest)

    def records(self, at: int = -1) -> list[Record]:
        return list(self.folder.store(self.manifest.stores[at]).records())

    def labels(self, at: int = -1) -> dict[str, dict[str, Any]]:
        file = self.folder.path / "labels" / f"{self.manifest.stores[at].labels_sha256}.jsonl"
        return {row["id"]: row for row in map(json.loads, file.read_bytes().splitlines())}

    def padding(self) -> list[Record]:
        labels = self.labels()
        return [record for record in self.records() if labels[record.id]["synthetic"]]

    def invented_names(self) -> set[str]:
        return {record.name for record in self.records()} - {record.name for record in self.real}

    def disagreements(self) -> list[str]:
        return [
            found
            for entry in self.manifest.stores
            for found in self.suite.verify(
                self.folder.store(entry), [task for task in self.tasks if task.store == entry.name]
            )
        ]


def build(path: Path, data: Path = HARBORVIEW, seed: int = 0, **settings: Any) -> Home:
    suite, folder = RecordsSuite(kind="records", data=data, **settings), SuiteFolder(path)
    folder.capture(suite)
    folder.promote(suite)
    return Home(suite, folder, folder.build(suite, seed))
