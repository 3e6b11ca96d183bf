"""What the harnesses that start outside programs share."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from benchmark_tasks.code_digest import code_digest
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import file_digest

_HARMLESS = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH")


def clean_environment(home: Path) -> dict[str, str]:
    """Holds none of the user's keys, proxies or settings, and does not lead to the files that do."""
    (home / "tmp").mkdir(parents=True, exist_ok=True)
    kept = {name: os.environ[name] for name in _HARMLESS if name in os.environ}
    return {**kept, "HOME": str(home), "TMPDIR": str(home / "tmp")}


def family_cpu_seconds() -> float:
    """Of this process and its descendants, running or ended."""
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def end(program: subprocess.Popen[bytes]) -> None:
    """Programs stay in the cell's process group, so that they end with it. So this cannot signal a group."""
    if program.poll() is None:
        with suppress(psutil.Error):
            for process in psutil.Process(program.pid).children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
        program.kill()
    program.wait()


def last_words(code: int, log: IO[bytes], lines: int = 1) -> str:
    size = os.fstat(log.fileno()).st_size
    tail = os.pread(log.fileno(), 1000, max(0, size - 1000)).decode(errors="replace")
    ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return "; ".join([str(ending), *tail.strip().splitlines()[-lines:]])


def check_program(name: str, command: Sequence[str]) -> None:
    if not shutil.which(command[0]):
        raise CtxbenchError(
            f"The command `{name}` starts with `{command[0]}`, which is neither on your PATH nor an "
            "executable file beside the study. Write each word apart, as in [python, agent.py]."
        )


def program_digest(command: Sequence[str]) -> list[str]:
    """A file stands for its content, and a Python file also for what it imports from beside it."""

    def part(word: str) -> str:
        file = Path(word)
        if not (file.is_absolute() and os.path.isfile(word)):  # noqa: PTH113 (Path's raises on a long word)
            return word
        return code_digest(file, file.parent, file.parent) if file.suffix == ".py" else file_digest(file)

    return [*map(part, command)]
