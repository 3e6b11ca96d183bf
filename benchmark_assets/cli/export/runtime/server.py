"""Serves an export as MCP tools, over standard input and output."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from benchmark_assets.cli.export.runtime.bundle import Bundle
from benchmark_assets.cli.export.runtime.manifest import Manifest
from benchmark_tasks.data.errors import CtxbenchError


@contextmanager
def _told() -> Iterator[None]:
    """The SDK hides the message of any other error from the agent."""
    try:
        yield
    except CtxbenchError as error:
        raise ToolError(str(error)) from None


def serve(bundle: Bundle, manifest: Manifest, about: str | None, answers: bool) -> None:
    server, reads = MCPServer(manifest.name, log_level="WARNING"), ToolAnnotations(read_only_hint=True)
    about = about or f"the {manifest.source['kind']} of `{manifest.name}`"
    how = "Ask one whole question in plain words. `asked_at` is an optional date, as 2025-03-31."

    def context(question: str, asked_at: str | None = None) -> str:
        with _told():
            return bundle.context(question, asked_at=asked_at).text

    def answer(question: str, asked_at: str | None = None) -> str:
        with _told():
            return bundle.answer(question, asked_at=asked_at).text

    tools = {context: f"Returns what is needed to answer a question from {about}."}
    tools |= {answer: f"Answers a question from {about}."} if answers else {}
    for tool, does in tools.items():
        server.add_tool(tool, description=f"{does} {how}", annotations=reads, structured_output=False)
    server.run()
