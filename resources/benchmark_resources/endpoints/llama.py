"""What llama.cpp's server can say before a call: its window, and a prompt's size in the model's own tokens."""

from dataclasses import dataclass
from typing import Any

import requests

from benchmark_resources.chat import Request
from benchmark_resources.endpoints.caller import Target

_NOT_LLAMA = (requests.RequestException, ValueError, LookupError, TypeError)


def _ask(target: Target, path: str, body: object = None) -> Any:
    response = requests.request(
        "GET" if body is None else "POST",
        (target.base_url or "").removesuffix("/v1") + path,
        json=body,
        headers={"Authorization": f"Bearer {target.key}"},
        timeout=5 if body is None else 60,
        allow_redirects=False,
    )
    response.raise_for_status()
    return response.json()


@dataclass(frozen=True)
class LlamaServer:
    target: Target
    window: int

    def count(self, request: Request) -> int | None:
        try:
            prompt = _ask(self.target, "/apply-template", {"messages": request.messages})["prompt"]
            return len(_ask(self.target, "/tokenize", {"content": prompt, "add_special": True})["tokens"])
        except _NOT_LLAMA:
            return None


def llama_server(target: Target) -> LlamaServer | None:
    if target.provider not in ("openai", "llamafile") or not target.base_url:
        return None
    try:
        window = int(_ask(target, "/props")["default_generation_settings"]["n_ctx"])
    except _NOT_LLAMA:
        return None
    return LlamaServer(target, window) if window > 0 else None
