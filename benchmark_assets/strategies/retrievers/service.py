"""Asks a search service over HTTP. It never retries, since failures are measured, and follows no redirect."""

import asyncio
import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cache
from typing import Any

import httpx

from benchmark_assets.strategies.protocol import Query
from benchmark_assets.strategies.retrievers.hits import Hit, hits_in
from benchmark_assets.strategies.retrievers.waiting import awaited
from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.live.web import gunzip
from benchmark_tasks.data.service import VARIABLE, Service

MOST_MEGABYTES = 16
_SHORTEST_KEY = 8  # hiding a shorter value, such as a tenant's name, would garble the texts
_EXCERPT = 200
_LITERAL = re.compile(r'-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?|true|false|null|"[^"\\\x00-\x1f]*"')

_certificates = cache(httpx.create_ssl_context)


def _keys(place: str) -> list[str]:
    """`hits.text`, which may also be written `$.hits[*].text` or `hits[].text`."""
    return [key for key in re.split(r"[.\[\]]", place) if key not in ("", "$", "*")]


def _typed(value: Any) -> Any:
    """A study's values are all text. Those that spell a JSON number, truth or string are sent as one."""
    if isinstance(value, dict):
        return {key: _typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    return json.loads(value) if isinstance(value, str) and _LITERAL.fullmatch(value) else value


def _put(body: dict[str, Any], place: str, value: object) -> None:
    *outer, last = _keys(place) or [place]
    for key in outer:
        if not isinstance(body := body.setdefault(key, {}), dict):
            raise CtxbenchError(f"`{place}` has no room in the request: `{key}` in `body` is no mapping.")
    body[last] = value


def _at(value: Any, keys: list[str]) -> Iterator[Any]:
    """The values at a place, through every item of each list on the way."""
    if isinstance(value, list) and keys and keys[0].isdecimal():
        yield from _at(value[int(keys[0]) :][:1], keys[1:])
    elif isinstance(value, list):
        for item in value:
            yield from _at(item, keys)
    elif not keys:
        yield value
    elif isinstance(value, dict) and keys[0] in value:
        yield from _at(value[keys[0]], keys[1:])
    else:
        has = f"The keys there are {some(key[:40] for key in value)}. " if isinstance(value, dict) else ""
        raise CtxbenchError(f"The reply has no `{keys[0]}`. {has}Check `texts` and `ids`.")


def _named_hit(item: object) -> Hit:
    """What `texts` points at is wanted, so a row with no text of its own is handed over whole."""
    try:
        [hit] = hits_in([item])
    except CtxbenchError:
        if not isinstance(item, dict):
            raise
        return Hit(json.dumps(item, ensure_ascii=False))
    return hit


class Client:
    """A study's `settings` go into the request beside the question."""

    def __init__(self, service: Service, settings: Mapping[str, Any]) -> None:
        self._service, self._body = service, _typed(service.body)
        for place, value in settings.items():
            _put(self._body, place, value)
        self._secrets: list[str] = []
        headers = {name: VARIABLE.sub(self._variable, value) for name, value in service.headers.items()}
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                raise CtxbenchError(f"The header `{name}` holds a character that HTTP does not allow.")
        try:
            self._url = httpx.URL(service.url)
        except httpx.InvalidURL as error:
            raise CtxbenchError(f"The retriever's address is not valid: {error}") from None
        self._where = str(self._url.copy_with(query=None))
        logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs whole addresses
        self._client = httpx.AsyncClient(
            headers={"User-Agent": "ctxbench", "Accept": "application/json", "Accept-Encoding": "gzip"},
            timeout=None,
            verify=_certificates(),
            trust_env=self._url.host not in ("127.0.0.1", "localhost", "::1"),  # no proxy reaches those
        )
        self._client.headers.update(headers)

    def _variable(self, found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if not (value := os.environ.get(name, "").strip()):
            raise CtxbenchError(f"The retriever's headers need {name}. Set it in the environment or `.env`.")
        if len(value) >= _SHORTEST_KEY:
            self._secrets += [value, escaped := json.dumps(value)[1:-1], escaped.replace("/", r"\/")]
        return value

    def _redacted(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]")
        return text

    def _request(self, question: str) -> httpx.Request:
        body = deepcopy(self._body)
        _put(body, self._service.field, question)
        if self._service.method == "POST":
            return self._client.build_request("POST", self._url, json=body)
        return self._client.build_request("GET", self._url.copy_merge_params(body))

    async def _exchange(self, question: str) -> tuple[httpx.Response, bytes]:
        """Asynchronous only so that it can be cancelled: a socket's time-out starts again with each byte."""
        received = bytearray()
        async with asyncio.timeout(self._service.timeout):
            response = await self._client.send(self._request(question), stream=True)
            try:
                async for chunk in response.aiter_raw():  # httpx would unpack without a limit
                    received += chunk
                    if len(received) > MOST_MEGABYTES * 2**20:
                        raise CtxbenchError(f"the reply is over {MOST_MEGABYTES} MB. Ask for fewer texts.")
            finally:
                await response.aclose()
        if "gzip" in response.headers.get("content-encoding", "").lower():
            return response, gunzip(bytes(received), MOST_MEGABYTES, "packed")
        return response, bytes(received)

    def _reply(self, question: str) -> Any:
        try:
            response, body = awaited(self._exchange(question))
        except TimeoutError:
            late = f"no whole reply came within {self._service.timeout:g} s. Raise `timeout` to wait longer."
            raise CtxbenchError(late) from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise CtxbenchError(f"cannot connect ({error}). Check the address, and that it runs.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise CtxbenchError(f"the exchange broke off ({type(error).__name__}).") from None
        text = self._redacted(body.decode(response.encoding or "utf-8", "replace")).removeprefix("\ufeff")
        status = f"the server answered {response.status_code} {response.reason_phrase}".rstrip()
        excerpt = " ".join(text[:_EXCERPT].split())
        if response.has_redirect_location:
            onward = response.headers["location"].partition("?")[0]
            raise CtxbenchError(f"{status}, to {onward}. Redirects are not followed: give the final address.")
        if not response.is_success:
            raise CtxbenchError(f"{status}: {excerpt}" if excerpt else f"{status}.")
        try:
            return json.loads(text)
        except ValueError:
            raise CtxbenchError(f"the reply is not JSON: {excerpt or 'it is empty.'}") from None

    def _hits(self, reply: Any) -> Iterator[Hit]:
        texts, ids = self._service.texts, self._service.ids
        hits = list(map(_named_hit, _at(reply, _keys(texts))) if texts else hits_in(reply))
        if not ids:
            return iter(hits)
        if len(keys := list(_at(reply, _keys(ids)))) != len(hits):
            raise CtxbenchError(f"The reply has {len(hits):,} texts and {len(keys):,} IDs. Check `ids`.")
        return (Hit(hit.text, None if key is None else str(key)) for hit, key in zip(hits, keys, strict=True))

    def __call__(self, query: Query) -> Iterator[Hit]:
        try:
            return self._hits(self._reply(query.question))
        except RecursionError:
            raise CtxbenchError(f"{self._where}: the reply is nested too deeply.") from None
        except CtxbenchError as error:
            raise CtxbenchError(self._redacted(f"{self._where}: {error}")) from None
