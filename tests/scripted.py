"""A model server on loopback that says what a script tells it to, and keeps its own bill.

    with ScriptedServer(lambda body: '{"answer": true}') as server:
        ...  # base_url is server.url + "/v1" for openai/ and openrouter/, and server.url for the others

The route picks the dialect. Nothing here comes from the product, so the bill is an independent check.
"""

import json
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Tokens:
    """`cached` and `written` are part of `prompt`, and `reasoning` is part of `completion`."""

    prompt: int
    completion: int
    cached: int = 0
    written: int = 0
    reasoning: int = 0


@dataclass(frozen=True)
class Say:
    """With a `status` other than 200, `text` is the error's message."""

    text: str = "ok"
    usage: Tokens | None = None  # by default a token for every four characters
    missing_usage: bool = False  # billed, but not reported
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    cut_off: bool = False  # the reply reached its limit
    billed: bool | None = None  # by default, when the status is 200
    hang_up: bool = False  # the connection closes halfway through the reply
    unfinished: bool = False  # a stream ends cleanly, but before its last events
    raw: str | None = None  # sent in place of the dialect's body
    model: str | None = None  # by default the one asked for
    calls: Sequence[tuple[str, Json]] = ()  # tools to call, with their arguments; OpenAI's dialect only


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
    return limit or body.get("options", {}).get("num_predict")


def _halves(text: str) -> list[str]:
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _openai(body: Json, say: Say, used: Tokens) -> list[Json]:
    counts = {
        "prompt_tokens": used.prompt,
        "completion_tokens": used.completion,
        "total_tokens": used.prompt + used.completion,
        "prompt_tokens_details": {"cached_tokens": used.cached, "cache_write_tokens": used.written},
        "completion_tokens_details": {"reasoning_tokens": used.reasoning},
    }
    usage = {} if say.missing_usage else {"usage": counts}
    head = {"id": "scripted", "created": 1, "model": say.model or body.get("model")}
    end = {"index": 0, "finish_reason": "length" if say.cut_off else "stop"}
    calls = [
        {
            "id": f"call{len(body['messages'])}x{at}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given)},
        }
        for at, (name, given) in enumerate(say.calls)
    ]
    if calls and not say.cut_off:
        end["finish_reason"] = "tool_calls"
    if not body.get("stream"):
        message = {"role": "assistant", "content": say.text, **({"tool_calls": calls} if calls else {})}
        choice = {**end, "message": message}
        return [{**head, "object": "chat.completion", "choices": [choice], **usage}]
    head["object"] = "chat.completion.chunk"
    parts = [{"index": 0, "delta": {"content": half}, "finish_reason": None} for half in _halves(say.text)]
    for at, call in enumerate(calls):
        first, second = _halves(call["function"]["arguments"])
        for piece in (
            {**call, "function": {**call["function"], "arguments": first}},
            {"function": {"arguments": second}},
        ):
            parts.append(
                {"index": 0, "delta": {"tool_calls": [{"index": at, **piece}]}, "finish_reason": None}
            )
    events = [{**head, "choices": [choice]} for choice in (*parts, {**end, "delta": {}})]
    asked = body.get("stream_options", {}).get("include_usage") or body.get("usage", {}).get("include")
    return [*events, {**head, "choices": [], **usage}] if usage and asked else events


def _anthropic(body: Json, say: Say, used: Tokens) -> list[Json]:
    counts = {
        "input_tokens": used.prompt - used.cached - used.written,
        "cache_read_input_tokens": used.cached,
        "cache_creation_input_tokens": used.written,
    }

    def usage(**known: int) -> Json:
        return {} if say.missing_usage else {"usage": known}

    tool = body.get("tool_choice", {}).get("name")  # how older models are held to a schema
    end = {"stop_reason": "max_tokens" if say.cut_off else "tool_use" if tool else "end_turn"}
    head = {"id": "scripted", "type": "message", "role": "assistant", "model": say.model or body.get("model")}
    block: Json = {"type": "text", "text": ""}
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": {}}
    if not body.get("stream"):
        block |= {"input": json.loads(say.text)} if tool else {"text": say.text}
        return [{**head, "content": [block], **end, **usage(**counts, output_tokens=used.completion)}]
    kind, key = ("input_json_delta", "partial_json") if tool else ("text_delta", "text")
    return [
        {"type": "message_start", "message": {**head, "content": [], **usage(**counts, output_tokens=1)}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": kind, key: half}}
            for half in _halves(say.text)
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, **usage(output_tokens=used.completion)},
        {"type": "message_stop"},
    ]


def _ollama(body: Json, say: Say, used: Tokens) -> list[Json]:
    def event(text: str, **more: object) -> Json:
        message = {"role": "assistant", "content": text}
        return {"model": say.model or body.get("model"), "message": message, "done": bool(more), **more}

    usage = {} if say.missing_usage else {"prompt_eval_count": used.prompt, "eval_count": used.completion}
    end = {"done_reason": "length" if say.cut_off else "stop", **usage}
    if body.get("stream", True):
        return [*map(event, _halves(say.text)), event("", **end)]
    return [event(say.text, **end)]


_ROUTES = {"/chat/completions": _openai, "/v1/messages": _anthropic, "/api/chat": _ollama}
_Dialect = Callable[[Json, Say, Tokens], list[Json]]


def _written(dialect: _Dialect, body: Json, say: Say, used: Tokens) -> tuple[str, str]:
    """The reply's content type and text."""
    if say.raw is not None:
        return "application/json", say.raw
    if say.status != 200:
        error = say.text if dialect is _ollama else {"type": "scripted_error", "message": say.text}
        return "application/json", json.dumps({"error": error})
    events = dialect(body, say, used)
    if len(events) == 1:
        return "application/json", json.dumps(events[0])
    events = events[:2] if say.unfinished else events
    if dialect is _ollama:
        return "application/x-ndjson", "".join(f"{json.dumps(event)}\n" for event in events)
    if dialect is _anthropic:
        return "text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
    lines = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", lines + ("" if say.unfinished else "data: [DONE]\n\n")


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
        dialect = next((speak for route, speak in _ROUTES.items() if path.endswith(route)), None)
        if dialect is None or not data:
            return self._answer(Say(status=404), "application/json", '{"error": "no such route"}')
        body = json.loads(data)
        say, used = self.server.take(body)
        if say.delay:
            self.server.closing.wait(say.delay)
        return self._answer(say, *_written(dialect, body, say, used))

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
            prompt=1 + sum(len(str(message["content"])) for message in body["messages"]) // 4,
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
