"""The control's tools, and those of an MCP server that the study names."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from benchmark_assets.kinds.code.tools.results import OWN_TOOLS
from benchmark_assets.kinds.code.tools.strategies import Confinement, Shell
from benchmark_assets.strategies.acting import Action, Refused, Workspace
from benchmark_resources.sandbox.bubblewrap import Sandbox, View
from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.chat import Stopped, Tool
from benchmark_tasks.data.errors import CtxbenchError, nearest, some
from benchmark_tasks.data.record import Store

if TYPE_CHECKING:
    from benchmark_assets.kinds.code.tools.client import Client

_SANDBOXED = "It runs in a sandbox: name any other folder that it needs in `reads`, or set `network: true`."


@dataclass(frozen=True)
class Server:
    """A server's settings. `keys` are names, whose values are read only where it starts."""

    name: str
    command: tuple[str, ...]
    view: View
    tools: tuple[str, ...] | None = None
    guidance: str = ""
    keys: tuple[str, ...] = ()
    seconds: float = 60

    def secrets(self) -> dict[str, str]:
        if lacking := [name for name in self.keys if not os.environ.get(name)]:
            raise CtxbenchError(
                f"The MCP server `{self.name}` needs {some(lacking)}. Set it in the environment or in .env."
            )
        return {name: os.environ[name] for name in self.keys}

    def offered(self, listed: Sequence[Tool]) -> dict[str, Tool]:
        """By the server's own names. Providers take fewer characters in a name than MCP does."""
        tools, about = {tool.name: tool for tool in listed}, f"The MCP server `{self.name}`"
        if not tools:
            raise CtxbenchError(f"{about} has no tools.")
        if unknown := next((name for name in self.tools or () if name not in tools), None):
            raise CtxbenchError(
                f"{about} has no tool `{unknown}`. Did you mean `{nearest(unknown, tools)}`? "
                f"It has {some(tools, 40)}."
            )
        offered, taken = {}, set(OWN_TOOLS)
        for name in (name for name in tools if self.tools is None or name in self.tools):
            if (safe := re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64] or "_") in taken:
                raise CtxbenchError(
                    f"{about} has a tool `{name}`, whose name is taken: ours are {', '.join(OWN_TOOLS)}. "
                    f"Under its `tools`, list those to offer, from {some(tools, 40)}."
                )
            taken.add(safe)
            schema = {"properties": {}, **tools[name].parameters}
            offered[name] = Tool(safe, tools[name].description, schema)
        return offered


def _inward(value: Any, place: Sandbox) -> Any:
    if isinstance(value, dict):
        return {key: _inward(inner, place) for key, inner in value.items()}
    if isinstance(value, list):
        return [_inward(inner, place) for inner in value]
    return place.inward(value) if isinstance(value, str) else value


class Outside(Shell):
    """Adds a server's tools. Each attempt has its own process and home, so none can learn from another."""

    def __init__(self, confinement: Confinement, server: Server) -> None:
        super().__init__(confinement)
        self._server, self.guidance = server, server.guidance
        self._attending: dict[Path, tuple[Client, Sandbox]] = {}

    def open(self, store: Store, folder: Path) -> None:
        super().open(store, folder)
        self._secrets, self._redact = self._server.secrets(), Redactor(self._server.keys)
        try:
            with TemporaryDirectory(prefix="ctxbench-") as own, self._started(Path(own)) as (client, place):
                listed = [
                    replace(tool, description=self._shown(tool.description, place)) for tool in client.tools()
                ]
        except Stopped as stopped:
            raise CtxbenchError(
                f"{stopped.reason} {_SANDBOXED * self.confinement.sandboxed}".strip()
            ) from None
        self.actions += tuple(
            Action(tool, partial(self._call, name), as_json=True)
            for name, tool in self._server.offered(listed).items()
        )

    def _shown(self, text: str, place: Sandbox) -> str:
        return place.outward(self._redact(text))

    @contextmanager
    def _started(self, folder: Path) -> Iterator[tuple["Client", Sandbox]]:
        from benchmark_assets.kinds.code.tools.client import connected  # the SDK takes a second to import

        server = self._server
        view = replace(server.view, environment={**server.view.environment, **self._secrets})
        place = Sandbox(self.repository, folder, view, self.confinement.sandboxed)
        try:
            with connected(server.name, place.start(server.command, server=True), server.seconds) as client:
                yield client, place
        except Stopped as stopped:
            raise Stopped(stopped.status, self._shown(stopped.reason, place), stopped.resumable) from None
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def attending(self, workspace: Workspace) -> Iterator[None]:
        with super().attending(workspace), self._started(workspace.folder / "server") as started:
            self._attending[workspace.folder] = started
            try:
                yield
            finally:
                del self._attending[workspace.folder]

    def _call(self, tool: str, workspace: Workspace, arguments: Mapping[str, Any]) -> str:
        client, place = self._attending[workspace.folder]
        try:
            return self._shown(client.call(tool, _inward(arguments, place)), place)
        except Refused as refusal:
            raise Refused(self._shown(str(refusal), place)) from None
