"""The one way out to the network: a deadline, retries and a size limit. No message repeats an address."""

import gzip
import io
import logging
import re
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from http.client import responses
from typing import TYPE_CHECKING

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.live.credentials import Credentials

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx

TRIES = 3
MAX_REDIRECTS = 10

_LATER = "Try again later"
_CURES = {401: "Check the key", 403: "Check the key", 404: "Check the source's settings"}


class NoSuchPage(CtxbenchError):
    """A status that a server may give for a page past its last."""


class _Passing(CtxbenchError):
    """A fault that another try may not meet. `pause` is what the server asked for, in seconds."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


@dataclass(frozen=True, repr=False)
class Reply:
    """`url` is where redirects ended, and may hold the key. `headers` have their names in lower case."""

    body: bytes
    url: str
    headers: Mapping[str, str]
    next_link: str | None
    was_packed: bool


@cache
def _certificates() -> "SSLContext":
    """Loading them takes longer than most requests."""
    import httpx

    return httpx.create_ssl_context()


def refuse_above(size: int, megabytes: int, where: str, what: str = "the reply is") -> None:
    if size > megabytes * 2**20:
        raise CtxbenchError(f"{where}: {what} larger than the limit of {megabytes:,} MB. Ask for less.")


def gunzip(packed: bytes, megabytes: int, where: str) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(megabytes * 2**20 + 1)
    except (EOFError, OSError, zlib.error):
        raise _Passing(f"{where}: the reply is cut off, or is not gzip. {_LATER}.") from None
    refuse_above(len(body), megabytes, where)
    return body


def _refuse_status(response: "httpx.Response", where: str) -> None:
    if (code := response.status_code) == 200:
        return
    problem = f"{where}: the server answered {code} {responses.get(code, '')}".rstrip()
    if code >= 500 or code in (408, 429):
        pause = response.headers.get("retry-after", "")
        raise _Passing(f"{problem}. {_LATER}.", float(pause) if pause.isdecimal() else 0)
    fault = NoSuchPage if code in (204, 400, 404, 416, 422) else CtxbenchError
    raise fault(f"{problem}. {_CURES.get(code, _LATER if code < 300 else _CURES[404])}.")


def _next_link(response: "httpx.Response") -> str | None:
    """Read here, since httpx cuts an address at a semicolon and takes `rel="next last"` for another name."""
    for address, rest in re.findall(r"<([^<>]*)>([^<]*)", response.headers.get("link", "")):
        relations = re.search(r';\s*rel\s*=\s*("[^"]*"|[^;,]*)', rest, re.I)
        # Sentry links to a next page even where there is none.
        if (
            relations
            and "next" in re.findall(r"[^\s\"']+", relations[1].lower())
            and 'results="false"' not in rest
        ):
            return str(address)
    return None


class Web:
    """One fetch. All its requests and their retries end within `timeout` seconds of its making."""

    def __init__(self, timeout: float, megabytes: int, credentials: Credentials | None = None) -> None:
        self._timeout, self._megabytes, self._credentials = timeout, megabytes, credentials
        self._deadline = time.monotonic() + timeout

    def request(self, url: str, where: str, json: object = None) -> Reply:
        """A GET, or a POST of `json`."""
        import asyncio

        import tenacity

        def pause(state: tenacity.RetryCallState) -> float:
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, _Passing)
            return max(error.pause, min(1, self._timeout / 100) * state.attempt_number**2)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Passing),
            stop=tenacity.stop_after_attempt(TRIES) | tenacity.stop_before_delay(self._left()),
            wait=pause,
            reraise=True,
        )
        return retrying(lambda: asyncio.run(self._once(url, where, json)))

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _sign(self, request: "httpx.Request", where: str) -> str:
        """Puts the credentials in a request to their own server, and takes them out of any other.

        Returns what a message calls the request.
        """
        import httpx

        if not (credentials := self._credentials):
            return where
        if credentials.are_for(url := str(request.url)):
            request.headers.update(credentials.headers)
            return where
        request.url = httpx.URL(credentials.kept_from(url, where))
        for name in credentials.headers:
            request.headers.pop(name, None)
        return f"{where}, on another server, which is sent no key" if credentials.secrets() else where

    async def _once(self, url: str, where: str, json: object) -> Reply:
        """Asynchronous only so that it can be cancelled: a socket's time-out starts again with each byte."""
        import asyncio

        import httpx

        logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs whole addresses
        late = f"{where}: no whole reply came within {self._timeout:g} s. {_LATER}, or raise `timeout`."
        headers = {"User-Agent": "ctxbench", "Accept-Encoding": "gzip"}
        try:
            async with (
                httpx.AsyncClient(
                    headers=headers, timeout=self._timeout / 2, verify=_certificates()
                ) as client,
                asyncio.timeout(self._left()),
            ):
                address = self._credentials.added_to(url) if self._credentials else url
                request = client.build_request("POST" if json else "GET", address, json=json)
                for _ in range(MAX_REDIRECTS):
                    place = self._sign(request, where)
                    response = await client.send(request, stream=True)
                    try:
                        if (onward := response.next_request) is None:
                            return await self._read(response, place)
                    finally:
                        await response.aclose()
                    request = onward
        except TimeoutError:
            raise CtxbenchError(late) from None
        except httpx.TimeoutException:
            raise _Passing(late) from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise _Passing(f"{where}: cannot connect ({error}). Check the address and the network.") from None
        except (httpx.UnsupportedProtocol, httpx.InvalidURL, ValueError):
            raise CtxbenchError(
                f"{where}: this is not, or does not lead to, a web address. Check it."
            ) from None
        except (httpx.HTTPError, OSError):
            raise _Passing(f"{where}: the reply is cut off. {_LATER}.") from None
        raise CtxbenchError(f"{where}: the server redirects without end. Check the address.")

    async def _read(self, response: "httpx.Response", where: str) -> Reply:
        _refuse_status(response, where)
        if (length := response.headers.get("content-length", "")).isdecimal():
            refuse_above(int(length), self._megabytes, where)
        received = io.BytesIO()
        # Raw, since httpx would unpack without a limit, and take a cut-off stream for a whole one.
        async for chunk in response.aiter_raw():
            received.write(chunk)
            refuse_above(received.tell(), self._megabytes, where)
        body = received.getvalue()
        if packed := "gzip" in response.headers.get("content-encoding", "").lower():
            body = gunzip(body, self._megabytes, where)
        if not body or body.isspace():
            raise _Passing(f"{where}: the reply is empty. {_LATER}.")
        return Reply(body, str(response.url), dict(response.headers), _next_link(response), packed)
