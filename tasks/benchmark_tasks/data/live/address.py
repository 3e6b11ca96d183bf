"""Addresses, which may hold a secret, and the sources that are nothing but one."""

import os
import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.live.credentials import Credentials
from benchmark_tasks.data.live.web import Reply, Web
from benchmark_tasks.data.origin import Live, Seconds

_TOKEN = re.compile(r"(?=[\w%=+:-]*[\dA-Z])[\w%=+:-]{20,}")


def _web_address(text: str) -> str:
    try:
        parts = urlsplit(text := text.strip())
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole or not text.isprintable():
        raise ValueError("give a whole address that starts with https:// or http://, in quotes")
    return text


def _like(pattern: str, problem: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.A):
            raise ValueError(problem)
        return text

    return AfterValidator(check)


Url = Annotated[str, AfterValidator(_web_address)]
Variable = Annotated[
    str, _like(r"[A-Z_][A-Z\d_]*", "give the name of a variable, such as MY_KEY, not the key")
]
Name = Annotated[str, _like(r"[\w.$-]+", "give only the name, such as X-Api-Key or apikey")]


def public(url: str) -> str:
    """An address that is safe to show.

    Without its login, its query or a token in its path. A short hash tells such addresses apart.
    """
    parts = urlsplit(url)
    path = _TOKEN.sub("…", parts.path.partition(";")[0])
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    if path == parts.path and not parts.query and not parts.username:
        return shown
    return f"{shown} [{digest([parts.username, parts.path, parts.query])[:8]}]"


class AtUrl(Live):
    url: Url = Field(description="The address to fetch. The home keeps it as written.")
    api_key_env: Variable | None = Field(
        default=None, description="The variable that holds a key, by default sent as a bearer token."
    )
    api_key_header: Name | None = Field(default=None, description="The header that takes the key instead.")
    api_key_param: Name | None = Field(
        default=None, description="The query parameter that takes the key instead."
    )
    timeout: Seconds = Field(default=120, description="Seconds for all of a refresh's requests and retries.")

    @model_validator(mode="after")
    def _one_place_for_the_key(self) -> Self:
        if self.api_key_header and self.api_key_param:
            raise ValueError("the key goes in one place. Remove `api_key_header` or `api_key_param`")
        if (self.api_key_header or self.api_key_param) and not self.api_key_env:
            raise ValueError("add `api_key_env`, the name of the variable that holds the key")
        return self

    def __str__(self) -> str:
        return f"{self.source} at {public(self.url)}"

    def _key(self) -> str:
        key = os.environ.get(self.api_key_env, "").strip() if self.api_key_env else ""
        if self.api_key_env and not (key and key.isascii() and key.isprintable()):
            raise CtxbenchError(
                f"{self}: the variable that `api_key_env` names holds no key. "
                "Set it in the environment, or in .env beside the study."
            )
        return key

    def credentials(self) -> Credentials:
        if not (key := self._key()) or self.api_key_param:
            return Credentials(self.url, key, param=self.api_key_param)
        headers = {self.api_key_header: key} if self.api_key_header else {"Authorization": f"Bearer {key}"}
        return Credentials(self.url, key, headers)

    def download(self, megabytes: int) -> Reply:
        return Web(self.timeout, megabytes, self.credentials()).request(self.url, str(self))
