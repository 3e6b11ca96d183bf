"""What llama.cpp's server can say before a call: its window, and a prompt's size in the model's tokens."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx

from benchmark_resources.models.endpoints.http_client import certificates
from benchmark_resources.models.endpoints.target import Target
from benchmark_tasks.data.chat import Request

_NOT_LLAMA = (httpx.HTTPError, ValueError, LookupError, TypeError)


@dataclass(frozen=True)
class LlamaServer:
    client: httpx.Client
    window: int

    def _ask(self, path: str, **body: object) -> Any:
        return self.client.post(path, json=body, timeout=60).raise_for_status().json()

    def count(self, request: Request, switch: Mapping[str, Any]) -> int | None:
        try:
            tools = {"tools": request.functions()} if request.tools else {}
            body = {"messages": request.messages, "chat_template_kwargs": switch, **tools}
            prompt = self._ask("/apply-template", **body)["prompt"]
            return len(self._ask("/tokenize", content=prompt, add_special=True)["tokens"])
        except _NOT_LLAMA:
            return None


@contextmanager
def llama_server(target: Target) -> Iterator[LlamaServer | None]:
    """Connects to llama.cpp's server at the target. Yields None for any other server."""
    if target.provider not in ("openai", "llamafile") or not target.base_url:
        yield None
        return
    with httpx.Client(
        base_url=target.base_url.removesuffix("/v1"), trust_env=not target.on_loopback, verify=certificates()
    ) as client:
        window = 0
        with suppress(*_NOT_LLAMA):
            client.headers["Authorization"] = f"Bearer {target.key}"
            window = int(client.get("/props", timeout=5).json()["default_generation_settings"]["n_ctx"])
        yield LlamaServer(client, window) if window > 0 else None
