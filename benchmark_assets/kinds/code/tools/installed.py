"""The folders that a command needs in order to start, so that a sandbox can show those and no others."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import gettempdir

from benchmark_tasks.data.files import file_digest

_PROJECT_FILES = ("package.json", "pyproject.toml")


def too_wide(folder: Path) -> bool:
    """It holds the user's home, or every program's temporary files."""
    return any(each.resolve().is_relative_to(folder.resolve()) for each in (Path.home(), Path(gettempdir())))


def _virtual_environment(root: Path) -> Iterator[Path]:
    yield root
    for line in (root / "pyvenv.cfg").read_text(errors="replace").splitlines():
        if (setting := line.partition("="))[0].strip() == "home":
            yield Path(setting[2].strip()).parent
    for file in root.glob("lib/python*/site-packages/*.pth"):  # editable installs
        yield from (Path(line) for line in file.read_text(errors="replace").splitlines() if line[:1] == "/")


def _around(file: Path) -> list[Path]:
    folder = file.parent
    if (folder.parent / "pyvenv.cfg").is_file():
        return [*_virtual_environment(folder.parent)]
    if modules := [each for each in file.parents if each.name == "node_modules"]:
        return modules[-1:]
    if folder.name == "shims":  # pyenv and its like
        return [folder.parent]
    if project := [up for up in file.parents[:2] if any((up / name).is_file() for name in _PROJECT_FILES)]:
        return project[:1]
    if folder.name == "bin":
        return [folder.parent / name for name in ("bin", "lib", "libexec")]
    return [folder]


def _for_file(file: Path, seen: set[Path]) -> Iterator[Path]:
    """Follows its links one at a time, and then its `#!` line."""
    if file in seen or not file.is_file():
        return
    seen.add(file)
    yield from (file, *_around(file))
    if file.is_symlink():
        yield from _for_file(Path(os.path.normpath(file.parent.resolve() / file.readlink())), seen)
        return
    with file.open("rb") as opened:
        first = os.fsdecode(opened.readline(500))
    for word in first[2:].split() if first.startswith("#!") else ():
        if found := shutil.which(word):
            yield from _for_file(Path(found), seen)


def installation(command: Sequence[str]) -> list[Path]:
    found: list[Path] = []
    for word in (word for word in command if word.startswith("/") and os.path.exists(word)):  # noqa: PTH110 (Path's raises on a long word)
        path = Path(os.path.normpath(word))
        found += [path] if path.is_dir() else _for_file(path, set())
    return [path for path in dict.fromkeys(found) if path.exists() and not too_wide(path)]


def versions(folders: Sequence[Path]) -> list[str]:
    """Changes when pip or npm installs anything there, as an upgrade leaves a command's own file alike."""
    wheels = (each.name for top in folders for each in top.glob("lib/python*/site-packages/*.dist-info"))
    locks = (top / name for top in folders for name in (".package-lock.json", "package-lock.json"))
    return sorted([*wheels, *(file_digest(lock) for lock in locks if lock.is_file())])
