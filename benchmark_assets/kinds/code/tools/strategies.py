"""The suite's strategies, as sets of tools. Each adds to the control, and takes nothing from it."""

import shutil
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmark_assets.kinds.code.checkout import checkout
from benchmark_assets.kinds.code.tools.index import build_index
from benchmark_assets.kinds.code.tools.results import LOAD_SKILL, MOST_BYTES, capped
from benchmark_assets.kinds.code.tools.terminal import READ_FILE_TOOL, SHELL_TOOL, read_file, shell
from benchmark_assets.strategies.acting import Acting, Action, Bounds, Refused, Workspace
from benchmark_assets.strategies.protocol import Context, Query
from benchmark_resources.sandbox.bubblewrap import Sandbox, View, check_sandbox
from benchmark_resources.sandbox.program import Program
from benchmark_tasks.data.chat import Tool
from benchmark_tasks.data.record import Store

if TYPE_CHECKING:
    from benchmark_assets.kinds.code.tools.client import Client

HERE = Path(__file__).parent
OWN_SERVER_SECONDS = 120


@dataclass(frozen=True)
class Confinement:
    """How commands are confined. `hidden` are the user's own files, in case they lie among the system's."""

    sandboxed: bool = True
    hidden: tuple[Path, ...] = ()


class Shell(Acting):
    """Gives the agent a sandboxed shell and a tool that reads files. It is the control."""

    needs = frozenset({"workspace", "sandbox"})
    # Only for a model whose server reports so few tokens that its allowance never runs out.
    bounds = Bounds(steps=500, tool_calls=2000, result_bytes=MOST_BYTES, by_allowance=True)
    guidance = ""

    def __init__(self, confinement: Confinement | None = None) -> None:
        self.confinement = confinement or Confinement()
        self._places: dict[Path, Sandbox] = {}

    def prepare(self, store: Store, folder: Path) -> None:
        checkout(store, folder / "repo")

    def open(self, store: Store, folder: Path) -> None:
        check_sandbox(self.confinement.sandboxed)
        self.repository = folder.resolve() / "repo"
        self.actions = (
            Action(SHELL_TOOL, lambda workspace, command: shell(self._places[workspace.folder], command)),
            Action(READ_FILE_TOOL, lambda workspace, **given: read_file(self.repository, **given)),
        )

    @contextmanager
    def attending(self, workspace: Workspace) -> Iterator[None]:
        folder, view = workspace.folder / "shell", View(hidden=self.confinement.hidden)
        self._places[workspace.folder] = Sandbox(self.repository, folder, view, self.confinement.sandboxed)
        try:
            yield
        finally:
            del self._places[workspace.folder]
            shutil.rmtree(folder, ignore_errors=True)

    def select_at(self, query: Query, workspace: Workspace) -> Context:
        return Context(self.guidance, tools=tuple(each.tool for each in self.actions))

    def cut(self, result: str) -> str:
        return capped(result)


class CodeTools(Shell):
    """Adds tools for symbols, outlines, imports and changes to the shell.

    Their server only reads, so one serves all lanes. One that fails is started again.
    """

    def prepare(self, store: Store, folder: Path) -> None:
        super().prepare(store, folder)
        build_index(folder / "repo", folder / "index.sqlite")

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self._starting, self._running = threading.Lock(), ExitStack()
        self._client = self._connect()
        self.actions += tuple(
            Action(tool, partial(self._call, tool.name), as_json=True) for tool in self._client.tools()
        )

    def _connect(self) -> "Client":
        from benchmark_assets.kinds.code.tools.client import connected  # the SDK takes a second to import

        self.close()
        index = self.repository.with_name("index.sqlite")
        words = [sys.executable, "-P", "-m", f"{__package__}.server", str(self.repository), str(index)]
        program = Program(words, None, Path.cwd(), None, server=True, leashed=True)
        return self._running.enter_context(connected("code-tools", program, OWN_SERVER_SECONDS))

    def _call(self, tool: str, workspace: Workspace, arguments: Mapping[str, Any]) -> str:
        return self._client.call(tool, arguments)

    def close(self) -> None:
        self._running.close()

    @contextmanager
    def attending(self, workspace: Workspace) -> Iterator[None]:
        with self._starting:
            if self._client.failed:
                self._client = self._connect()
        with super().attending(workspace):
            yield


class Guided(CodeTools):
    """Adds guidance on when to use each structural tool, and skills that the agent can load."""

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self.guidance = (HERE / "guidance.txt").read_text("utf-8").strip()
        self._skills = {
            file.stem: file.read_text("utf-8").strip() for file in sorted(HERE.glob("skills/*.md"))
        }
        name = {"type": "string", "enum": list(self._skills)}
        tool = Tool.of(LOAD_SKILL, "Load the instructions for a kind of work.", name=name)
        self.actions += (Action(tool, self._load),)

    def _load(self, workspace: Workspace, name: str) -> str:
        if (skill := self._skills.get(name.strip().casefold())) is None:
            raise Refused(f"The skills are {', '.join(self._skills)}.")
        return skill
