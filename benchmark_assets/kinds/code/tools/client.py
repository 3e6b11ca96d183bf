"""Talks to one MCP server through the SDK. A server that fails ends the attempt as an error."""

import json
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import ClientSession, MCPError, types
from pydantic import ValidationError

from benchmark_assets.kinds.code.tools.transport import Transport
from benchmark_assets.strategies.acting import Refused
from benchmark_resources.sandbox.program import Program
from benchmark_tasks.data.chat import Stopped, Tool

MOST_TOOLS = 1000
MOST_DEFINITION_CHARS = 2_000_000

Result = TypeVar("Result")


def _text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return str(block.uri) if isinstance(block, types.ResourceLink) else f"[Left out: {block.type}.]"


class Client:
    """A session with a server, which several lanes may call at once."""

    def __init__(
        self, name: str, seconds: float, transport: Transport, portal: BlockingPortal, session: ClientSession
    ) -> None:
        self._name, self._seconds, self._transport = name, seconds, transport
        self._portal, self._session = portal, session

    @property
    def failed(self) -> bool:
        return self._transport.fault is not None

    def _ask(self, during: str, request: Callable[[], Awaitable[Result]], may_refuse: bool = False) -> Result:
        async def in_time() -> Result:
            with anyio.fail_after(self._seconds):
                return await request()

        try:
            if not self.failed:
                return self._portal.call(in_time)
        except TimeoutError:
            self._transport.give_up(f"gave no answer in {self._seconds:g} s (its `timeout`)")
        except MCPError as error:
            if may_refuse and not self.failed:
                raise Refused(error.message) from None
            self._transport.give_up(f"answered `{error.message[:200]}`")
        except (ValidationError, RuntimeError):
            self._transport.give_up("gave an answer that we cannot read as MCP")
        raise Stopped(
            "error",
            f"The MCP server `{self._name}` {self._transport.fault} {during}.{self._transport.last_words()}",
        )

    def greet(self) -> None:
        self._ask("as it started", self._session.initialize)

    def tools(self) -> list[Tool]:
        async def every_page() -> list[Tool]:
            found: list[Tool] = []
            page, size = await self._session.list_tools(), 0
            while True:
                found += (Tool(each.name, each.description or "", each.input_schema) for each in page.tools)
                if (
                    len(found) > MOST_TOOLS
                    or (size := size + len(page.model_dump_json())) > MOST_DEFINITION_CHARS
                ):
                    limits = f"{MOST_TOOLS:,} tools, or {MOST_DEFINITION_CHARS:,} characters of them"
                    raise Stopped("error", f"The MCP server `{self._name}` lists more than {limits}.")
                if not page.next_cursor:
                    return found
                page = await self._session.list_tools(
                    params=types.PaginatedRequestParams(cursor=page.next_cursor)
                )

        return self._ask("while listing its tools", every_page)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """Raises `Refused` for a fault that the server reports, which the model may mend."""
        result = self._ask(
            f"in a call of `{tool}`", lambda: self._session.call_tool(tool, dict(arguments)), may_refuse=True
        )
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise Refused(text.removeprefix("Error: "))
        return text or "[No output.]"


@contextmanager
def connected(name: str, program: Program, seconds: float) -> Iterator[Client]:
    """Ends the program afterwards, whatever happens."""
    transport = Transport(program)
    with closing(program), start_blocking_portal() as portal:
        opening = portal.wrap_async_context_manager(transport.session())
        client = Client(name, seconds, transport, portal, opening.__enter__())
        try:
            client.greet()
            yield client
        finally:
            opening.__exit__(None, None, None)  # an exception passed in would come back in a group
