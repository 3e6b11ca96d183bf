"""The suite's API: a loopback server that lives for one request. The model chooses a path, never a host."""

import re
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from urllib.parse import quote, unquote

from benchmark_assets.strategies.acting import Effect, Refused, Workspace

METHODS = ("GET", "POST")
TIMEOUT = 30
MOST_PATH_CHARS = 1000


class _Server(TCPServer):
    timeout = TIMEOUT

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.workspace = workspace


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = TIMEOUT

    def do_GET(self) -> None:
        path, _, query = unquote(self.path).partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        workspace, target = self.server.workspace, f"{self.command} {path.rstrip('/')}"
        if known := target in workspace.served:
            workspace.effects.append(Effect("api", target, f"{query} {body}".strip()))
        self.send_response_only(200 if known else 404)
        self.end_headers()
        self.wfile.write(workspace.served.get(target, "").encode())

    do_POST = do_GET


def call_api(workspace: Workspace, method: str, path: str, body: str = "") -> str:
    if method.upper() not in METHODS:
        raise Refused(f"The methods are {' and '.join(METHODS)}.")
    if not re.match(r"/(?!/)", path) or len(path) > MOST_PATH_CHARS:
        raise Refused("Give only a path, such as /status.")
    with _Server(workspace) as server:
        serving = threading.Thread(target=server.handle_request, daemon=True)
        serving.start()
        with closing(HTTPConnection("127.0.0.1", server.server_address[1], timeout=TIMEOUT)) as connection:
            connection.request(method.upper(), quote(path, safe="/?&=%"), body.encode())
            with connection.getresponse() as response:
                found, text = response.status == 200, response.read().decode()
        serving.join()
    if not found:
        raise Refused("404, the API has no such method and path.")
    return text
