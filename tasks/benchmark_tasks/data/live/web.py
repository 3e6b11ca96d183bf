"""The one way out to the network: a deadline, retries and a size limit. No message repeats an address."""

import gzip
import io
import logging
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from http.client import responses
from typing import TYPE_CHECKING

from benchmark_tasks.data.errors import CtxbenchError

if TYPE_CHECKING:
    from ssl import SSLContext

    import httpx

TRIES = 3
MAX_REDIRECTS = 10

_LATER = "Try again later"
_CURES = {401: "Check the key", 403: "Check the key", 404: "Check the source's settings"}


class _Passing(CtxbenchError):
    """A fault that another try may not meet. `pause` is what the server asked for, in seconds."""

    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message)
        self.pause = pause


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str
    has_next_page: bool
    was_packed: bool


@cache
def _certificates() -> "SSLContext":
    """Loading them takes longer than most requests."""
    import httpx

    return httpx.create_ssl_context()


def _refuse_above(size: int, megabytes: int, where: str) -> None:
    if size > megabytes * 2**20:
        raise CtxbenchError(f"{where}: the reply is larger than the limit of {megabytes:,} MB. Ask for less.")


def gunzip(packed: bytes, megabytes: int, where: str) -> bytes:
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(megabytes * 2**20 + 1)
    except (EOFError, OSError, zlib.error):
        raise _Passing(f"{where}: the reply is cut off, or is not gzip. {_LATER}.") from None
    _refuse_above(len(body), megabytes, where)
    return body


def _refuse_status(response: "httpx.Response", where: str) -> None:
    if (code := response.status_code) == 200:
        return
    problem = f"{where}: the server answered {code} {responses.get(code, '')}".rstrip()
    if code >= 500 or code in (408, 429):
        pause = response.headers.get("retry-after", "")
        raise _Passing(f"{problem}. {_LATER}.", float(pause) if pause.isdecimal() else 0)
    raise CtxbenchError(f"{problem}. {_CURES.get(code, _LATER if code < 300 else _CURES[404])}.")


class Web:
    """One fetch. All its requests and their retries end within `timeout` seconds of its making."""

    def __init__(self, timeout: float, megabytes: int) -> None:
        self._timeout, self._megabytes = timeout, megabytes
        self._deadline = time.monotonic() + timeout

    def request(
        self, url: str, where: str, secret_headers: Mapping[str, str] | None = None, json: object = None
    ) -> Reply:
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
        return retrying(lambda: asyncio.run(self._once(url, where, secret_headers or {}, json)))

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    async def _once(self, url: str, where: str, secret: Mapping[str, str], json: object) -> Reply:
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
                request = client.build_request("POST" if json else "GET", url, headers=secret, json=json)
                for _ in range(MAX_REDIRECTS):
                    response = await client.send(request, stream=True)
                    try:
                        if (onward := response.next_request) is None:
                            return await self._read(response, where)
                    finally:
                        await response.aclose()
                    if (onward.url.scheme, onward.url.netloc) != (request.url.scheme, request.url.netloc):
                        for name in secret:
                            onward.headers.pop(name, None)
                    request = onward
        except TimeoutError:
            raise CtxbenchError(late) from None
        except httpx.TimeoutException:
            raise _Passing(late) from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise _Passing(f"{where}: cannot connect ({error}). Check the address and the network.") from None
        except (httpx.UnsupportedProtocol, httpx.InvalidURL, UnicodeError):
            raise CtxbenchError(
                f"{where}: this is not, or does not lead to, a web address. Check it."
            ) from None
        except (httpx.HTTPError, OSError):
            raise _Passing(f"{where}: the reply is cut off. {_LATER}.") from None
        raise CtxbenchError(f"{where}: the server redirects without end. Check the address.")

    async def _read(self, response: "httpx.Response", where: str) -> Reply:
        _refuse_status(response, where)
        if (length := response.headers.get("content-length", "")).isdecimal():
            _refuse_above(int(length), self._megabytes, where)
        received = io.BytesIO()
        # Raw, since httpx would unpack without a limit, and take a cut-off stream for a whole one.
        async for chunk in response.aiter_raw():
            received.write(chunk)
            _refuse_above(received.tell(), self._megabytes, where)
        body = received.getvalue()
        if packed := "gzip" in response.headers.get("content-encoding", "").lower():
            body = gunzip(body, self._megabytes, where)
        if not body or body.isspace():
            raise _Passing(f"{where}: the reply is empty. {_LATER}.")
        return Reply(body, response.headers.get("content-type", ""), "next" in response.links, packed)
