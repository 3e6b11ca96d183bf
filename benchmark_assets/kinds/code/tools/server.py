"""Our MCP server, on stdio. Its arguments are a repository and its index, and it keeps no state."""

import sys
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from benchmark_assets.kinds.code.tools.index import Index
from benchmark_assets.kinds.code.tools.results import capped
from benchmark_assets.kinds.code.tools.structural import TOOLS, Structural
from benchmark_assets.strategies.acting import Refused
from benchmark_tasks.data.errors import CtxbenchError


def _answer(tools: Structural, name: str, arguments: dict[str, Any]) -> str:
    if not (tool := next((each for each in TOOLS if each.name == name), None)):
        raise Refused(f"There is no tool `{name}`.")
    [key] = tool.parameters["properties"]
    value = arguments.get(key) or ""
    if not isinstance(value, str) or (tool.parameters["required"] and not value):
        raise Refused(f"Give {key}, as text.")
    try:
        return capped(getattr(tools, name)(value))
    except (CtxbenchError, OSError, ValueError):  # whose text would name the repository's folder
        raise Refused(f"That {key} cannot be looked up.") from None


async def serve(tools: Structural) -> None:
    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        listed = [
            types.Tool(name=tool.name, description=tool.description, input_schema=dict(tool.parameters))
            for tool in TOOLS
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        _: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text, failed = _answer(tools, call.name, call.arguments or {}), False
        except Refused as refusal:
            text, failed = capped(str(refusal)), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    server = Server("ctxbench-code-tools", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve, Structural(Path(sys.argv[1]), Index(Path(sys.argv[2]))))
