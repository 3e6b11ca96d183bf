"""Downloads, checks and unpacks a release's files, within limits on size."""

import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import httpx

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest
from benchmark_tasks.fetching.releases import Release

MAX_MEGABYTES = 512
MAX_UNPACKED_MEGABYTES = 4096
SILENT_SECONDS = 60


def _write(path: Path, chunks: Iterable[bytes], room: int, refusal: str) -> int:
    """Returns the room that is left, in bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for chunk in chunks:
            if (room := room - len(chunk)) < 0:
                raise CtxbenchError(refusal)
            file.write(chunk)
    return room


def download(release: Release, folder: Path) -> None:
    with httpx.Client(
        follow_redirects=True, timeout=SILENT_SECONDS, headers={"User-Agent": "ctxbench"}
    ) as web:
        for name in release.files:
            url = release.address.format(name)
            try:
                with web.stream("GET", url) as reply:
                    if reply.status_code != 200:
                        raise CtxbenchError(f"{url} answered {reply.status_code} {reply.reason_phrase}.")
                    refusal = f"{url} is larger than the limit of {MAX_MEGABYTES:,} MB."
                    _write(folder / name, reply.iter_bytes(), MAX_MEGABYTES * 2**20, refusal)
            except httpx.HTTPError as error:
                raise CtxbenchError(f"{url} could not be downloaded: {str(error).rstrip('.')}.") from None


def check_hashes(release: Release, folder: Path) -> None:
    for name, expected in release.files.items():
        if expected and (found := file_digest(folder / name)) != expected:
            raise CtxbenchError(
                f"{name} is damaged or is another version: its SHA-256 is {found}, and should be {expected}."
            )


def _files_in(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Plain files only, so no link is ever made."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                with zipped.open(name) as file:
                    yield name, file
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content


def unpack(archive: Path, members: str, folder: Path) -> None:
    """Writes the files whose paths, below the top folder, match `members`. No such path leaves the folder."""
    room = MAX_UNPACKED_MEGABYTES * 2**20
    refusal = f"{archive.name} unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
    for name, file in _files_in(archive):
        if re.fullmatch(members, inner := name.partition("/")[2]):
            room = _write(folder / inner, iter(partial(file.read, 2**20), b""), room, refusal)
