"""Child processes that never outlive their parent, however it ends."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any


def free_port() -> int:
    """A loopback port for a child's server."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def last_words(code: int, log: IO[bytes], lines: int = 1) -> str:
    """How a process ended, with the last lines of its log."""
    size = os.fstat(log.fileno()).st_size
    tail = os.pread(log.fileno(), 1000, max(0, size - 1000)).decode(errors="replace")
    ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return "; ".join([str(ending), *tail.strip().splitlines()[-lines:]])


class Child:
    """A Python module run in a session of its own, so that Ctrl-C reaches only the parent, which ends it.

    `admit` is given its process ID before it has its settings, and so before it does any work.
    """

    def __init__(
        self,
        module: str,
        settings: object,
        pass_fds: Sequence[int] = (),
        admit: Callable[[int], None] = lambda pid: None,
    ) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            pass_fds=pass_fds,
            start_new_session=True,
            bufsize=0,
        )
        self.pid = self._process.pid
        admit(self.pid)
        assert self._process.stdin
        self._process.stdin.write(json.dumps(settings).encode() + b"\n")

    def announcement(self) -> str:
        """What the child gave to `announce`, or nothing if it ended first."""
        assert self._process.stdout
        return self._process.stdout.readline().decode().strip()

    def alive(self) -> bool:
        return self._process.poll() is None

    def last_words(self, lines: int = 1) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        return last_words(self._process.returncode or 0, self._log, lines)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def end(self) -> None:
        """Kills it, and returns once its memory is free."""
        self.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with self._process:
            self._log.close()


class Parent:
    """The child's side. When the parent goes, stdin closes, and the child ends with all that it started."""

    def __init__(self) -> None:
        self._lifeline = os.fdopen(os.dup(0), "rb")
        self._out = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.settings: Any = json.loads(self._lifeline.readline())
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def _watch(self) -> None:
        os.read(self._lifeline.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    def announce(self, line: str) -> None:
        os.write(self._out, f"{line}\n".encode())

    def wait(self) -> None:
        self._watcher.join()
