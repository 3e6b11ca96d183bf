"""The report's address while `ctxbench ui` runs. A browser opens no file from a page that came over HTTP."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from benchmark_assets.home.folder import Home
from benchmark_tasks.data.files import digest

HOST = "127.0.0.1"
PORT_VARIABLE = "CTXBENCH_REPORT_PORT"

_PORTS = range(20_000, 30_000)  # below those that systems hand out


def _usual_port(home: Home) -> int:
    """Always the same for a home, so that the link in an earlier materialization opens too."""
    return _PORTS[int(digest(str(home.path)), 16) % len(_PORTS)]


def report_url(home: Home, port: int | None = None) -> str:
    return f"http://{HOST}:{port or os.environ.get(PORT_VARIABLE) or _usual_port(home)}/index.html"


class _Pages(SimpleHTTPRequestHandler):
    def send_head(self) -> Any:
        """Another site could point its own name at loopback, and then read the replies in the report."""
        if urlsplit(f"//{self.headers.get('Host', '')}").hostname not in (HOST, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        if not os.path.isdir(self.directory):  # noqa: PTH112
            return self.send_error(HTTPStatus.NOT_FOUND, "There is no report yet. Launch the job `measure`")
        return super().send_head()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving_report(home: Home) -> Iterator[int]:
    """Serves the report's folder and nothing else. Yields the port: any free one, if the usual is taken."""
    pages = partial(_Pages, directory=str(home.report))
    try:
        server = ThreadingHTTPServer((HOST, _usual_port(home)), pages)
    except OSError:
        server = ThreadingHTTPServer((HOST, 0), pages)
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
