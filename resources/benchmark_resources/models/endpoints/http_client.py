"""The HTTP client beneath LiteLLM. It keeps the exact bytes of a call, and lets no second request out."""

import json
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any

import httpx

from benchmark_resources.models.endpoints.events import events_in, under

MOST_BYTES = 64 * 2**20
CONNECT_SECONDS = 10

_thread = threading.local()
_parsed_url = lru_cache(maxsize=64)(httpx.URL)


@dataclass
class Exchange:
    """One request and its reply. `arrivals` has each piece's seconds since sending, and the size so far."""

    seconds: float
    additions: Mapping[str, object]
    sent: str | None = None
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    received: str | None = None
    broke: httpx.HTTPError | None = None
    body: bytearray = field(default_factory=bytearray)
    arrivals: list[tuple[float, int]] = field(default_factory=list)

    @cached_property
    def events(self) -> list[dict[str, Any]]:
        return events_in(self.received or "")

    @property
    def error(self) -> Any:
        """What the reply says went wrong. After a status of 200, OpenRouter may say it inside a choice."""
        parts = (part for event in self.events for part in (event, *under([event], "choices")))
        return next((part["error"] for part in parts if part.get("error")), None)


@contextmanager
def one_request(seconds: float, additions: Mapping[str, object]) -> Iterator[Exchange]:
    """Lets this thread send one request. `additions` go in its JSON, for settings that LiteLLM lacks."""
    _thread.exchange = Exchange(seconds, additions)
    try:
        yield _thread.exchange
    finally:
        del _thread.exchange


def _amended(request: httpx.Request, additions: Mapping[str, object]) -> httpx.Request:
    headers = {key: value for key, value in request.headers.items() if key != "content-length"}
    body = json.loads(request.read())
    for key, value in additions.items():  # within an object, what the study gave in `params` stands
        given = body.get(key)
        body[key] = value | given if isinstance(value, dict) and isinstance(given, dict) else value
    return httpx.Request("POST", request.url, headers=headers, json=body, extensions=request.extensions)


def _with_usage(exchange: Exchange) -> bytes | None:
    """Adds zero usage to an Anthropic-style reply with none, for LiteLLM. The ledger goes by the original."""
    match exchange.events:
        case [{"type": "message"} as message] if not message.get("usage"):
            return json.dumps({**message, "usage": {"input_tokens": 0, "output_tokens": 0}}).encode()
    return None


@cache
def certificates() -> ssl.SSLContext:
    """The TLS certificates, which all clients share, since loading them takes as long as ten calls."""
    return httpx.create_ssl_context()


class RecordingClient(httpx.Client):
    def __init__(self, trust_env: bool = True) -> None:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=64)
        super().__init__(limits=limits, trust_env=trust_env, verify=certificates())

    def build_request(self, method: str, url: httpx.URL | str, **options: Any) -> httpx.Request:
        return super().build_request(method, _parsed_url(url), **options)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        exchange: Exchange | None = getattr(_thread, "exchange", None)
        if exchange is None or exchange.sent is not None:
            raise RuntimeError("LiteLLM tried to send a request that the ledger has not reserved.")
        request = _amended(request, exchange.additions) if exchange.additions else request
        timeout = httpx.Timeout(exchange.seconds, connect=min(exchange.seconds, CONNECT_SECONDS))
        request.extensions["timeout"] = timeout.as_dict()
        deadline = time.monotonic() + exchange.seconds
        exchange.sent = request.read().decode(errors="replace")
        body, started = exchange.body, time.perf_counter()
        try:
            with closing(super().send(request, stream=True, follow_redirects=False)) as response:
                exchange.status, exchange.headers = response.status_code, response.headers
                for chunk in response.iter_bytes():
                    body += chunk
                    exchange.arrivals.append((time.perf_counter() - started, len(body)))
                    if len(body) > MOST_BYTES:
                        raise httpx.ReadError(f"the reply passed the limit of {MOST_BYTES >> 20} MB")
                    if time.monotonic() > deadline:  # httpx times each read, not the whole
                        raise httpx.ReadTimeout("timed out")
        except httpx.HTTPError as error:
            exchange.broke = error
            raise
        finally:
            exchange.received = body.decode(errors="replace") if exchange.status else None
        content = _with_usage(exchange) or bytes(body)
        headers = [(key, value) for key, value in response.headers.raw if key.lower() != b"content-encoding"]
        return httpx.Response(response.status_code, headers=headers, content=content, request=request)
