"""Finds and installs the one version of OpenClaw that ctxbench drives."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from benchmark_assets.harnesses.programs import clean_environment
from benchmark_resources.sandbox.npm import install_package, run_step
from benchmark_tasks.data.errors import CtxbenchError

VERSION = "2026.9.6"
NODE = "Node 24 (24.16 or later) or Node 26.1 or later"


def folder() -> Path:
    return user_cache_path("ctxbench") / f"openclaw-{VERSION}"


def _entry(root: Path) -> Path:
    return root / "node_modules" / "openclaw" / "openclaw.mjs"


def _node() -> str:
    """The path of Node itself, since a version manager's shim may not work in a clean environment."""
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


def install(name: str) -> str:
    """Installs OpenClaw, and returns what to tell the user."""
    if name.casefold() != "openclaw":
        raise CtxbenchError(f"There is nothing to install for `{name}`. Give `openclaw` or `typescript`.")
    node, target = _node(), folder()

    def run_once(draft: Path) -> None:
        """Runs it once, to finish the install. That would otherwise happen with the user's own HOME."""
        with TemporaryDirectory() as home:
            first = [node, str(_entry(draft)), "--version"]
            run_step("Its first run", "OpenClaw", first, draft, clean_environment(Path(home)))

    install_package("OpenClaw", f"openclaw@{VERSION}", target, _entry(target), run_once)
    return f"OpenClaw {VERSION} is in {target}."
