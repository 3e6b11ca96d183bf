"""A gateway, its ledger and a scripted server, wired together."""

import itertools
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest

from benchmark_partitions.models import Model
from benchmark_resources.ledger import Ledger
from benchmark_resources.models.gateway import Gateway, Meter, Owner
from benchmark_tasks.data.chat import Reply, Request, Stopped
from scripted import Json, Say, ScriptedServer

PRICE = {"input": 1, "cached_input": "0.1", "cache_write": "1.25", "output": 2}
SCHEMA = {"type": "object", "properties": {"answer": {"type": "boolean"}}, "required": ["answer"]}
PATHS = {"openai": "/v1", "anthropic": "", "openrouter": "/api/v1", "ollama": ""}

every_provider = pytest.mark.parametrize("provider", PATHS)
whole_and_streamed = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def question(text: str = "Is it raining?", schema: Json | None = None) -> Request:
    return Request(({"role": "user", "content": text},), schema)


def in_turn(*says: Say | str) -> Callable[[Json], Say | str]:
    """The last is repeated."""
    turns = itertools.chain(says, itertools.repeat(says[-1]))
    return lambda body: next(turns)


@contextmanager
def dead_address() -> Iterator[str]:
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


class Rig:
    """Waits are noted in `slept`, not waited."""

    def __init__(self, folder: Path, server: ScriptedServer, stack: ExitStack) -> None:
        self.folder, self.server, self._stack = folder, server, stack
        self.said: list[str] = []
        self.slept: list[float] = []
        self._owners = (f"attempt-{number}" for number in itertools.count())

    def open(self, *says: Say | str, provider: str = "openai", cap: str = "1", **settings: Any) -> None:
        """Opening again is a new run in the same home."""
        self.server.script = in_turn(*says or ["ok"])
        usual = {"litellm": f"{provider}/m", "base_url": self.server.url + PATHS.get(provider, "/v1")}
        model = Model.model_validate(
            settings if "embedded" in settings else {**usual, "price": PRICE, **settings}
        )
        self.ledger = self._stack.enter_context(closing(Ledger(self.folder / "ledger", Decimal(cap))))
        self.gateway = Gateway(self.ledger, {"m": model}, self.said.append, self.slept.append)
        self.endpoint = self._stack.enter_context(closing(self.gateway.endpoint("m", None)))

    def meter(self, owner: Owner | None = None, **more: Any) -> Meter:
        return Meter(self.gateway, self.endpoint, owner or Owner(next(self._owners)), **more)

    def ask(self, request: Request | None = None, **more: Any) -> Reply:
        return self.meter(**more).call("answer", request or question())

    def refusal(self, request: Request | None = None, **more: Any) -> Stopped:
        with pytest.raises(Stopped) as raised:
            self.ask(request, **more)
        return raised.value

    @property
    def calls(self) -> list[Any]:
        return list(self.ledger.calls.ended(None, None))

    @property
    def spent(self) -> Decimal:
        """Without what the cap withholds."""
        return Decimal(self.ledger.calls.spent() - sum(call["withheld"] or 0 for call in self.calls)) / 10**9
