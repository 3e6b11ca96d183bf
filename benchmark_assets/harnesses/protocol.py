"""What a harness is given, and what it gives back."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from benchmark_assets.strategies.protocol import Context
from benchmark_resources.chat import Reply, Request


@dataclass(frozen=True)
class Turn:
    """One task. `prompt` is the same in every harness, and `ask` is its only way to a model."""

    choose: Callable[[], Context]
    prompt: Callable[[Context], Request]
    ask: Callable[[Request], Reply]
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[step] = self.seconds.get(step, 0.0) + time.perf_counter() - started


class Harness(Protocol):
    """One instance runs many turns, some at once, and keeps nothing from one to the next."""

    def run(self, turn: Turn) -> Reply: ...
