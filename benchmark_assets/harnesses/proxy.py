"""An OpenAI-style proxy on loopback, through which an outside program's calls become its turn's."""

import json
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from pydantic import ValidationError

from benchmark_assets.harnesses.chat_format import Chat, ToolUse, written
from benchmark_assets.harnesses.protocol import Turn
from benchmark_tasks.data.chat import Reply, Stopped, ToolCall

MAX_CALLS = 100
MAX_TOOL_USES = 1000
MAX_MEGABYTES = 32

JSON = "application/json"
Response = tuple[int, str, str]


def _refusal(status: int, message: str) -> Response:
    return status, JSON, json.dumps({"error": {"type": "ctxbench", "message": message}})


# The same whatever the cause. An agent that reads of a full window or a rate limit tries to work round it.
_ENDED = _refusal(400, "This attempt has ended.")


def new_token() -> str:
    return secrets.token_hex(24)


@dataclass
class Session:
    """One turn's use of the proxy. Its lock lets one call through at a time."""

    turn: Turn
    schema: Mapping[str, Any] | None
    model: str
    replies: list[Reply] = field(default_factory=list)
    failure: Exception | None = None
    over: bool = False
    tool_uses: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def chat(self, body: bytes) -> Response:
        chat = Chat.model_validate_json(body)
        if len(self.replies) >= MAX_CALLS:
            raise Stopped("error", f"The agent made {MAX_CALLS} model calls in one turn, and did not finish.")
        self.replies.append(self.turn.ask(chat.request(self.schema)))
        return 200, *written(self.replies[-1], self.model, bool(chat.stream))

    def tool(self, body: bytes) -> Response:
        use = ToolUse.model_validate_json(body)
        self.tool_uses += 1
        if self.tool_uses > MAX_TOOL_USES:
            raise Stopped("error", f"The agent used tools {MAX_TOOL_USES:,} times in one turn.")
        given = use.arguments
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        return 200, JSON, json.dumps({"result": self.turn.use(ToolCall(use.id, use.name, arguments))})


_ROUTES = {"/v1/chat/completions": Session.chat, "/v1/tools": Session.tool}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True
    timeout = 60
    server: "Proxy"

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        with suppress(OSError):  # the program has gone
            super().handle()

    def _body(self, size: int) -> bytes | None:
        """The body, or None if too large. That is still read, or the program would see only a broken pipe."""
        if size <= MAX_MEGABYTES * 2**20:
            return self.rfile.read(size)
        while size and (piece := self.rfile.read(min(size, 2**20))):
            size -= len(piece)
        return None

    def _response(self) -> Response:
        session = self.server.session_of(self.headers.get("Authorization", "").removeprefix("Bearer "))
        length = self.headers.get("Content-Length", "")
        body = self._body(int(length)) if length.isdecimal() and len(length) < 20 else b""
        if session is None:
            return _refusal(401, "The key is wrong, or its turn is over. Use OPENAI_API_KEY.")
        route = _ROUTES.get(self.path.partition("?")[0])
        if route is None or self.command != "POST":
            return _refusal(404, f"Only POST to {' and '.join(_ROUTES)} is served.")
        if not length:
            return _refusal(411, "Send a Content-Length.")
        with session.lock:
            if session.over or session.failure:
                return _ENDED
            try:
                if body is None:
                    raise Stopped("does_not_fit", f"The request is larger than {MAX_MEGABYTES} MB.")
                return route(session, body)
            except ValidationError as invalid:
                first = invalid.errors()[0]
                return _refusal(400, f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}.")
            except Exception as failure:  # raised again on the turn's own thread
                session.failure = failure
                return _ENDED

    def do_POST(self) -> None:
        status, content_type, text = self._response()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data := text.encode())))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, model: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self._model = f"http://127.0.0.1:{self.server_port}/v1", model
        self._sessions: dict[str, Session] = {}
        self._refused = 0
        self._books = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def session_of(self, token: str) -> Session | None:
        with self._books:
            session = self._sessions.get(token)
            self._refused += session is None
            return session

    @contextmanager
    def admit(self, token: str, turn: Turn, schema: Mapping[str, Any] | None) -> Iterator[Session]:
        """Serves a turn's calls under its key. What stops a call stops the turn, whatever the program does.

        A refused call belongs to no turn, so it is counted by the next one to end.
        """
        with self._books:
            session = self._sessions[token] = Session(turn, schema, self._model)
        try:
            yield session
        finally:
            with self._books:
                del self._sessions[token]
                turn.usage.refused_calls += self._refused
                self._refused = 0
            # A call that is under way must be off the lane before the turn's result is on it.
            with session.lock:
                session.over = True
            if session.failure:
                raise session.failure
