"""A web server on loopback, the ways in which a reply goes wrong, and invented data in each protocol."""

import gzip
import json
import threading
from collections import namedtuple
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Request = namedtuple("Request", "method path headers body")


@dataclass(frozen=True)
class Send:
    """`length` is what the reply claims, `False` for nothing. `then` is `stall`, `drip` or `flood`."""

    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    length: int | bool | None = None
    then: str | None = None
    silent: bool = False


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, sent = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(Request(self.command, self.path, self.headers, sent))
        reply = site.answer(site.requests[-1])
        with suppress(OSError):
            self._send(reply if isinstance(reply, Send) else Send(reply))

    do_POST = do_GET

    def _send(self, reply):
        closing = self.server.closing
        if not reply.silent:
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            if reply.length is not False:
                self.send_header("Content-Length", reply.length or len(reply.body))
            self.end_headers()
        self.wfile.write(reply.body)
        while reply.then and not closing.wait(0 if reply.then == "flood" else 0.02):
            self.wfile.write({"stall": b"", "drip": b" ", "flood": b" " * 2**20}[reply.then])

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`answer` takes a `Request`, and gives bytes or a `Send`."""

    def __init__(self, answer=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.closing = answer, [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def always(self, reply):
        self.answer = lambda _: reply

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def rss(*items, built="Mon, 03 Mar 2025 08:00:00 GMT"):
    head = f'<?xml version="1.0"?><rss version="2.0"><channel><title>Quay</title><pubDate>{built}</pubDate>'
    return f"{head}{''.join(items)}</channel></rss>".encode()


def item(guid, title, text="The quay is shut.", day="Sun, 02 Mar 2025 09:30:00 GMT"):
    parts = {"guid": guid, "title": title, "description": text, "pubDate": day}
    return f"<item>{''.join(f'<{tag}>{value}</{tag}>' for tag, value in parts.items() if value)}</item>"


def passio_replies(renamed="Mill Pond"):
    names = ["Alder Gate", "Birch Hall", "Copper Lane", "Dune Library", "Elm Yard", "Ferry Steps", renamed]
    stops = {
        f"ID{key}": {
            "id": str(key),
            "name": name,
            "latitude": 40 + key / 1000,
            "longitude": "-74.5",
            "radius": 50,
        }
        for key, name in enumerate([*names, "Old Depot"], 101)
    }
    routes = [
        {"id": "9", "myid": "1", "name": "Harbour  Loop", "shortName": "H", "outdated": "0"},
        {"id": "9", "myid": 2, "name": "Night Owl", "shortName": None, "outdated": "0"},
        {"id": "8", "myid": "3", "name": "Summer Fair", "shortName": "S", "outdated": "1"},
    ]
    lists = {
        "1": ["Harbour Loop", "#f00", *([str(at), str(101 + at), 0] for at in range(5)), 0, ["5", "101", 0]],
        "2": ["Night Owl", "#00f", 0, *([str(at), str(105 + at), 0] for at in range(3))],
    }
    return routes, {"stops": stops, "routes": lists}


def passio(routes, stops, system="77"):
    """Like the service, it knows a system only from a POST's JSON."""

    def answer(request):
        asked = (request.method, request.path, json.loads(request.body or "{}"))
        if asked == ("POST", "/mapGetData.php?getRoutes=1", {"systemSelected0": system, "amount": 1}):
            return json.dumps(routes).encode()
        if asked == ("POST", "/mapGetData.php?getStops=2", {"s0": system, "sA": 1}):
            return json.dumps(stops).encode()
        return b'{"error": "no such system"}'

    return answer


def weather(first, last, sources=None):
    """A day's temperature is its number in the month, and a half. `sources` gives some days another."""
    lines = ["year,month,day,temp,temp_source,rhum,rhum_source,prcp,prcp_source"]
    for day in (first + timedelta(days) for days in range((last - first).days + 1)):
        source = (sources or {}).get(day, "ghcnd")
        lines.append(f"{day.year},{day.month},{day.day},{day.day}.5,{source},60,{source},,")
    return "\n".join([*lines, ""]).encode()


def meteostat(request):
    _, _, year, file = request.path.split("/")
    whole = weather(date(int(year), 1, 1), date(int(year), 12, 31))
    return gzip.compress(whole) if file == "0072A.csv.gz" else Send(status=404)
