"""A running command or server, the limits on it, and its end."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

MOST_MEMORY = 4 * 2**30
MOST_PROCESSES = 256
MOST_SCRATCH = 2**30
MOST_SCRATCH_FILES = 50_000

# The program's group ends when the pipe does, so also when we are killed. Bubblewrap sees to that itself.
_ON_A_LEASH = '(read -r -u {0}; kill -9 0) >/dev/null 2>&1 </dev/null & exec "$@" {0}<&-'


def _family(pid: int) -> list[psutil.Process]:
    """A process's descendants, and then itself."""
    with suppress(psutil.Error):
        return [*(first := psutil.Process(pid)).children(recursive=True), first]
    return []


def end(program: subprocess.Popen[bytes]) -> None:
    """Kills a program and its descendants one by one, since it may share the cell's process group."""
    if program.poll() is None:
        for process in _family(program.pid):
            with suppress(psutil.Error):
                process.kill()
        program.kill()
    program.wait()


def _overflows(folder: Path) -> bool:
    size = files = 0
    for parent, folders, names in os.walk(folder):
        for name in (*folders, *names):
            with suppress(OSError):
                size += Path(parent, name).lstat().st_size
            if (files := files + 1) > MOST_SCRATCH_FILES or size >= MOST_SCRATCH:
                return True
    return False


class Program:
    """A program in its own session, lest its `kill 0` end the cell. A `server` has stdin and stderr apart."""

    def __init__(
        self,
        words: Sequence[str],
        environment: Mapping[str, str] | None,
        folder: Path,
        scratch: Path | None,
        server: bool,
        leashed: bool,
    ) -> None:
        self._scratch = scratch
        theirs, ours = os.pipe()
        self._leash = os.fdopen(ours, "wb")
        try:
            self.process = subprocess.Popen(
                ["bash", "-c", _ON_A_LEASH.format(theirs), "bash", *words] if leashed else words,
                stdin=subprocess.PIPE if server else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if server else subprocess.STDOUT,
                cwd=folder,
                env=environment,
                pass_fds=[theirs] if leashed else [],
                start_new_session=True,
                bufsize=0,
            )
        finally:
            os.close(theirs)

    def excess(self) -> str | None:
        """The limit that it has passed. The kernel's limit on processes does not bind root, so we count."""
        family, memory = _family(self.process.pid), 0
        if len(family) > MOST_PROCESSES:
            return f"{MOST_PROCESSES} processes"
        for each in family:
            with suppress(psutil.Error):
                memory += each.memory_info().rss
        return f"{MOST_MEMORY / 2**30:g} GB of memory" if memory > MOST_MEMORY else self.scratch_excess()

    def scratch_excess(self) -> str | None:
        if self._scratch and _overflows(self._scratch):
            return f"{MOST_SCRATCH / 2**30:g} GB or {MOST_SCRATCH_FILES:,} files in /tmp"
        return None

    def kill(self) -> None:
        end(self.process)
        self._leash.close()

    def close(self) -> None:
        self.kill()
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            pipe.close()
