"""A model as the study file gives it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, PositiveInt, ValidationInfo, field_validator, model_validator

from benchmark_tasks.data.settings import Settings, beside_study

DEFAULT_MODEL = "ibm-granite/granite-4.0-350m"
USUAL_OUTPUT = 256

_SWITCHES = dict.fromkeys(("true", "yes", "on"), "medium") | dict.fromkeys(("false", "no", "off"), "none")

# Each of these would send, hide or lengthen a call behind the ledger's back, or put a key in the study.
_NOT_IN_PARAMS = re.compile(
    r"n|best_of|max_\w*tokens|n_predict|num_(predict|ctx)|truncate|stream\w*|messages|models?|client|timeout"
    r"|response_format|\w*retr(y|ies)\w*|(?!allow_)\w*fallback\w*|mock_\w+|cach(e|ing)|api_base|base_url"
    r"|(\w+_)?(api_key|secret\w*|access_key\w*)|authorization|(x_)?api_key"
)

Usd = Annotated[Decimal, Field(ge=0, le=1_000_000)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]


class Price(Settings):
    """USD per million tokens."""

    input: Usd = Field(description="For prompt tokens that are not cached.")
    output: Usd = Field(description="For the reply's tokens.")
    cached_input: Usd | None = Field(
        default=None, description="For prompt tokens read from a cache. Else `input`."
    )
    cache_write: Usd | None = Field(
        default=None, description="For prompt tokens written to a cache. Else `input`."
    )
    reasoning: Usd | None = Field(default=None, description="For thinking. Else `output`.")


def _keys(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key
            yield from _keys(inner)


class Model(Settings):
    embedded: str | None = Field(
        default=None,
        description="A GGUF file, a folder of safetensors, or a Hugging Face repository of either.",
    )
    file: str | None = Field(
        default=None,
        description="A repository's GGUF file, by name or a part such as Q4_K_M. Else the only one, or Q8_0.",
    )
    litellm: str | None = Field(default=None, description="provider/model, as LiteLLM names it.")
    base_url: str | None = Field(default=None, description="The endpoint's address. Else the provider's.")
    api_key_env: str | None = Field(
        default=None,
        description="The variable that holds the key. Without `base_url`, else the provider's usual one.",
    )
    process: Annotated[str, Field(min_length=1, max_length=255)] | None = Field(
        default=None,
        description="The name or ID of the model's server on this machine, so that it is measured.",
    )
    price: Price | None = Field(
        default=None, description="USD per million tokens, or `free`. Else from LiteLLM's list."
    )
    context_window: PositiveInt | None = Field(
        default=None, description="Tokens for prompt and reply together."
    )
    max_output: Annotated[int, Field(gt=0, le=10_000_000)] = Field(
        default=USUAL_OUTPUT,
        description="Tokens for a reply. Thinking gets room on top of the default, and within any other.",
    )
    temperature: Annotated[float, Field(ge=0, le=2)] | None = Field(
        default=0,
        description="`default` sends none. A model that refuses 0 is asked at its own, and the run says so.",
    )
    thinking: Literal["none", "minimal", "low", "medium", "high"] | None = Field(
        default=None, description="`on` is `medium`, and `off` is `none`. Else the model's own."
    )
    structured: bool = Field(
        default=True,
        description="Holds the reply to a JSON schema. An endpoint that refuses one is asked without.",
    )
    stream: bool = Field(
        default=False,
        description="For endpoints that drop a silent connection, and to time a hosted model's first token.",
    )
    timeout: Seconds = Field(default=300, description="Seconds for a reply. Connecting may take 10.")
    concurrency: Annotated[int, Field(gt=0, le=64)] = Field(
        default=1, description="Attempts at once, up to 64. Not for `embedded`."
    )
    params: dict[str, JsonValue] = Field(
        default_factory=dict,
        description="More arguments for LiteLLM, such as {top_p: 0.9}. Keys, retries, other models and "
        "reply limits are refused.",
    )

    @field_validator("embedded")
    @classmethod
    def _file_or_repository(cls, given: str | None, info: ValidationInfo) -> str | None:
        if given is None:
            return None
        path = beside_study(Path(given), info)
        is_repository = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(?<!\.gguf)", given) and not path.exists()
        return given if is_repository else str(path)

    @field_validator("price", mode="before")
    @classmethod
    def _free(cls, given: Any) -> Any:
        if isinstance(given, str) and given.casefold() != "free":
            raise ValueError("write `free`, or USD per million tokens, such as {input: 0.30, output: 1.20}")
        return {"input": 0, "output": 0} if isinstance(given, str) else given

    @field_validator("temperature", mode="before")
    @classmethod
    def _providers_own(cls, given: Any) -> Any:
        return None if given == "default" else given

    @field_validator("thinking", mode="before")
    @classmethod
    def _on_or_off(cls, given: Any) -> Any:
        effort = str(given).casefold()
        return _SWITCHES.get(effort, effort) if isinstance(given, str | bool) else given

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, given: str | None) -> str | None:
        if given is None:
            return None
        url = urlsplit(given)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("give a whole address, such as http://127.0.0.1:8080/v1")
        if url.username or url.password or url.query:
            raise ValueError("an address holds no login or query. Name the key's variable in `api_key_env`")
        return given.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _a_name(cls, given: str | None) -> str | None:
        if given is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]{1,30}", given):
            raise ValueError("give the name of a variable, such as MY_KEY, and put the key itself in .env")
        return given

    @field_validator("params")
    @classmethod
    def _metered(cls, given: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for key in _keys(given):
            if key in cls.model_fields:
                raise ValueError(f"`{key}` is a setting of the model. Move it out of `params`")
            if _NOT_IN_PARAMS.fullmatch(key.casefold().replace("-", "_")):
                raise ValueError(
                    f"ctxbench sets `{key}` itself. Remove it; see `max_output` and `api_key_env`"
                )
        return given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.embedded) == bool(self.litellm):
            raise ValueError("give either `embedded` or `litellm`")
        if self.embedded and (self.base_url or self.api_key_env or self.process or self.concurrency > 1):
            raise ValueError(
                "`base_url`, `api_key_env`, `process` and `concurrency` are for `litellm` models. Remove them"
            )
        if self.litellm and self.file:
            raise ValueError("`file` is for `embedded` models. Remove it")
        return self
