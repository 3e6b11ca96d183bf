"""One model on one device: its window, its prices, and its server if ctxbench runs that."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmark_partitions.models import Model
from benchmark_resources.devices.limiter import Limiter
from benchmark_resources.devices.named import named_server
from benchmark_resources.devices.processes import cpu_seconds, family
from benchmark_resources.models.embedded.engine import server_program
from benchmark_resources.models.embedded.running import RunningServer, Served
from benchmark_resources.models.embedded.standby import Standby
from benchmark_resources.models.embedded.weights import gguf_file
from benchmark_resources.models.endpoints.caller import Caller
from benchmark_resources.models.endpoints.cut_offs import CutOffs
from benchmark_resources.models.endpoints.library import listed
from benchmark_resources.models.endpoints.llama import LlamaServer, llama_server
from benchmark_resources.models.endpoints.prices import tariff_of
from benchmark_resources.models.endpoints.target import OLLAMA, Target, target_of
from benchmark_resources.models.endpoints.thinking import expected_to_think, template_switch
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

    `structured`, `temperature` and `thinks` start from the study, and follow what the model's replies show.
    `cell` names the cell that it answers for, whose server may come from the `standby` and go back there.
    """

    def __init__(
        self, name: str, model: Model, device_window: int | None, redact: Redactor, standby: Standby
    ) -> None:
        self.name, self.model, self._standby = name, model, standby
        self.tariff = tariff_of(name, model)
        self.window = stated_window(model, device_window)
        self.structured, self.temperature = model.structured, model.temperature
        self.thinks = expected_to_think(model)
        self.cut_offs = CutOffs(model)
        self.server: RunningServer | None = None
        self.limiter: Limiter | None = None
        self.cell: str | None = None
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
    def load_seconds(self) -> float | None:
        return self.server.load_seconds if self.server else None

    @property
    def is_down(self) -> bool:
        """Whether an embedded server has yet to be connected to, or started again."""
        return self.kind == "embedded" and not (self._caller and self.server and self.server.child.alive())

    @property
    def served(self) -> Served | None:
        name = Path(self.model.embedded or "").name
        return Served(self._program, str(self._weights), name, self.window) if self._weights else None

    def _start(self) -> RunningServer:
        if self.server:
            self.server.child.close()
        self._standby.end_server()  # the machine may have no room for both
        assert self.served
        self.server = server = RunningServer(
            self.served, self.limiter, self._standby.caches if self.cell else None
        )
        if self._closed:  # by another thread, meanwhile
            self.close()
        self.check_open()
        if not server.address:
            raise CtxbenchError(
                f"llama.cpp could not serve {self._weights} ({server.child.last_words()}). "
                "Check that the file is a whole GGUF model, and that `context_window` fits in memory."
            )
        return server

    def _serve(self) -> Target:
        server = self.server if self.server and self.server.child.alive() else self._start()
        if self.cell:
            self._standby.restore(self.cell, server)
        return Target(f"openai/{server.served.name}", f"{server.address}/v1", server.key)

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
        return cpu_seconds(family([self.server.child.pid] if self.server else self.named_pids))

    def unload(self) -> None:
        if self.server and self.server.child.alive():
            self.server.child.end()

    def own_count(self, request: Request) -> int | None:
        return self._llama.count(request, template_switch(self.model)) if self._llama else None

    def give_up_server(self) -> RunningServer | None:
        """Closes the endpoint, but leaves its embedded server for the caller to end."""
        self._closed = True
        self._opened.close()
        server, self.server = self.server, None
        return server

    def close(self) -> None:
        if server := self.give_up_server():
            server.child.close()
