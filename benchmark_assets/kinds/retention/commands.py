"""What this kind adds to `ctxbench serve`."""

import socket
from collections.abc import Callable

from benchmark_assets.kinds.retention.session import Session
from benchmark_assets.kinds.retention.suite import RetentionSuite
from benchmark_tasks.data.errors import CtxbenchError


def server(suite: RetentionSuite, seed: int) -> tuple[str, Callable[[socket.socket], None]]:
    """A line on what is served, and what serves it."""
    try:
        from benchmark_assets.kinds.retention.server import serve_on
    except ModuleNotFoundError as error:
        raise CtxbenchError(
            f"Serving needs {error.name}. Install the `openenv` extra: pip install -e '.[openenv]'"
        ) from None
    episodes = {each.episode.id: each for each in suite.labelled(seed)[: suite.limit]}
    mode = "with feedback" if suite.feedback else "blind"
    about = f"What to keep in {suite.capacity} slots: {len(episodes):,} episodes, played {mode}."
    return about, lambda listener: serve_on(listener, lambda: Session(suite, episodes), about)
