"""Weights that are fetched and converted once for a machine, which is no part of what a device bears."""

from abc import abstractmethod
from contextlib import suppress

from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.errors import CtxbenchError


class Fetching(Strategy):
    @staticmethod
    @abstractmethod
    def fetch() -> object:
        """Puts the weights in the machine's cache, unless they are there."""


def fetch_ahead(code: StrategyCode) -> None:
    """For the runner, before it starts a cell process. It loads no plug-in, which is the user's code."""
    if code.target.startswith(f"{__package__}.") and issubclass(kind := code.load(), Fetching):
        with suppress(CtxbenchError):  # opening the strategy meets the same error, and reports it
            kind.fetch()
