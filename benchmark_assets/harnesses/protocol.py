"""What a harness is given, and what it gives back."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.chat import Reply, Request, ToolCall


@dataclass(frozen=True)
class HarnessConfig:
    """What a harness is told once, as it starts. `folder` is its own, and is removed when the cell ends.

    `prepared` holds the files that the strategy wrote for the store.
    """

    model: str
    max_output: int
    temperature: float | None
    folder: Path
    command: tuple[str, ...] = ()
    prepared: Path | None = None


@dataclass
class ReportedUsage:
    """What a harness with its own books says that it did. The audits set this against the gateway's."""

    model: str | None = None
    fallback: bool | None = None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    completion_tokens: int | None = None
    system_prompt_chars: int | None = None
    refused_calls: int = 0


@dataclass(frozen=True)
class Turn:
    """One task. `prompt` is the same in every harness, and `ask` is its only way to a model.

    `use` runs one of the context's tools. Turns with the same `history` are one conversation, and come in
    order, with no other between them on their thread; no other turn may see anything of them. `workspace`
    holds the task's files, and may not exist yet.
    """

    choose: Callable[[], Context]
    prompt: Callable[[Context], Request]
    ask: Callable[[Request], Reply]
    use: Callable[[ToolCall], str]
    history: str
    workspace: Path
    usage: ReportedUsage = field(default_factory=ReportedUsage)
    seconds: dict[str, float] = field(default_factory=dict)

    def run_tools(self, reply: Reply) -> Iterator[dict[str, Any]]:
        """Runs a reply's tool calls. Yields the next request's messages: the reply, then each result."""
        yield reply.message()
        for call in reply.tool_calls:
            yield {"role": "tool", "tool_call_id": call.id, "content": self.use(call)}

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[step] = self.seconds.get(step, 0.0) + time.perf_counter() - started


class Harness(ABC):
    """Runs a cell's turns, some at once. Child processes that it starts end with the cell's."""

    side_by_side: ClassVar[bool] = True
    starts_programs: ClassVar[bool] = False

    def __init__(self, config: HarnessConfig) -> None:
        self.config = config

    @classmethod  # noqa: B027
    def check(cls) -> None:
        """Raises `CtxbenchError`, before any work, if something that it needs is not installed."""

    def clocks(self) -> tuple[float, float]:
        """Seconds and CPU seconds. An attempt is charged with how far they move during its turn."""
        return time.perf_counter(), time.process_time()

    @abstractmethod
    def run(self, turn: Turn) -> Reply:
        """Runs a turn and returns its last reply, which is the one that is graded."""


class Playing(Strategy):
    """A strategy that plays a whole task itself, in the place of a harness."""

    @abstractmethod
    def play(self, query: Query, prompt: Prompt, ask: Callable[[Request], Reply]) -> tuple[Context, Reply]:
        """Returns the context to record, and the reply to grade."""
