"""Finds and installs the one version of OpenClaw that ctxbench drives."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from benchmark_assets.harnesses.programs import clean_environment
from benchmark_tasks.errors import CtxbenchError

VERSION = "2026.9.6"
NODE = "Node 24 (24.16 or later) or Node 26.1 or later"


def folder() -> Path:
    return user_cache_path("ctxbench") / f"openclaw-{VERSION}"


def _entry(root: Path) -> Path:
    return root / "node_modules" / "openclaw" / "openclaw.mjs"


def _node() -> str:
    """The program itself, since a version manager's shim may not work in a clean environment."""
    found = "There is no `node` on your PATH"
    if node := shutil.which("node"):
        asked = [node, "-p", "process.version + ' ' + process.execPath"]
        said = subprocess.run(asked, capture_output=True, text=True, check=False).stdout
        found = f"{node} does not run"
        if match := re.match(r"v(\d+)\.(\d+)\S* (.+)", said):
            version = int(match[1]), int(match[2])
            if (24, 16) <= version < (25, 0) or version >= (26, 1):
                return match[3]
            found = f"{node} is {match[1]}.{match[2]}"
    raise CtxbenchError(
        f"OpenClaw needs {NODE}. {found}. Get one from https://nodejs.org, and put it first on your PATH."
    )


def launcher() -> list[str]:
    if not _entry(folder()).exists():
        raise CtxbenchError(
            f"OpenClaw is not installed. Run `ctxbench install openclaw`, which needs {NODE}."
        )
    return [_node(), str(_entry(folder()))]


def _run(what: str, command: list[str], cwd: Path, environment: dict[str, str]) -> None:
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, check=False)
    if done.returncode:
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-8:])
        raise CtxbenchError(f"{what} failed, so OpenClaw is not installed. It said:\n{said}")


def install(name: str) -> str:
    """Returns what to tell the user. An install that is cut short is never taken for a whole one."""
    if name.casefold() != "openclaw":
        raise CtxbenchError(f"There is nothing to install for `{name}`. Only `openclaw` needs installing.")
    node, target = _node(), folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not _entry(target).exists():
            if not (npm := shutil.which("npm")):
                raise CtxbenchError("There is no `npm` on your PATH. Install it; it comes with Node.")
            draft = Path(f"{target}.draft")
            for stale in (draft, target):
                shutil.rmtree(stale, ignore_errors=True)
            draft.mkdir()
            quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
            fetch = [npm, "install", "--prefix", str(draft), *quietly, f"openclaw@{VERSION}"]
            _run("npm", fetch, draft, dict(os.environ))
            # Its first run finishes the install. That would otherwise happen with the user's own HOME.
            with TemporaryDirectory() as home:
                first = [node, str(_entry(draft)), "--version"]
                _run("Its first run", first, draft, clean_environment(Path(home)))
            draft.rename(target)
    return f"OpenClaw {VERSION} is in {target}."
