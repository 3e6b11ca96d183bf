"""One model on one device: its window, its prices, and its server if ctxbench runs that."""

import json
import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmark_partitions.models import Model
from benchmark_resources.devices.cores import usual_threads
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.devices.named import named_server
from benchmark_resources.devices.processes import cpu_seconds, family
from benchmark_resources.models.embedded.engine import server_program
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_resources.models.endpoints.caller import Caller
from benchmark_resources.models.endpoints.cut_offs import CutOffs
from benchmark_resources.models.endpoints.library import listed
from benchmark_resources.models.endpoints.llama import LlamaServer, llama_server
from benchmark_resources.models.endpoints.prices import tariff_of
from benchmark_resources.models.endpoints.target import OLLAMA, Target, target_of
from benchmark_resources.models.endpoints.thinking import expected_to_think, template_switch
from benchmark_resources.sandbox.child import Child
from benchmark_resources.secrets import Redactor
from benchmark_tasks.data.chat import Request
from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.tokens import count_tokens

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
    as_listed = not (model.context_window or model.base_url)
    if as_listed and (most := listed(model.litellm).get("max_input_tokens")):
        limits.append(most)
    return min(limits, default=None)


class Endpoint:
    """A model's endpoint, idle until `connect`. An embedded server starts within the `limiter`, if any.

    `load_seconds` is what that took, with llama.cpp's warm-up. `structured`, `temperature` and `thinks` start
    from the study, and follow what the model's replies show.
    """

    def __init__(self, name: str, model: Model, device_window: int | None, redact: Redactor) -> None:
        self.name, self.model = name, model
        self.tariff = tariff_of(name, model)
        self.window = stated_window(model, device_window)
        self.structured, self.temperature = model.structured, model.temperature
        self.thinks = expected_to_think(model)
        self.cut_offs = CutOffs(model)
        self.server: Child | None = None
        self.limiter: Limiter | None = None
        self.load_seconds: float | None = None
        kinds = {"embedded": model.embedded, "named": model.process, "remote": model.litellm}
        self.kind = next((kind for kind, given in kinds.items() if given), None)  # a cell may have no model
        self._named: psutil.Process | None = None
        self._program: str | None = None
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
            self._program = server_program()
            self._weights = gguf_file(self.model, say)
        self._find_named()

    def _find_named(self) -> None:
        if self.model.process and not (self._named and self._named.is_running()):
            self._named = named_server(self.model.process, self.model.base_url)

    @property
    def named_pids(self) -> list[int]:
        return [self._named.pid] if self._named else []

    @property
    def weights_megabytes(self) -> float:
        return self._weights.stat().st_size / 2**20 if self._weights else 0

    @property
    def is_down(self) -> bool:
        """Whether an embedded server has yet to be started, or started again."""
        return self.kind == "embedded" and not (self.server and self.server.alive())

    def _serve(self) -> Target:
        name, key = Path(self.model.embedded or "").name, secrets.token_hex(16)
        limiter, started = self.limiter, time.perf_counter()
        settings = {
            "program": self._program,
            "file": str(self._weights),
            "name": name,
            "window": self.window,
            "key": key,
            "threads": limiter.threads if limiter else usual_threads(),
            # A GPU would escape the limits.
            "cpu_only": bool(limiter and (limiter.device.cores or limiter.device.ram)),
        }
        module = f"benchmark_resources.models.embedded.{'program' if self._program else 'server'}"
        child = limiter.start(module, settings) if limiter else Child(module, settings)
        self.server = self._opened.enter_context(closing(child))
        address = child.announcement()
        self.load_seconds = time.perf_counter() - started
        self.check_open()
        if not address:
            raise CtxbenchError(
                f"llama.cpp could not serve {self._weights} ({self.server.last_words()}). "
                "Check that the file is a whole GGUF model, and that `context_window` fits in memory."
            )
        return Target(f"openai/{name}", f"{address}/v1", key)

    def check_open(self) -> None:
        """Raises `Stopped` if the cell has gone over its memory, so that the call is not tried again."""
        if self._closed:
            raise RuntimeError("The cell has ended.")
        if self.limiter and (overrun := self.limiter.overrun()):
            raise overrun

    def connect(self) -> Caller:
        """The endpoint's caller. Starts the embedded server if it is not running."""
        with self._lock:
            self.check_open()
            self._find_named()
            if self._caller is None or self.is_down:
                self._opened.close()
                self._caller = None
                target = self._serve() if self.model.embedded else target_of(self.model)
                self._llama = self._opened.enter_context(llama_server(target))
                if self._llama:
                    self.window = min(self._llama.window, self.window or self._llama.window)
                caller = Caller(self.model, target, self.window, self._redact, is_llama=bool(self._llama))
                self._caller = self._opened.enter_context(closing(caller))
            return self._caller

    def cpu_seconds(self) -> float:
        """All that an embedded or named server has used. A model elsewhere uses none here."""
        return cpu_seconds(family([self.server.pid] if self.server else self.named_pids))

    def unload(self) -> None:
        if self.server and self.server.alive():
            self.server.end()

    def own_count(self, request: Request) -> int | None:
        return self._llama.count(request, template_switch(self.model)) if self._llama else None

    def close(self) -> None:
        self._closed = True
        self._opened.close()
