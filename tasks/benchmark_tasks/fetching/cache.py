"""Puts a public set in the user's cache, from its address or a folder. It arrives whole or not at all."""

import csv
import gzip
import json
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.files import file_digest
from benchmark_tasks.data.public_sets import PUBLIC_SETS, sets_folder
from benchmark_tasks.fetching.releases import RELEASES, Release
from benchmark_tasks.fetching.transfer import check_hashes, download, unpack
from benchmark_tasks.suites.question_sets.layout import file_in, read_questions

DEPTH = 3  # how many folders down a set is looked for
QUESTIONS = "questions.jsonl"

_VERIFIED = "Verified by SHA-256."
_UNKNOWN = "Not verified: no SHA-256 is published for it."
_MISSHAPEN = (
    *(LookupError, ValueError, TypeError, AttributeError, RecursionError, FileNotFoundError, EOFError),
    *(csv.Error, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True)
class Fetched:
    """`how` says where the set came from and what was verified. `questions` counts a question set's."""

    how: str
    questions: int | None


def _entry(name: str) -> Path:
    """The file, folder or link that holds all of a set."""
    return sets_folder() / Path(PUBLIC_SETS[name].path).parts[0]


@contextmanager
def _draft(name: str) -> Iterator[Path]:
    """An empty folder beside the sets. One that a killed process left is cleared."""
    draft = sets_folder() / f".{name}.draft"
    draft.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(draft.with_suffix(".lock")):
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _count_questions(path: Path) -> int:
    tasks = read_questions(path)
    if lost := sorted(name for name in {task.store for task in tasks} if not file_in(path, name).exists()):
        raise CtxbenchError(f"{path} asks about files that are not beside it: {some(lost)}.")
    return len(tasks)


def _install(name: str, ready: Path, draft: Path) -> int | None:
    """Moves what was made in the draft, and links to anything else. Returns the number of questions."""
    entry = _entry(name)
    questions = _count_questions(ready / QUESTIONS) if PUBLIC_SETS[name].path.endswith(QUESTIONS) else None
    if not ready.is_relative_to(draft):
        if ready.resolve().is_relative_to(sets_folder().resolve()):
            raise CtxbenchError(f"{ready} is in ctxbench's own cache. Give --from another folder.")
        (draft / "link").symlink_to(ready.resolve())
        ready = draft / "link"
    with suppress(FileNotFoundError):
        entry.rename(draft / "replaced")
    ready.rename(entry)
    return questions


def _laid_out(release: Release, source: Path, draft: Path, packed: bool) -> Path:
    """The file or folder that a release's files in `source` become."""
    first = source / next(iter(release.files))
    if release.lay_out is None:
        return first if len(release.files) == 1 else source
    (folder := draft / "set").mkdir()
    try:
        if packed:
            unpack(first, release.members, source := draft / "unpacked")
        lines = [json.dumps(question) + "\n" for question in release.lay_out(source, folder)]
        if not lines:
            raise ValueError("no question can be used")
    except _MISSHAPEN as error:
        raise CtxbenchError(f"Its files are not as its authors publish them ({error!r}).") from None
    (folder / QUESTIONS).write_text("".join(lines), encoding="utf-8")
    return folder


def _verdict(release: Release) -> str:
    return _VERIFIED if all(release.files.values()) else _UNKNOWN


def from_address(name: str, say: Callable[[str], None]) -> Fetched:
    problems = []
    for release in RELEASES[name]:
        address = release.address.format(next(iter(release.files)) if len(release.files) == 1 else "")
        say(f"{name}: downloading {address}")
        with _draft(name) as draft:
            try:
                download(release, source := draft / "downloaded")
                check_hashes(release, source)
            except CtxbenchError as error:
                problems.append(str(error))
                continue
            questions = _install(name, _laid_out(release, source, draft, bool(release.members)), draft)
        pinned = "" if all(release.files.values()) else " Its address names one commit."
        return Fetched(f"Downloaded. {_verdict(release)}{pinned}", questions)
    raise CtxbenchError(
        f"{' '.join(problems)} Try again, or get {some(RELEASES[name][0].files, 2)} by way of "
        f"{PUBLIC_SETS[name].home_page} and run `ctxbench fetch {name} --from FOLDER`."
    )


def _holding(folder: Path, pattern: str) -> list[Path]:
    """The folders at or below this one that hold such a path, nearest first."""
    below = len(Path(pattern).parts) - 1
    found = (path for depth in range(DEPTH + 1) for path in sorted(folder.glob("*/" * depth + pattern)))
    return [path.parents[below] for path in found]


def _ready_made(name: str, folder: Path) -> list[Path]:
    """What is laid out already under the set's own name, which may be the folder itself."""
    path = Path(PUBLIC_SETS[name].path)
    pattern = f"{path.stem}*{path.suffix}" if path.suffix == ".json" else path.parts[0]
    places = [each for parent in _holding(folder, pattern) for each in parent.glob(pattern)]
    places += [folder] if folder.name == pattern else []
    return sorted({each.resolve() for each in places if each.joinpath(*path.parts[1:]).exists()})


def from_folder(name: str, folder: Path) -> Fetched | None:
    """Takes the authors' files, packed or not, or else a set that is laid out. None if neither is there."""
    refused: dict[Path, CtxbenchError] = {}
    with _draft(name) as draft:

        def take(release: Release, source: Path, packed: bool, verdict: str) -> Fetched:
            ready = _laid_out(release, source, draft, packed)
            how = f"Laid out from {source}" if release.lay_out else f"Linked to {ready}"
            return Fetched(f"{how}. {verdict}", _install(name, ready, draft))

        for release in RELEASES[name]:
            first = next(iter(release.files))
            for source in _holding(folder, first):
                if not all((source / file).is_file() for file in release.files):
                    continue
                try:
                    check_hashes(release, source)
                except CtxbenchError as error:
                    refused[source / first if len(release.files) == 1 else source] = error
                    continue
                return take(release, source, bool(release.members), _verdict(release))
            for source in _holding(folder, release.marker) if release.marker else ():
                return take(release, source, False, "Not verified: only the archive has a known SHA-256.")
        ready = [path for path in _ready_made(name, folder) if path not in map(Path.resolve, refused)]
        if len(ready) > 1:
            raise CtxbenchError(
                f"It is there more than once: {some(map(str, ready))}. Give a folder with one."
            )
        if ready:
            same = ready[0].is_file() and file_digest(ready[0]) in RELEASES[name][0].files.values()
            verdict = _VERIFIED if same else "Not verified: these are not the authors' own files."
            return Fetched(f"Linked to {ready[0]}. {verdict}", _install(name, ready[0], draft))
    for path, refusal in refused.items():
        raise CtxbenchError(f"{path}: {refusal}")
    return None
