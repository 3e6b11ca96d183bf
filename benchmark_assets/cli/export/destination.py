"""The folder that an export goes to: the package's name, and what may be written over."""

import keyword
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from benchmark_assets.cli.export.runtime.manifest import MANIFEST
from benchmark_tasks.data.errors import CtxbenchError

FILES = "_files"


def _is_export(package: Path) -> bool:
    return (package / FILES / MANIFEST).is_file() and (package / "_vendor").is_dir()


def _earlier(folder: Path) -> list[Path]:
    return list(filter(_is_export, folder.glob("src/*")))


def _is_taken(name: str) -> bool:
    """Whether installing it would replace or hide a module that the export may need."""
    if name in sys.stdlib_module_names or name.lower() in ("ctxbench", "pip"):
        return True
    origin = Path(spec.origin) if (spec := find_spec(name)) and spec.origin else None
    return bool(origin and not _is_export(origin.parent))


def package_name(folder: Path) -> str:
    name = re.sub(r"[-. ]+", "_", folder.name)
    if not re.fullmatch(r"[A-Za-z](\w*[A-Za-z0-9])?", name, re.ASCII) or keyword.iskeyword(name):
        raise CtxbenchError(
            f"The package is named after the folder, and Python cannot import `{folder.name}`. "
            "Use letters, digits and underscores, with a letter first, as in `bundle`."
        )
    if _is_taken(name):
        raise CtxbenchError(f"`{name}` is already the name of a Python package. Give the folder another.")
    return name


def check(folder: Path, data: Path) -> None:
    if folder.exists() and not (folder.is_dir() and (_earlier(folder) or not any(folder.iterdir()))):
        raise CtxbenchError(f"{folder} exists, and is not an earlier export. Give a new or empty folder.")
    if folder.is_relative_to(data) or data.is_relative_to(folder / "src"):
        raise CtxbenchError(f"{folder} and the data lie one inside the other. Export to another place.")


def put(draft: Path, folder: Path) -> None:
    """Replaces an earlier export's own files. Whatever else is in the folder, such as .git, stays."""
    [package] = (draft / "src").iterdir()
    place, earlier = folder / "src" / package.name, _earlier(folder)
    if place.exists() and place not in earlier:
        raise CtxbenchError(f"{place} exists, and is not an earlier export. Give a new or empty folder.")
    place.parent.mkdir(parents=True, exist_ok=True)
    for old in earlier:
        shutil.move(old, draft / "src" / f"{old.name}.replaced")
    shutil.move(package, place)
    for file in filter(Path.is_file, list(draft.iterdir())):
        shutil.move(file, folder / file.name)
