"""Stands in for a Langfuse server on loopback, and decodes the traces and scores that the real SDK sends."""

import base64
import gzip
import json
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue


@dataclass(frozen=True)
class Span:
    """Attributes lose the prefix `langfuse.observation.`."""

    name: str
    trace_id: str
    id: str
    parent_id: str
    attributes: dict[str, Any]


def _plain(value: AnyValue) -> Any:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(item) for item in value.array_value.values]
    return getattr(value, kind) if kind else None


def _spans(body: bytes) -> list[Span]:
    return [
        Span(
            span.name,
            span.trace_id.hex(),
            span.span_id.hex(),
            span.parent_span_id.hex(),
            {each.key.removeprefix("langfuse.observation."): _plain(each.value) for each in span.attributes},
        )
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


class _Handler(BaseHTTPRequestHandler):
    server: "LangfuseReceiver"

    def _take(self, body: bytes) -> tuple[int, bytes]:
        server = self.server
        login = base64.b64encode(f"{server.public_key}:{server.secret_key}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {login}":
            return 401, b'{"message": "Invalid credentials"}'
        if self.path == "/api/public/otel/v1/traces":
            server.spans += _spans(body)
            return 200, b""
        if self.path == "/api/public/scores":
            scores = json.loads(body)
            server.scores |= {(score["id"], score["timestamp"]): score for score in scores}
            return 202, json.dumps({"message": "Accepted"}).encode()
        return 404, b"{}"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, reply = self._take(gzip.decompress(body) if self.headers["Content-Encoding"] else body)
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)


class LangfuseReceiver(ThreadingHTTPServer):
    """Give `environment` to the code under test. As in Langfuse, a score is known by its ID and time."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        # The SDK keeps one client for each public key for as long as the process lives.
        self.public_key, self.secret_key = f"pk-lf-{uuid.uuid4()}", f"sk-lf-{uuid.uuid4()}"
        self.environment = {
            "LANGFUSE_BASE_URL": f"http://127.0.0.1:{self.server_port}",
            "LANGFUSE_PUBLIC_KEY": self.public_key,
            "LANGFUSE_SECRET_KEY": self.secret_key,
        }
        self.spans: list[Span] = []
        self.scores: dict[tuple[str, str], dict[str, Any]] = {}

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()
