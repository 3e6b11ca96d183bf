"""Tells which steps are up to date, so that no Dagster run is launched for them.

A step that ends well leaves a receipt: a hash of all that it read and all that it wrote. It is up to date
while both hash the same. When in doubt it is not, since a step that has nothing to do calls no model.
"""

import os
import site
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.closing import closing_file
from benchmark_assets.results.advice.freshness import why_stale
from benchmark_assets.results.validity import invalid_attempts
from benchmark_assets.runner.workload import Run, Workload
from benchmark_partitions.cells import Cell, cells_of
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.code_digest import source_digest
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest, file_digest, write_text
from benchmark_tasks.suites.question_sets.layout import file_in, read_questions
from benchmark_tasks.suites.question_sets.suite import QuestionSet


@dataclass(frozen=True)
class Step:
    """`reads` is taken before the step runs, so that an edit made meanwhile is still news afterwards."""

    name: str
    reads: Callable[[], object]
    wrote: Callable[[], object]


@cache
def _installed() -> list[str]:
    """The libraries and their versions. A new reader of PDF may read other records."""
    folders = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    return sorted(found.name for folder in folders for found in folder.glob("*.dist-info"))


def code_version(experiment: Experiment) -> str:
    """Hashes the code, and all of the study that could bear on a result."""
    study = experiment.study.model_dump(mode="json", exclude={"budget", "race"})
    return digest([source_digest(), _installed(), study])[:16]


def _contents(files: Iterable[Path]) -> list[tuple[str, str]]:
    """For a home's own files, which are often written again as they were."""
    return [(file.name, file_digest(file)) for file in sorted(files) if file.is_file()]


def _walk(path: Path, home: Path) -> Iterator[Path]:
    yield from (path, Path(f"{path}-wal"))  # SQLite writes its changes beside a database
    seen = {home}
    for top, folders, names in os.walk(path, followlinks=True):
        if (real := Path(top).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name[0] != ".")
        yield from (Path(top, name) for name in sorted(names) if name[0] != ".")


def _stamps(paths: Iterable[Path], home: Path) -> list[tuple[object, ...]]:
    """For a user's files, which may be large. No edit keeps `ctime`, even one that keeps size and `mtime`."""
    files = (file for path in paths for file in _walk(path, home) if file.is_file())
    stats = ((str(file), file.stat()) for file in files)
    return [(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns, each.st_ino) for name, each in stats]


class Receipts:
    """One command's view of the steps. It is for the holder of the home's run lock."""

    def __init__(self, experiment: Experiment, ledger: Ledger, run: Run) -> None:
        self._experiment, self._home, self._ledger = experiment, experiment.home, ledger
        self._version = code_version(experiment)
        self.work = cache(lambda suite: Workload(experiment, suite, ledger, run=run))
        self._plan = cache(self._keys_of)

    def forget_plans(self) -> None:
        self.work.cache_clear()
        self._plan.cache_clear()

    def _keys_of(self, suite: str, key: Cell | str) -> str:
        """The keys cover the tasks, stores, prompts, plug-ins, programs, weights and judge."""
        work = self.work(suite)
        if isinstance(key, Cell):
            keys = [attempt.grade_id for attempt in work.attempts(key)]
        else:
            keys = [measurement.id for measurement in work.measurements(key)]
        return digest([work.manifest.model_dump(mode="json"), keys])

    def _file(self, step: Step) -> Path:
        return self._home.results / "receipts" / digest(step.name)[:24]

    def _wrote(self, step: Step) -> str:
        """Dagster's history counts too: once it starts afresh, the UI would show the step as never run."""
        return digest([step.wrote(), (self._home.dagster / "dagster.yaml").stat().st_mtime_ns])

    def _read(self, step: Step) -> str:
        """Empty if that cannot be told. The step itself will then say what is wrong."""
        try:
            return digest([self._version, step.reads()])
        except (CtxbenchError, OSError, ValueError):
            return ""

    def holds(self, step: Step) -> bool:
        try:
            read, wrote = self._file(step).read_text().split()
            return read == self._read(step) and wrote == self._wrote(step)
        except (CtxbenchError, OSError, ValueError):
            return False

    def begin(self, step: Step) -> Callable[[], None]:
        """Withdraws the step's receipt, and returns what writes the new one."""
        self._file(step).unlink(missing_ok=True)
        read = self._read(step)

        def sign() -> None:
            with suppress(FileNotFoundError):  # the runs went to a Dagster instance outside the home
                write_text(self._file(step), f"{read} {self._wrote(step)}")

        return sign

    def _source(self, name: str) -> object:
        suite = self._experiment.study.suites[name]
        if not isinstance(suite.data, Path):
            return None
        if (state := suite.source_state()) is not None:
            return state
        paths = [suite.data]
        if isinstance(suite, QuestionSet):
            asked = {task.store for task in read_questions(suite.data, suite.split)}
            paths += [file_in(suite.data, each) for each in sorted(asked)]
        return _stamps(paths, self._home.path)

    def _partitions(self, suite: str, key: str, *tables: str) -> list[object]:
        return [_contents([self._home.partition(table, suite, key)]) for table in tables]

    def snapshot(self, name: str) -> Step:
        folder, suite = self._home.suite(name), self._experiment.study.suites[name]

        def wrote() -> object:
            states = ("candidate.json", "snapshot.json", "history.jsonl", "source.json")
            data = folder.store(folder.required_candidate(suite)).path
            return _contents([data, *(folder.path / each for each in states)])

        return Step(f"{name}/snapshot", lambda: self._source(name), wrote)

    def store(self, name: str) -> Step:
        experiment, folder = self._experiment, self._home.suite(name)
        study, suite = experiment.study, experiment.study.suites[name]

        def reads() -> object:
            own = _stamps(filter(None, [suite.tasks, study.prompts]), self._home.path)
            history = [each.model_dump(mode="json") for each in folder.history(suite)]
            places = [experiment.name, *map(str, (experiment.file, experiment.folder, self._home.path))]
            return [self._source(name), own, history, places, study.model_dump(mode="json")]

        def wrote() -> object:
            manifest = folder.manifest()
            hashes = {each for store in manifest.stores for each in (store.sha256, store.labels_sha256)}
            named = (f"{each}.jsonl" for each in {*hashes, manifest.tasks_sha256})
            files = [folder.path / kind / each for each in named for kind in ("data", "labels")]
            files += [
                self._home.study,
                folder.prompts,
                *self._home.results.glob(f"planned_*/{name}/*.parquet"),
            ]
            keys: list[Cell | str] = [*cells_of(study, name), *experiment.retrieved(name)]
            return [_contents(files), [self._plan(name, key) for key in keys]]

        return Step(f"{name}/store", reads, wrote)

    def retrieval(self, suite: str, strategy: str, limit: int | None) -> Step:
        return Step(
            f"{suite}/retrieval {strategy}",
            lambda: [self._plan(suite, strategy), limit],
            lambda: self._partitions(suite, strategy, "retrieval"),
        )

    def cell(self, suite: str, cell: Cell) -> Step:
        """That all the attempts in the ledger are exported and graded. Others may still be due."""

        def wrote() -> object:
            standings = self._ledger.attempts.standings(suite, cell.key)
            files = self._partitions(suite, cell.key, "answers", "grades")
            return [{key: astuple(each) for key, each in standings.items()}, files]

        return Step(f"{suite}/answers {cell.key}", lambda: self._plan(suite, cell), wrote)

    def race(self, suite: str, cells: Sequence[Cell], limit: int | None, margin: float) -> Step:
        """A race is worked out from the results, so the same results end it in the same way."""
        steps = [self.cell(suite, cell) for cell in cells]

        def wrote() -> object:
            retrieval = _contents((self._home.results / "retrieval" / suite).glob("*.parquet"))
            invalid = sorted(invalid_attempts(self._home, suite))
            dropped = self._partitions(suite, "race", "dropped")
            return [[step.wrote() for step in steps], retrieval, invalid, dropped]

        return Step(f"{suite}/race", lambda: [[step.reads() for step in steps], limit, margin], wrote)

    def report(self) -> Step:
        """The audits write results too, so those are all taken afterwards."""
        experiment, home = self._experiment, self._home

        def reads() -> object:
            states = ("manifest.json", "snapshot.json", "history.jsonl", "prompts.json")
            return [
                [_contents(home.suite(name).path / each for each in states), why_stale(experiment, name)]
                for name in experiment.study.suites
            ]

        def wrote() -> object:
            kept = (
                *home.results.glob("*/*/*.parquet"),
                *home.invalidations.glob("*"),
                *home.report.rglob("*"),
            )
            return _contents([*kept, closing_file(home), home.study])

        return Step("report", reads, wrote)
