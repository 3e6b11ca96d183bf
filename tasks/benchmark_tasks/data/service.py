"""The settings of a search service that is asked over HTTP."""

import json
import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, JsonValue, ValidationError, field_validator

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.settings import Settings

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)", re.ASCII)

_CREDENTIAL = re.compile(r"authorization|cookie|key$|token$|secret|password", re.I)
_KEY_IN_A_QUERY = re.compile(r"(^|&)(key|[\w-]*(api[_-]?key|token|secret|password))=", re.I)

Place = Annotated[str, Field(min_length=1)]


def is_address(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


class Service(Settings):
    """`field`, `texts` and `ids` are places in JSON, with a dot between keys."""

    url: str = Field(description="The address. A password or key in it is refused.")
    method: Annotated[Literal["POST", "GET"], BeforeValidator(lambda given: str(given).upper())] = Field(
        default="POST", description="With GET, the fields go in the query string."
    )
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], str] = Field(
        default_factory=dict,
        description="$NAME or ${NAME} is read from the environment, as a credential must be.",
    )
    field: Place = Field(default="query", description="Where the question goes in the request.")
    body: dict[str, JsonValue] = Field(
        default_factory=dict,
        description="The request's other fields. A strategy's setting adds or replaces one. 10 and true are"
        " sent as JSON, unless they are in double quotes inside single ones.",
    )
    texts: Place | None = Field(
        default=None,
        description="Where the texts are in the reply. A row with no text is handed over as JSON.",
    )
    ids: Place | None = Field(default=None, description="Where the IDs are in the reply.")
    timeout: Annotated[float, Field(gt=0, le=86_400)] = Field(
        default=60, description="Seconds for the whole reply."
    )

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if not (is_address(url) and parts.hostname) or parts.port == 0 or "#" in url:
            raise ValueError("write an address such as http://127.0.0.1:8000/search")
        if "@" in parts.netloc or _KEY_IN_A_QUERY.search(parts.query):
            raise ValueError("a password or key in the address would be stored. Send it in `headers`")
        return url

    @field_validator("headers")
    @classmethod
    def _no_keys(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if _CREDENTIAL.search(name) and not VARIABLE.search(value):
                raise ValueError(f"`{name}` would be stored. Name an environment variable, as in $SEARCH_KEY")
        return headers

    @property
    def target(self) -> str:
        """All of it as one string: the address, then `#` and the other settings as JSON."""
        others = self.model_dump(exclude={"url"}, exclude_defaults=True)
        return f"{self.url}#{json.dumps(others, sort_keys=True)}" if others else self.url

    @classmethod
    def at(cls, target: str) -> "Service":
        """Reads what `target` wrote."""
        url, brace, others = target.partition("#{")
        return cls.model_validate({**(json.loads("{" + others) if brace else {}), "url": url})


def service_at(target: str) -> Service:
    """For an address that no study has checked."""
    try:
        return Service.at(target)
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
    except ValueError:
        problem = "what follows `#` is not JSON"
    raise CtxbenchError(f"The retriever's address or settings: {problem}.")
