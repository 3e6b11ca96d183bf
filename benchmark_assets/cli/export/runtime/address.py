"""Asks a model at an OpenAI-style address, with the standard library alone."""

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from benchmark_assets.strategies.library import Ask, CutOff
from benchmark_tasks.data.errors import CtxbenchError

_ENDPOINT = "/chat/completions"
_MOST_BYTES = 2**24


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the key to another host."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def _text_of(body: bytes, host: str) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        content = choice["message"]["content"] or ""
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        return CutOff(text) if choice.get("finish_reason") == "length" else text
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CtxbenchError(
            f"{host} sent no chat completion. Check `base_url`, which usually ends in /v1."
        ) from None


def ask_at(base_url: str, model: str | None, api_key: str | None, timeout: float) -> Ask:
    try:
        parts = urlsplit(base_url.strip())
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise CtxbenchError(
            "`base_url` must be an address such as http://127.0.0.1:8080/v1, with any key in `api_key`."
        )
    url = parts._replace(path=parts.path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT).geturl()
    # A proxy could not reach a local server, and would see the data and the key.
    proxies = ProxyHandler({} if parts.hostname in ("127.0.0.1", "::1", "localhost") else None)
    key, host, opener = (api_key or "").strip(), parts.netloc, build_opener(_NoRedirects, proxies)
    if not (key.isascii() and key.isprintable()):
        raise CtxbenchError("`api_key` holds a character that no key has. Copy it again.")
    headers = {"Content-Type": "application/json", "User-Agent": "ctxbench"}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}

    def ask(request: dict[str, Any]) -> str:
        body = json.dumps(request | ({"model": model} if model else {})).encode()
        try:
            with opener.open(Request(url, body, headers), timeout=timeout) as reply:
                return _text_of(reply.read(_MOST_BYTES), host)
        except HTTPError as error:
            with error:
                said = error.read(_MOST_BYTES).decode(errors="replace")
            said = " ".join((said.replace(key, "[key]") if key else said).split())[:300]
            raise CtxbenchError(f"{host} answered with status {error.code}: {said}") from None
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise CtxbenchError(f"{host} did not answer ({cause}). Check that its server runs.") from None

    return ask
