"""A server's pipes as the SDK's streams. The SDK's own stdio client holds a line of any length in memory."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import ClientSession, types
from mcp.shared.message import SessionMessage

from benchmark_resources.sandbox.program import Program

# What a server may write, on each of its two pipes, from one request to the next.
MOST_BYTES = 16_000_000
MOST_LINES = 20_000
LOOK_EVERY = 0.5
_TAIL = 400


async def _chunks(pipe: IO[bytes] | None) -> AsyncIterator[bytes]:
    assert pipe
    while True:
        await anyio.wait_readable(pipe)
        if not (chunk := os.read(pipe.fileno(), 65_536)):
            return
        yield chunk


class Transport:
    """Carries messages, and skips other lines, such as banners. `fault` says why the server was given up."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.fault: str | None = None
        self._bytes = self._lines = self._logged = 0
        self._log = self._stray = b""

    def last_words(self) -> str:
        log, stray = (" ".join(text.decode(errors="replace").split()) for text in (self._log, self._stray))
        return f" Its log ends: {log}" * bool(log) + f" It wrote what is not MCP: {stray}" * bool(stray)

    def give_up(self, fault: str) -> None:
        self.fault = self.fault or fault
        self._program.kill()

    async def _read(self, messages: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        pending = bytearray()
        with messages, suppress(anyio.BrokenResourceError):
            async for chunk in _chunks(self._program.process.stdout):
                self._bytes, self._lines = self._bytes + len(chunk), self._lines + chunk.count(b"\n")
                pending += chunk
                if max(self._bytes, len(pending)) > MOST_BYTES or self._lines > MOST_LINES:
                    self.give_up(f"wrote more than {MOST_BYTES // 10**6} MB or {MOST_LINES:,} lines")
                    return
                *lines, pending = pending.split(b"\n") if b"\n" in chunk else [pending]
                for line in filter(bytearray.strip, lines):
                    try:
                        message = types.jsonrpc_message_adapter.validate_json(line.decode(errors="replace"))
                    except ValueError:
                        self._stray = bytes(line[:80])
                    else:
                        await messages.send(SessionMessage(message))
            await anyio.sleep(0.1)  # for its last words
            self.give_up("ended")

    async def _write(self, messages: MemoryObjectReceiveStream[SessionMessage]) -> None:
        pipe = self._program.process.stdin
        assert pipe
        os.set_blocking(pipe.fileno(), False)
        with messages:
            async for each in messages:
                if isinstance(each.message, types.JSONRPCRequest):
                    self._bytes = self._lines = self._logged = 0
                data = f"{each.message.model_dump_json(by_alias=True, exclude_unset=True)}\n".encode()
                with suppress(OSError):  # the reader will say that it ended
                    while data:
                        await anyio.wait_writable(pipe)
                        data = data[os.write(pipe.fileno(), data) :]

    async def _read_log(self) -> None:
        async for chunk in _chunks(self._program.process.stderr):
            self._log, self._logged = (self._log + chunk)[-_TAIL:], self._logged + len(chunk)
            if self._logged > MOST_BYTES:
                self.give_up(f"logged more than {MOST_BYTES // 10**6} MB")
                return

    async def _watch(self) -> None:
        while not self.fault:
            await anyio.sleep(LOOK_EVERY)
            if passed := self._program.excess():
                self.give_up(f"passed the limit of {passed}")

    @asynccontextmanager
    async def session(self) -> AsyncIterator[ClientSession]:
        received, reading = anyio.create_memory_object_stream[SessionMessage | Exception]()
        writing, sent = anyio.create_memory_object_stream[SessionMessage]()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._read, received)
            tasks.start_soon(self._write, sent)
            tasks.start_soon(self._read_log)
            tasks.start_soon(self._watch)
            # The model gets a result's text, so its structured twin need not match the server's schema.
            async with (
                reading,
                writing,
                ClientSession(reading, writing, validate_tool_results=False) as session,
            ):
                yield session
            tasks.cancel_scope.cancel()
