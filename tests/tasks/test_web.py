"""The deadline, retries and size limit that every live source shares."""

import gzip
import socket

import pytest

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live.web import TRIES, Web
from web import Send, Site


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Site() as site:
        yield site


@pytest.mark.parametrize(
    "reply",
    [Send(b"[", length=False, then="drip"), Send(b"HTTP/1.1 200 OK\r\nX:", silent=True, then="drip")],
    ids=["body", "headers"],
)
def test_a_server_that_drips_meets_the_deadline(site, reply):
    site.always(reply)
    with pytest.raises(CtxbenchError, match=r"within 0\.4 s"):
        Web(0.4, 1).request(site.url, "it")


@pytest.mark.parametrize(
    "reply",
    [
        Send(length=False, then="flood"),
        Send(gzip.compress(bytes(2**21)), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["endless", "unpacked"],
)
def test_the_size_limit_needs_no_honest_header(site, reply):
    site.always(reply)
    with pytest.raises(CtxbenchError, match="limit of 1 MB"):
        Web(30, 1).request(site.url, "it")
    assert len(site.requests) == 1


def test_only_a_passing_fault_is_tried_again(site):
    replies = iter([Send(status=503), Send(b"wh", length=5), b"whole"])
    site.answer = lambda _: next(replies)
    assert Web(5, 1).request(site.url, "it").body == b"whole"
    slow_down = Send(status=429, headers={"Retry-After": "3600"})
    for reply, tries in ((Send(status=500), TRIES), (Send(status=403), 1), (slow_down, 1)):
        site.requests.clear()
        site.always(reply)
        with pytest.raises(CtxbenchError, match=str(reply.status)):
            Web(5, 1).request(site.url, "it")
        assert len(site.requests) == tries


def test_a_closed_port_and_bad_redirects_are_explained(site):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(CtxbenchError, match="cannot connect"):
            Web(5, 1).request(f"http://127.0.0.1:{closed.getsockname()[1]}", "it")
    for place, message in (("/again", "without end"), (site.url.replace("http", "ftp"), "web address")):
        site.always(Send(status=302, headers={"Location": place}))
        with pytest.raises(CtxbenchError, match=message):
            Web(5, 1).request(site.url, "it")
