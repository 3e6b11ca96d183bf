"""The HTTP client beneath LiteLLM. It keeps the exact bytes of a call, and lets no second request out."""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

MOST_BYTES = 64 * 2**20


@dataclass
class Exchange:
    deadline: float
    sent: str | None = None
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    received: str | None = None
    broke: httpx.HTTPError | None = None

    def events(self) -> list[dict[str, Any]]:
        """The reply's JSON objects: one if it came whole, and one for each line of a stream."""
        body = self.received or ""
        with suppress(ValueError, RecursionError):
            whole = json.loads(body)
            return [
                event for event in (whole if isinstance(whole, list) else [whole]) if isinstance(event, dict)
            ]
        events = []
        for line in body.split("\n"):
            with suppress(ValueError, RecursionError):
                if isinstance(event := json.loads(line.removeprefix("data:")), dict):
                    events.append(event)
        return events


class Wire(httpx.Client):
    """`additions` go at the top of each request's JSON, for settings that LiteLLM has no place for."""

    def __init__(self, additions: Mapping[str, object]) -> None:
        super().__init__(limits=httpx.Limits(max_connections=None, max_keepalive_connections=64))
        self._additions = additions
        self._thread = threading.local()

    @contextmanager
    def exchange(self, seconds: float) -> Iterator[Exchange]:
        self._thread.exchange = Exchange(time.monotonic() + seconds)
        try:
            yield self._thread.exchange
        finally:
            del self._thread.exchange

    def _amended(self, request: httpx.Request) -> httpx.Request:
        headers = {key: value for key, value in request.headers.items() if key != "content-length"}
        body = {**json.loads(request.read()), **self._additions}
        return httpx.Request("POST", request.url, headers=headers, json=body, extensions=request.extensions)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        exchange: Exchange | None = getattr(self._thread, "exchange", None)
        if exchange is None or exchange.sent is not None:
            raise RuntimeError("LiteLLM tried to send a request that the ledger has not reserved.")
        request = self._amended(request) if self._additions else request
        exchange.sent = request.read().decode(errors="replace")
        body = bytearray()
        try:
            with closing(super().send(request, stream=True, follow_redirects=False)) as response:
                exchange.status, exchange.headers = response.status_code, response.headers
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        raise httpx.ReadError(f"the reply passed the limit of {MOST_BYTES >> 20} MB")
                    if time.monotonic() > exchange.deadline:  # httpx times each read, not the whole
                        raise httpx.ReadTimeout("timed out")
        except httpx.HTTPError as error:
            exchange.broke = error
            raise
        finally:
            exchange.received = body.decode(errors="replace") if exchange.status else None
        headers = [(key, value) for key, value in response.headers.raw if key.lower() != b"content-encoding"]
        return httpx.Response(response.status_code, headers=headers, content=bytes(body), request=request)
