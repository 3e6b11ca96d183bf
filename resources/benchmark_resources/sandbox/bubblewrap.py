"""Where a command or a server runs. Either way it knows the repository as /repo, and has a scratch folder."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark_resources.sandbox import program
from benchmark_resources.sandbox.program import Program
from benchmark_tasks.data.errors import CtxbenchError

ROOT = "/repo"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *(f"/etc/{name}" for name in ("alternatives", "ld.so.cache", "passwd", "group", "ssl/openssl.cnf")),
)
_FOR_NETWORK = tuple(
    f"/etc/{name}"
    for name in ("resolv.conf", "hosts", "nsswitch.conf", "ssl/certs", "pki/ca-trust/extracted")
)
_MADE_ANEW = ("dev", "proc", "repo")
_RIPGREP_SETTINGS = Path(__file__).with_name("ripgreprc")
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "TERM": "dumb",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
}
_WITHOUT = "To run a model's commands with your own rights, put `run_without_sandbox: true` in the study."


@dataclass(frozen=True)
class View:
    """What a program has besides the system's folders. A path in `hidden` is blanked wherever it shows."""

    shown: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()
    network: bool = False
    writable: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)


def _mounts(view: View) -> Iterator[str]:
    """Bubblewrap's mount flags, from the outside in, so that a shown folder may lie in a hidden one."""
    wanted = [*map(Path, (*_SYSTEM, *(_FOR_NETWORK if view.network else ()))), *view.shown]
    shows = {path: True for path in wanted if path.exists() and path.parts[1] not in _MADE_ANEW}
    for path in list(shows):
        for secret in (each.resolve() for each in view.hidden if each.exists()):
            if secret.is_relative_to(path.resolve()):
                shows[path / secret.relative_to(path.resolve())] = False
    blanked = []
    for path in sorted(shows):
        if shows[path] == next((shows[up] for up in path.parents if up in shows), False):
            continue
        if shows[path] or not path.is_dir():
            yield from ("--ro-bind", str(path) if shows[path] else os.devnull, str(path))
        else:
            yield from ("--tmpfs", str(path))
            blanked.append(str(path))
    for folder in (*blanked, "/dev", "/"):
        yield from ("--remount-ro", folder)


class Sandbox:
    """Runs one attempt's programs. One that could write gets a copy of the repository, in `folder`."""

    def __init__(self, repository: Path, folder: Path, view: View, sandboxed: bool) -> None:
        self._view, self._sandboxed = view, sandboxed
        self.repository, self.scratch = repository, folder.resolve() / "tmp"
        self.scratch.mkdir(parents=True)
        if view.writable or not sandboxed:
            self.repository = shutil.copytree(repository, folder.resolve() / "repo", symlinks=True)

    def inward(self, text: str) -> str:
        if self._sandboxed:
            return text
        return re.sub(rf"(?<![\w.~/-]){ROOT}(?![\w.-])", lambda _: str(self.repository), text)

    def outward(self, text: str) -> str:
        """Hides temporary paths in a result, which would not match its stored call when a run resumes."""
        if self._sandboxed:
            return text
        return text.replace(str(self.repository), ROOT).replace(str(self.scratch), "/tmp")

    def _bubblewrap(self) -> Iterator[str]:
        view = self._view
        yield from (shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session")
        yield from ("--cap-drop", "ALL", "--hostname", "sandbox", *(["--share-net"] if view.network else []))
        yield from ("--proc", "/proc", "--dev", "/dev", "--chdir", ROOT)
        yield from ("--bind", str(self.scratch), "/tmp", "--bind", str(self.scratch), "/dev/shm")
        yield from ("--bind" if view.writable else "--ro-bind", str(self.repository), ROOT)
        yield from ("--ro-bind", str(_RIPGREP_SETTINGS), "/etc/ripgreprc")
        if ripgrep := shutil.which("rg"):  # often installed under the user's home
            yield from ("--ro-bind", ripgrep, "/opt/bin/rg")
        yield from _mounts(view)
        # The kernel's limits hold between two looks by `Program.excess`.
        limits = f"-d {program.MOST_MEMORY // 1024} -f {program.MOST_SCRATCH // 1024} -c 0 -u 4096"
        yield from ("--", "bash", "-c", f'ulimit {limits} 2>/dev/null; exec "$@"', "bash")

    def start(self, words: Sequence[str], server: bool = False) -> Program:
        inside = self._sandboxed
        scratch, own_path = "/tmp" if inside else str(self.scratch), os.environ.get("PATH", "")
        environment = {
            **_ENVIRONMENT,
            "PATH": ":".join([*([own_path] if server or not inside else []), SYSTEM_PATH, "/opt/bin"]),
            "HOME": scratch,
            "TMPDIR": scratch,
            "RIPGREP_CONFIG_PATH": "/etc/ripgreprc" if inside else str(_RIPGREP_SETTINGS),
            **{name: self.inward(value) for name, value in self._view.environment.items()},
        }
        words = [*(self._bubblewrap() if inside else ()), *map(self.inward, words)]
        return Program(words, environment, self.repository, self.scratch, server, leashed=not inside)


@cache
def check_sandbox(sandboxed: bool) -> None:
    """Raises unless the sandbox works. Bubblewrap can be installed where the kernel will not let it run."""
    if sandboxed and not shutil.which("bwrap"):
        raise CtxbenchError(
            "The agent's shell needs a sandbox, and `bwrap` is not on your PATH. On Linux, install the "
            f"package bubblewrap. {_WITHOUT}"
        )
    if not shutil.which("bash"):
        raise CtxbenchError("The agent's shell needs `bash`, which is not on your PATH.")
    probe = "for each in rg sed git; do command -v $each >/dev/null || printf '%s ' $each; done; echo lacking"
    with TemporaryDirectory(prefix="ctxbench-") as folder:
        Path(folder, "empty").mkdir()
        tried = Sandbox(Path(folder, "empty"), Path(folder), View(), sandboxed).start(["bash", "-c", probe])
        try:
            said = tried.process.communicate(timeout=60)[0].decode(errors="replace").strip()
        except subprocess.TimeoutExpired:
            said = "it hangs"
        finally:
            tried.close()
    if not said.endswith("lacking"):
        raise CtxbenchError(
            f"The sandbox does not work here ({said[-300:] or 'it says nothing'}). Bubblewrap needs user "
            f"namespaces, which containers and some systems forbid. {_WITHOUT}"
        )
    if lacking := said.splitlines()[-1].split()[:-1]:
        raise CtxbenchError(
            f"The agent's shell lacks {' and '.join(lacking)}, which would weaken the control. Install "
            "ripgrep, sed and git with your system's package manager."
        )
