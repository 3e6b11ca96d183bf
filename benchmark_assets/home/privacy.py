"""Keeps a home from other users and from git, since it holds the user's data and prompts."""

import stat
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from benchmark_tasks.data.files import write_text

FOLDERS = (
    "contexts",
    "dagster",
    "drafting",
    "indexes",
    "invalidations",
    "ledger",
    "report",
    "results",
    "suites",
)
_FILES = ("ctxbench.json", "study.json", "fleet.json", "ledger.last")
_LOCKS = ("run.lock", "cell.lock", "cell-*.lock", "ui.lock", "dagster.lock", "report.lock", "audits.lock")
_PASSING = (".gitignore", ".DS_Store", ".*.draft", ".dagster*")
_MADE_WHOLE = ("dagster", "drafting")  # by their own code, which takes an empty one for a finished one


def _ignore(folder: Path, patterns: Collection[str]) -> None:
    """Writes a .gitignore, unless the folder has one already."""
    if not (folder / ".gitignore").exists():
        write_text(
            folder / ".gitignore", "".join(f"{line}\n" for line in ("# Written by ctxbench.", *patterns))
        )


def ignore_all_in(folder: Path) -> None:
    _ignore(folder, ["*"])


def _close(path: Path, fleet: bool) -> None:
    """Takes away others' rights. In a fleet the group keeps its own, and all do if all may write."""
    with suppress(OSError):  # only the owner may, and some file systems have no modes
        mode = stat.S_IMODE(path.stat().st_mode)
        others = stat.S_IRWXO if fleet else stat.S_IRWXO | stat.S_IRWXG
        if mode & others and not (fleet and mode & stat.S_IWOTH):
            path.chmod(mode & ~others)


def _is_only_a_home(folder: Path) -> bool:
    if ".ctxbench" in folder.parts:
        return True
    ours = (*FOLDERS, *_FILES, *_LOCKS, *_PASSING)
    return folder != Path.cwd() and all(
        any(fnmatch(entry.name, name) for name in ours) for entry in folder.iterdir()
    )


def keep_private(home: Path, found: Collection[str], fleet: bool) -> None:
    """Closes a home to others and to git. In a folder with the user's own things, only ctxbench's part.

    `found` names the folders that the user had there before it was a home.
    """
    if not found and _is_only_a_home(home):
        _close(home, fleet)
        ignore_all_in(home)
        return
    _ignore(home, [f"/{name}" for name in (".gitignore", *_FILES, *_LOCKS)])
    for name in _FILES:
        _close(home / name, fleet)
    for folder in (home / name for name in FOLDERS if name not in found):
        if folder.name not in _MADE_WHOLE:
            folder.mkdir(exist_ok=True)
        if folder.is_dir():
            _close(folder, fleet)
            ignore_all_in(folder)
