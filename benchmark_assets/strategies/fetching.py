"""Weights that are fetched and converted once for a machine, which is no part of what a device bears."""

import os
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path

from benchmark_assets.strategies.loading import StrategyCode
from benchmark_assets.strategies.protocol import Strategy
from benchmark_tasks.data.errors import CtxbenchError


def download(role: str, model: str, name: str) -> Path:
    """A file of a Hugging Face model, from the machine's cache if it is there. `role` is for the message."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(model, name))
    except Exception as error:  # the hub client lets its transport's own errors through
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise CtxbenchError(
            f"The {role} model {model} could not be downloaded ({cause}). Connect to huggingface.co once, "
            "or point HF_HOME at a cache that holds it, or use `bm25`, which needs no download."
        ) from None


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
