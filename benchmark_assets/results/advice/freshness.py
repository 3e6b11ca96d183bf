"""Whether a suite's results are older than its data, its study or a run that did not end well.

Three small files in the suite's folder say what the results were made from. Comparing them with the present
reads no source, and hashes only a file whose time has changed and whose size has not.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.home.relocation import relocated
from benchmark_assets.strategies.loading import plug_in
from benchmark_partitions.study import Study
from benchmark_partitions.study_file import read_study_file
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest, write_text
from benchmark_tasks.suites.question_sets.suite import QuestionSet
from benchmark_tasks.suites.variants import base_of

# Of one source. Past this, a file that was only touched counts as changed.
MOST_HASHED_BYTES = 2**29

UNFINISHED = "The last run was stopped, or is still going."

_SOURCE, _BUILD, _RUN = "source.json", "built_from.json", "last_run.json"
_NO_PART_IN_RESULTS = {"suites", "budget", "race"}


class Stamp(NamedTuple):
    size: int
    modified_ns: int
    sha256: str | None


def _read(experiment: Experiment, suite: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((experiment.home.suite(suite).path / name).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _write(experiment: Experiment, suite: str, name: str, **values: object) -> None:
    write_text(experiment.home.suite(suite).path / name, json.dumps(values))


def _files(experiment: Experiment, path: Path | None) -> dict[str, Path]:
    """The files at a path, by their names within it. Hidden ones, the home and the study are no data."""
    if path is None:
        return {}
    files = [path, Path(f"{path}-wal")]  # SQLite writes its changes beside a database
    for top, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and Path(top, name) != experiment.home.path]
        files += [Path(top, name) for name in names if name[0] != "."]
    return {
        os.path.relpath(file, path): file
        for file in files
        if file != experiment.file and os.path.isfile(file) and os.path.getsize(file)  # noqa: PTH113, PTH202
    }


def _source_files(experiment: Experiment, suite: str) -> dict[str, Path]:
    """Empty for a live source and a pinned one."""
    settings = experiment.study.suites[suite]
    if settings.snapshot or not isinstance(settings.data, Path):
        return {}
    return _files(experiment, settings.watched(settings.data))


def _asked_files(experiment: Experiment, suite: str) -> dict[str, Path]:
    """Those of a question set's files that its drawn questions are about."""
    settings, files = experiment.study.suites[suite], dict[str, Path]()
    if isinstance(settings, QuestionSet) and not settings.snapshot:
        for store in experiment.home.suite(suite).manifest().stores:
            with suppress(CtxbenchError):
                own = _files(experiment, Path(str(settings.on_file(store.name).data)))
                files |= {f"{store.name}/{key}": file for key, file in own.items()}
    return files


def _stamps(files: Mapping[str, Path], before: Mapping[str, Any]) -> dict[str, Stamp]:
    stamps, room = {}, MOST_HASHED_BYTES
    for name, file in files.items():
        found = file.stat()
        stamp = Stamp(found.st_size, found.st_mtime_ns, None)
        if name in before and Stamp(*before[name])[:2] == stamp[:2]:
            stamp = Stamp(*before[name])
        elif stamp.size <= room:
            room -= stamp.size
            with suppress(OSError):  # reading the source will say why
                stamp = stamp._replace(sha256=file_digest(file))
        stamps[name] = stamp
    return stamps


def _differ(files: Mapping[str, Path], stamps: Mapping[str, Any]) -> bool:
    def same(file: Path, stamp: Stamp) -> bool:
        found = file.stat()
        return found.st_size == stamp.size and (
            found.st_mtime_ns == stamp.modified_ns or bool(stamp.sha256 and file_digest(file) == stamp.sha256)
        )

    try:
        return files.keys() != stamps.keys() or not all(
            same(files[key], Stamp(*stamps[key])) for key in files
        )
    except OSError:
        return True


def _plug_ins(experiment: Experiment, suite: str) -> dict[str, str | None]:
    study, found = experiment.study, dict[str, str | None]()
    for name in (name for name in map(base_of, study.strategies_of(suite)) if name in study.plugins):
        found[name] = None
        with suppress(CtxbenchError):
            found[name] = plug_in(study.plugins[name], experiment.folder).version
    return found


@contextmanager
def noting_source(experiment: Experiment, suite: str) -> Iterator[None]:
    """Records the source's files as they were before the block read them, if it could."""
    stamps = _stamps(_source_files(experiment, suite), _read(experiment, suite, _SOURCE).get("files", {}))
    yield
    _write(experiment, suite, _SOURCE, files=stamps)


@contextmanager
def noting_build(experiment: Experiment, suite: str) -> Iterator[None]:
    """Records the study, and the user's files but for the data, from which the block plans the work."""
    study = experiment.study
    seen = {
        "home": str(experiment.home.path),
        "study": study.model_dump(mode="json"),
        "tasks": _stamps(_files(experiment, study.suites[suite].tasks), {}),
        "prompts": _stamps(_files(experiment, study.prompts), {}),
        "plugins": _plug_ins(experiment, suite),
    }
    yield
    _write(experiment, suite, _BUILD, **seen, asked=_stamps(_asked_files(experiment, suite), {}))


def note_run(experiment: Experiment, suite: str, problem: str | None) -> None:
    """Records how a run stands, as a sentence. None says that it has ended well."""
    _write(experiment, suite, _RUN, problem=problem)


def _bearing_on(study: Study, suite: str) -> object:
    settings = study.suites.get(suite)
    return study.model_dump(exclude=_NO_PART_IN_RESULTS), settings and settings.model_dump()


def _study_changes(experiment: Experiment, suite: str, built: Mapping[str, Any]) -> Iterator[str]:
    """Studies are compared by their settings, so a new comment or layout is no change."""
    file, then = experiment.file, experiment.study
    try:
        now = read_study_file(file).study() if file else then
        if built:
            then = Study.model_validate(relocated(built["study"], Path(built["home"]), experiment.home.path))
    except (CtxbenchError, OSError, ValueError):
        yield "The study file has changed, and can no longer be read."
        return
    if _bearing_on(now, suite) != _bearing_on(then, suite):
        yield "The study has changed."


def _data_changes(experiment: Experiment, suite: str) -> Iterator[str]:
    settings, folder = experiment.study.suites[suite], experiment.home.suite(suite)
    source = _read(experiment, suite, _SOURCE)
    if isinstance(settings.data, Path) and not settings.snapshot:
        candidate, history = folder.candidate(settings), folder.history(settings)
        refused = candidate and history and candidate.sha256 != history[-1].sha256
        if refused or (source and _differ(_source_files(experiment, suite), source["files"])):
            yield f"The data, {settings.data.name}, {'has changed' if settings.data.exists() else 'is gone'}."
            return
    if folder.is_behind(settings):
        yield "A newer snapshot of the data is waiting."


def why_stale(experiment: Experiment, suite: str) -> list[str]:
    """One sentence for each thing that is newer than the suite's results."""
    reasons = [problem] if (problem := _read(experiment, suite, _RUN).get("problem")) else []
    if not experiment.home.suite(suite).is_built():
        return reasons
    study, built = experiment.study, _read(experiment, suite, _BUILD)
    edited = list(_study_changes(experiment, suite, built))
    reasons += [*_data_changes(experiment, suite), *edited]
    if built and not edited:
        own = {"tasks": ("task file", study.suites[suite].tasks), "prompts": ("prompt folder", study.prompts)}
        reasons += [
            f"The {what}, {path.name}, has changed."
            for key, (what, path) in own.items()
            if path and _differ(_files(experiment, path), built[key])
        ]
        if _differ(_asked_files(experiment, suite), built.get("asked", {})):
            reasons.append("A file that the questions are about has changed.")
        now = _plug_ins(experiment, suite).items()
        reasons += [
            f"The plug-in `{name}` has changed." for name, sha in now if sha != built["plugins"].get(name)
        ]
    return reasons
