"""Installs one npm package into a folder of its own, and runs none of its scripts."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from benchmark_tasks.data.errors import CtxbenchError


def run_step(what: str, title: str, command: list[str], cwd: Path, environment: dict[str, str]) -> None:
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    if done.returncode:
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-8:])
        raise CtxbenchError(f"{what} failed, so {title} is not installed. It said:\n{said}")


def install_package(
    title: str, package: str, target: Path, entry: Path, finish: Callable[[Path], None] = lambda draft: None
) -> None:
    """Installs a package, whole or not at all. `entry` is a file that a whole install has."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if entry.exists():
            return
        if not (npm := shutil.which("npm")):
            raise CtxbenchError("There is no `npm` on your PATH. Install it; it comes with Node.")
        draft = Path(f"{target}.draft")
        for stale in (draft, target):
            shutil.rmtree(stale, ignore_errors=True)
        draft.mkdir()
        quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        run_step(
            "npm", title, [npm, "install", "--prefix", str(draft), *quietly, package], draft, {**os.environ}
        )
        finish(draft)
        draft.rename(target)
