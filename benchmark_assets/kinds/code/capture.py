"""Reads a user's repository. Nothing here writes to it, fetches for it or runs a program that it names."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchmark_assets.kinds.code.git import GitFailed, git, objects_in, printed
from benchmark_assets.kinds.code.stored import file_record, object_record, pins_record
from benchmark_tasks.data.capture import Capture
from benchmark_tasks.data.errors import CtxbenchError

MOST_MEGABYTES = 1000

# The user's own settings are read, since they say whose repositories to trust.
_KEPT = ("HOME", "XDG_CONFIG_HOME", "SUDO_UID", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")
_READ_ONLY = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_REPLACE_OBJECTS": "1",
}


def _read(folder: Path, *arguments: str, lines: Sequence[str] = (), off: Sequence[str] = ()) -> bytes:
    """`off` names settings to leave empty."""
    environment = {name: os.environ[name] for name in _KEPT if name in os.environ} | _READ_ONLY
    for at, name in enumerate(["core.fsmonitor", *off]):
        environment |= {f"GIT_CONFIG_KEY_{at}": name, f"GIT_CONFIG_VALUE_{at}": ""}
    environment["GIT_CONFIG_COUNT"] = str(len(off) + 1)
    given = "".join(f"{line}\n" for line in lines).encode()
    return git(folder, *arguments, input=given, environment=environment)


def _words(folder: Path, *arguments: str, lines: Sequence[str] = ()) -> list[str]:
    return _read(folder, *arguments, lines=lines).decode().split()


def _check_root(folder: Path) -> None:
    cure = "Give the top folder of a git repository."
    if not folder.is_dir():
        raise CtxbenchError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}. {cure}")
    try:
        up = _read(folder, "rev-parse", "--show-cdup").decode(errors="replace").strip()
    except GitFailed as failure:
        if "not a git repository" not in failure.said:
            raise
        raise CtxbenchError(
            f"{folder} is not a git repository. {cure} To make one, run `git init` and commit its files."
        ) from None
    if up:
        raise CtxbenchError(
            f"{folder} is a folder inside the repository {(folder / up).resolve()}. "
            "Give that: paths in answers start at its root."
        )


def _commit(folder: Path, revision: str) -> str | None:
    # In two steps, since a revision such as `:/fix` would take the suffix as part of its text.
    with suppress(GitFailed):
        [found] = _words(folder, "rev-parse", "--verify", "--end-of-options", revision)
        if found.isalnum():
            return _words(folder, "rev-parse", "--verify", f"{found}^{{commit}}")[0]
    return None


def _head(folder: Path) -> str:
    _check_root(folder)
    if not (head := _commit(folder, "HEAD")):
        raise CtxbenchError(f"{folder} has no commit yet. Commit its files: only commits are read.")
    return head


def commits_before(folder: Path) -> int:
    """The largest N for which there is a HEAD~N."""
    return int(_read(folder, "rev-list", "--count", "--first-parent", _head(folder), "--")) - 1


def _pinned(folder: Path, base: str | None) -> tuple[str, str]:
    head = _head(folder)
    if found := _commit(folder, base or "HEAD~1"):
        return head, found
    if base is None:
        return head, head
    count = commits_before(folder)
    problem = f"`base: {base}` names no commit in {folder}"
    if _words(folder, "rev-parse", "--is-shallow-repository") == ["true"]:
        raise CtxbenchError(
            f"{problem}, a shallow clone that reaches back to HEAD~{count}. "
            "Run `git fetch --unshallow` there, or choose a later base."
        )
    raise CtxbenchError(f"{problem}. Give a branch, a tag, a hash or at most HEAD~{count}.")


def _wanted(folder: Path, commits: Sequence[str]) -> list[str]:
    """The commits with their trees and files."""
    listing = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", "--stdin"]
    oids = _words(folder, *listing, lines=commits)
    if missing := sum(oid.startswith("?") for oid in oids):
        raise CtxbenchError(
            f"{folder} lacks {missing:,} of the objects from `base` to HEAD, as a partial clone does. "
            "Clone it again without --filter."
        )
    size = sum(map(int, _words(folder, "cat-file", "--batch-check=%(objectsize)", lines=oids))) / 10**6
    if size > MOST_MEGABYTES:
        raise CtxbenchError(
            f"{folder} holds {size:,.0f} MB from `base` to HEAD, and the limit is {MOST_MEGABYTES:,} MB. "
            "Choose a later base, or a clone without its large files."
        )
    return oids


def _parents(commit: bytes) -> set[str]:
    header = commit.partition(b"\n\n")[0].split(b"\n")
    return {line[7:].decode() for line in header if line.startswith(b"parent ")}


def read_repository(folder: Path, base: str | None) -> Capture:
    """Head, base and the commits between them. Without a base, that is head's parent if it has one."""
    head, start = _pinned(folder, base)
    between = _words(folder, "rev-list", "--boundary", f"{start}...{head}", "--")
    commits = sorted({head, start, *(each.lstrip("-") for each in between)})
    wanted = objects_in(_read(folder, "cat-file", "--batch", lines=_wanted(folder, commits)))
    objects = {oid: (kind, data) for oid, kind, data in wanted}
    shallow = "".join(f"{each}\n" for each in commits if not objects.keys() >= _parents(objects[each][1]))
    files = []
    for entry in _read(folder, "ls-tree", "-rz", "--full-tree", head).split(b"\0")[:-1]:
        about, _, path = entry.partition(b"\t")
        mode, kind, oid = about.decode().split()
        files.append(file_record(printed(path), mode, oid, objects[oid][1] if kind == "blob" else None))
    at_head = {record.fields["oid"] for record in files if "type" in record.fields}
    others = [object_record(oid, *held) for oid, held in objects.items() if oid not in at_head]
    return Capture([*files, *others, pins_record(head, start, shallow)], {"head": head, "base": start})


def uncommitted(folder: Path) -> list[str]:
    """The tracked files that differ from HEAD. To compare them, git would run any filter that is set up."""
    try:
        names = map(os.fsdecode, _read(folder, "config", "--list", "--name-only", "-z").split(b"\0"))
        off = [name for name in names if name.startswith("filter.")]
        status = ["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules=all"]
        return [printed(entry[3:]) for entry in _read(folder, *status, off=off).split(b"\0")[:-1]]
    except GitFailed:
        return []  # it is bare, or has gone since its snapshot was taken


def repository_state(folder: Path, base: str | None) -> object:
    """Changes whenever `read_repository` or `uncommitted` would give something else."""
    head, start = _pinned(folder, base)
    return [
        head,
        start,
        _words(folder, "rev-list", "--boundary", f"{start}...{head}", "--"),
        uncommitted(folder),
    ]


def committed(folder: Path) -> list[str]:
    """The paths at HEAD, or none if this is not the top of a checkout with a commit."""
    if not (os.path.exists(folder / ".git") and _commit(folder, "HEAD")):  # noqa: PTH110 (Path's can raise)
        return []
    return [*map(printed, _read(folder, "ls-tree", "-rz", "--name-only", "HEAD").split(b"\0")[:-1])]
