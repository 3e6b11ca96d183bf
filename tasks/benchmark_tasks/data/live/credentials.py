"""A source's key and login, which go to its own server and to no other."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from benchmark_tasks.data.errors import CtxbenchError

# A shorter value is a placeholder, and hiding it would garble the data.
SHORTEST_KEY = 8

_PORTS = {"http": 80, "https": 443}
_SECRET_NAME = re.compile(r"(key|token|secret|password|auth|appid)$", re.I)


def parameters(url: str) -> list[tuple[str, str]]:
    pairs = (each.partition("=") for each in urlsplit(url).query.split("&") if each)
    return [(unquote_plus(name), unquote_plus(value)) for name, _, value in pairs]


def _without(url: str, unwanted: Callable[[str, str], bool]) -> str:
    """The other parameters keep their spelling, which a cursor or a signature may rest on."""
    parts = urlsplit(url)
    spelt = filter(None, parts.query.split("&"))
    kept = [each for each, pair in zip(spelt, parameters(url), strict=True) if not unwanted(*pair)]
    return parts._replace(query="&".join(kept)).geturl()


def with_parameter(url: str, name: str, value: object) -> str:
    parts = urlsplit(_without(url, lambda other, _: other == name))
    added = f"{quote_plus(name, safe='$')}={quote_plus(str(value))}"
    return parts._replace(query="&".join(filter(None, [parts.query, added]))).geturl()


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)


@dataclass(frozen=True, repr=False)
class Credentials:
    """`url` is the source's address, with any login or token. `key` goes in `headers` or `param`."""

    url: str
    key: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    param: str | None = None

    def are_for(self, url: str) -> bool:
        """Whether an address has the source's scheme, host and port, or is the same site over HTTPS."""
        own, other = _origin(self.url), _origin(url)
        return own == other or (own, other) == (("http", own[1], 80), ("https", own[1], 443))

    def secrets(self) -> list[str]:
        named = (value for name, value in parameters(self.url) if _SECRET_NAME.search(name))
        return list(filter(None, [self.key, unquote(urlsplit(self.url).password or ""), *named]))

    def added_to(self, url: str) -> str:
        """An address to ask for. One on the source's server gets back what a link to it may have left out."""
        own = urlsplit(self.url)
        # Behind a proxy, a server often does not know that it is reached over HTTPS.
        if (_origin(self.url), _origin(url)) == (("https", own.hostname, 443), ("http", own.hostname, 80)):
            url = urlsplit(url)._replace(scheme="https", netloc=own.netloc).geturl()
        if _origin(url) == _origin(self.url):
            url = urlsplit(url)._replace(netloc=own.netloc).geturl()
        if not self.are_for(url):
            return url
        given = dict(parameters(url))
        for name, value in parameters(self.url):
            if _SECRET_NAME.search(name) and name not in given and not re.search("page|next", name, re.I):
                url = with_parameter(url, name, value)
        return with_parameter(url, self.param, self.key) if self.param else url

    def kept_from(self, url: str, where: str) -> str:
        """An address on another server, without the secrets that a link or a redirect repeats."""
        secrets = self.secrets()
        if any(value in secrets for _, value in parameters(url)):
            url = _without(url, lambda _, value: value in secrets)
        if len(self.key) >= SHORTEST_KEY and self.key in unquote(unquote(url)):
            raise CtxbenchError(f"{where}: the server would send the key to another server. Check `url`.")
        return url

    def blanked(self, body: bytes) -> bytes:
        """A reply without the key. Some services repeat it in links to their own pages."""
        if len(key := self.key) >= SHORTEST_KEY:
            for form in (key, quote(key, safe=""), key.replace("/", r"\/")):
                body = body.replace(form.encode(), b"[key]")
        return body

    def quoted(self, text: str) -> str:
        """A server's own words, short and safe to show."""
        for secret in self.secrets():
            for form in (secret, quote(secret, safe="")):
                text = re.sub(rf"(?<![^\W_]){re.escape(form)}(?![^\W_])", "[key]", text)
        return repr(text[:200])
