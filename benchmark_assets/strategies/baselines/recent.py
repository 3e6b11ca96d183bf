from pathlib import Path

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.record import Store


class Recent(Strategy):
    """The latest whole turns that fit, as a chat window that scrolls keeps them."""

    def open(self, store: Store, folder: Path) -> None:
        self._turns = list(store.records())
        # A conversation that is taken up again keeps its place, so the last line need not be the latest.
        by_time = sorted(self._turns, key=lambda turn: (turn.updated, turn.fields.get("time", "")))
        self._latest_first = by_time[::-1]

    def select(self, query: Query) -> Context:
        kept = set(Context.of(self._latest_first, query.token_limit).record_ids)
        return Context.of((turn for turn in self._turns if turn.id in kept), examined=len(kept))
