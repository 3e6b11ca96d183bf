"""A model server on loopback that says what a script tells it to, and keeps its own bill.

    with ScriptedServer(lambda body: '{"answer": true}') as server:
        ...  # base_url is server.url + "/v1" for openai/ and openrouter/, and server.url for the others

The route picks the dialect: see `dialects.ROUTES`.
Nothing here comes from the product, so the bill is an independent check.
"""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from dialects import ROUTES, Dialect, Json, Say, Tokens, anthropic, ollama

__all__ = ["Json", "Rates", "Say", "ScriptedServer", "Tokens", "reply_limit"]


@dataclass(frozen=True)
class Rates:
    """USD per million tokens."""

    input: Decimal = Decimal(1)
    cached_input: Decimal = Decimal("0.1")
    cache_write: Decimal = Decimal("1.25")
    output: Decimal = Decimal(2)

    def of(self, used: Tokens) -> Decimal:
        fresh = (used.prompt - used.cached - used.written) * self.input
        cache = used.cached * self.cached_input + used.written * self.cache_write
        return (fresh + cache + used.completion * self.output) / 10**6


@dataclass(frozen=True)
class Visit:
    path: str
    headers: Mapping[str, str]  # names in lower case


def reply_limit(body: Json) -> int | None:
    limit: int | None = body.get("max_tokens") or body.get("max_completion_tokens")
    own = {**body.get("options", {}), **body.get("generationConfig", {})}
    return limit or own.get("num_predict") or own.get("max_output_tokens") or own.get("maxOutputTokens")


def _written(dialect: Dialect, body: Json, say: Say, used: Tokens, cost: Decimal) -> tuple[str, str]:
    """The reply's content type and text."""
    if say.raw is not None:
        return "application/json", say.raw
    if say.status != 200:
        error = say.text if dialect is ollama else {"type": "scripted_error", "message": say.text}
        return "application/json", json.dumps({"error": error})
    events = dialect(body, say, used, cost)
    if len(events) == 1:
        return "application/json", json.dumps(events[0])
    events = events[:2] if say.unfinished else events
    if dialect is ollama:
        return "application/x-ndjson", "".join(f"{json.dumps(event)}\n" for event in events)
    if dialect is anthropic:
        return "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    lines = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", lines + ("" if say.unfinished or "contents" in body else "data: [DONE]\n\n")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "ScriptedServer"

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(OSError):  # the caller timed out, or was killed
            super().handle()
        self.server.connections.discard(self.connection)

    def _answer(self, say: Say, content_type: str, text: str) -> None:
        data = text.encode()
        headers = {"Content-Type": content_type, "Content-Length": len(data), **say.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        data = data[: len(data) // 2] if say.hang_up else data
        self.wfile.write(f"HTTP/1.1 {say.status} Scripted\r\n{head}\r\n".encode() + data)
        self.close_connection |= say.hang_up

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionResetError
        if self.server.keep:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self.server.visits.append(Visit(self.path, headers))
        path = self.path.partition("?")[0]
        dialect = next((speak for route, speak in ROUTES.items() if path.endswith(route)), None)
        if dialect is None or not data:
            return self._answer(Say(status=404), "application/json", '{"error": "no such route"}')
        body = json.loads(data)
        say, used = self.server.take(body)
        if say.delay:
            self.server.closing.wait(say.delay)
        return self._answer(say, *_written(dialect, body, say, used, self.server.rates.of(used)))

    do_GET = do_POST


class ScriptedServer(ThreadingHTTPServer):
    """`script` is called on the connection's thread, so it may block.

    `requests` holds the bodies of chat requests and `visits` every request of any kind, unless `keep` is off.
    `calls` counts chat requests. `bill` is in USD. It grows as a request arrives, even if the caller is gone.
    """

    request_queue_size = 128

    def __init__(
        self,
        script: Callable[[Json], Say | str] = lambda body: "ok",
        rates: Rates | None = None,
        keep: bool = True,
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.rates, self.keep = script, rates or Rates(), keep
        self.requests: list[Json] = []
        self.visits: list[Visit] = []
        self.calls = 0
        self.bill = Decimal(0)
        self.connections: set[socket.socket] = set()
        self.closing = threading.Event()
        self._till = threading.Lock()

    def take(self, body: Json) -> tuple[Say, Tokens]:
        with self._till:
            self.calls += 1
            if self.keep:
                self.requests.append(body)
        said = self.script(body)
        say = Say(said) if isinstance(said, str) else said
        used = say.usage or Tokens(
            prompt=1
            + sum(len(str(each.get("content", each))) for each in body.get("messages") or body["contents"])
            // 4,
            completion=min(1 + len(say.text) // 4, reply_limit(body) or 10**9),
        )
        if say.status == 200 if say.billed is None else say.billed:
            with self._till:
                self.bill += self.rates.of(used)
        return say, used

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
