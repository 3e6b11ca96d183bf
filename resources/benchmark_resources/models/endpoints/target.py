"""Where a model's calls go, and with which key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from benchmark_partitions.models import Model

OLLAMA = "ollama_chat"


@dataclass(frozen=True)
class Target:
    """Where calls go. `name` is LiteLLM's provider/model. With no `key`, LiteLLM reads the provider's own."""

    name: str
    base_url: str | None
    key: str | None = field(repr=False)

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def is_openrouter(self) -> bool:
        return self.provider == "openrouter" or urlsplit(self.base_url or "").hostname == "openrouter.ai"

    @property
    def on_loopback(self) -> bool:
        """Whether the server is local. If so no proxy is used, as it could only fail, or see the prompts."""
        return urlsplit(self.base_url or "").hostname in ("127.0.0.1", "::1", "localhost")


def target_of(model: Model) -> Target:
    provider, _, rest = (name := model.litellm or "").partition("/")
    base_url = model.base_url
    if provider in ("ollama", OLLAMA):  # only Ollama's own chat route takes a window
        name, base_url = f"{OLLAMA}/{rest}", (base_url or "http://127.0.0.1:11434").removesuffix("/v1")
    if provider == "anthropic" and base_url:  # LiteLLM adds /v1/messages
        base_url = base_url.removesuffix("/v1")
    if model.api_key_env:
        return Target(name, base_url, os.environ.get(model.api_key_env, "").strip())
    # Without a placeholder, LiteLLM would send the provider's usual key to whatever `base_url` is.
    return Target(name, base_url, "none" if base_url else None)
