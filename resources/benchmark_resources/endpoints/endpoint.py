"""One model on one device: its window, its prices, and its server if ctxbench runs that."""

import json
import os
import secrets
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from benchmark_partitions.models import Model
from benchmark_resources.chat import Request
from benchmark_resources.child import Child
from benchmark_resources.embedded.weights import gguf_file
from benchmark_resources.endpoints.caller import Caller
from benchmark_resources.endpoints.library import listed
from benchmark_resources.endpoints.llama import LlamaServer, llama_server
from benchmark_resources.endpoints.prices import tariff_of
from benchmark_resources.endpoints.target import OLLAMA, Target, target_of
from benchmark_resources.secrets import Redactor
from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.tokens import count_tokens

# A local server sets memory aside for its whole window: 32k tokens double that of the default model.
LOCAL_WINDOW = 4096
TEMPLATE_TOKENS = 5


def estimated_tokens(request: Request) -> int:
    structures = (request.functions(), *(message.get("tool_calls") for message in request.messages))
    texts = (
        *(message["content"] for message in request.messages),
        *map(json.dumps, filter(None, structures)),
    )
    return TEMPLATE_TOKENS + sum(TEMPLATE_TOKENS + count_tokens(text) for text in texts)


def stated_window(model: Model, device_window: int | None) -> int | None:
    """The window that is known without asking a server."""
    limits = [limit for limit in (model.context_window, device_window) if limit]
    if not model.litellm or target_of(model).provider == OLLAMA:
        return min(limits, default=LOCAL_WINDOW)
    if (
        not model.context_window
        and not model.base_url
        and (most := listed(model.litellm).get("max_input_tokens"))
    ):
        limits.append(most)
    return min(limits, default=None)


class Endpoint:
    """Nothing is started or contacted until `connect`."""

    def __init__(self, name: str, model: Model, device_window: int | None, redact: Redactor) -> None:
        self.name, self.model = name, model
        self.tariff = tariff_of(name, model)
        self.window = stated_window(model, device_window)
        self.structured = model.structured
        self.server: Child | None = None
        self._redact = redact
        self._weights: Path | None = None
        self._llama: LlamaServer | None = None
        self._caller: Caller | None = None
        self._lock = threading.Lock()
        self._opened = ExitStack()
        self._closed = False

    def fetch(self, say: Callable[[str], None]) -> None:
        """Gets what the model needs, or raises `CtxbenchError`."""
        variable = self.model.api_key_env
        key = os.environ.get(variable or "", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CtxbenchError(
                f"{variable} holds characters that no key has. Copy the key again, on one line."
            )
        if variable and not key:
            raise CtxbenchError(
                f"{variable} is not set. Put the key in the environment, or in .env as {variable}=…"
            )
        if self.model.embedded:
            self._weights = gguf_file(self.model, say)

    def _serve(self) -> Target:
        name, key = Path(self.model.embedded or "").name, secrets.token_hex(16)
        settings = {"file": str(self._weights), "name": name, "window": self.window, "key": key}
        self.server = self._opened.enter_context(
            closing(Child("benchmark_resources.embedded.server", settings))
        )
        if not (address := self.server.announcement()):
            raise CtxbenchError(
                f"llama.cpp could not serve {self._weights} ({self.server.last_words()}). "
                "Check that the file is a whole GGUF model, and that `context_window` fits in memory."
            )
        return Target(f"openai/{name}", f"{address}/v1", key)

    def check_open(self) -> None:
        if self._closed:
            raise RuntimeError("The cell has ended.")

    def connect(self) -> Caller:
        """Also starts the embedded server again if it has died."""
        with self._lock:
            self.check_open()
            if self._caller is None or (self.server and not self.server.alive()):
                self._opened.close()
                self._caller = None
                target = self._serve() if self.model.embedded else target_of(self.model)
                self._llama = self._opened.enter_context(llama_server(target))
                if self._llama:
                    self.window = min(self._llama.window, self.window or self._llama.window)
                caller = Caller(self.model, target, self.window, self._redact)
                self._caller = self._opened.enter_context(closing(caller))
            return self._caller

    def cpu_seconds(self) -> float:
        """All that the embedded server has used. A model elsewhere uses none here."""
        with suppress(psutil.Error):
            return sum(psutil.Process(self.server.pid).cpu_times()[:2]) if self.server else 0.0
        return 0.0

    def own_count(self, request: Request) -> int | None:
        return self._llama.count(request) if self._llama else None

    def close(self) -> None:
        self._closed = True
        self._opened.close()
