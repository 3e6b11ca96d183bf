"""What the harnesses that start outside programs share."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchmark_resources.devices.processes import cpu_seconds, family
from benchmark_tasks.data.code_digest import code_digest
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest

_HARMLESS = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH")


def clean_environment(home: Path) -> dict[str, str]:
    """An environment with none of the user's keys, proxies or settings, and no path to their files."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in _HARMLESS if name in os.environ}
    return {**kept, "HOME": str(home), "TMPDIR": str(home / "tmp")}


def family_cpu_seconds() -> float:
    """The CPU time of this process and its descendants, running or ended."""
    return cpu_seconds(family([os.getpid()]))


def check_program(name: str, command: Sequence[str]) -> None:
    if not shutil.which(command[0]):
        raise CtxbenchError(
            f"The command `{name}` starts with `{command[0]}`, which is neither on your PATH nor an "
            "executable file beside the study. Write each word apart, as in [python, agent.py]."
        )


def program_digest(command: Sequence[str]) -> list[str]:
    """Identifies a command. A file stands for its content, and a Python file also for its local imports."""

    def part(word: str) -> str:
        file = Path(word)
        if not (file.is_absolute() and os.path.isfile(word)):  # noqa: PTH113 (Path's raises on a long word)
            return word
        return code_digest(file, file.parent, file.parent) if file.suffix == ".py" else file_digest(file)

    return [*map(part, command)]
