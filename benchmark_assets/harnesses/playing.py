"""A strategy that plays a whole task itself, in the place of a harness."""

from abc import abstractmethod
from collections.abc import Callable

from benchmark_assets.harnesses.prompt import Prompt
from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.chat import Reply, Request


class Playing(Strategy):
    @abstractmethod
    def play(self, query: Query, prompt: Prompt, ask: Callable[[Request], Reply]) -> tuple[Context, Reply]:
        """Returns the context to record, and the reply to grade."""
