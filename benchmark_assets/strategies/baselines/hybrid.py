"""`hybrid`: word search and embeddings together."""

from collections import defaultdict
from pathlib import Path

from benchmark_assets.strategies.baselines.bm25 import Bm25, Ranked
from benchmark_assets.strategies.baselines.dense import Dense
from benchmark_assets.strategies.protocol import Count
from benchmark_tasks.data.record import Store

_DAMPING = 60  # the customary constant of reciprocal rank fusion
_LEAST_DEPTH = 100


class Hybrid(Ranked):
    """`bm25` and `dense`, merged by reciprocal rank fusion. A lower `rrf_k` favours the first ranks."""

    query_settings = ("top_k", "rrf_k")

    def __init__(self, top_k: Count | None = None, rrf_k: Count = _DAMPING) -> None:
        super().__init__(top_k)
        self._parts, self._damping = (Bm25(), Dense()), rrf_k

    def prepare(self, store: Store, folder: Path) -> None:
        for part in self._parts:
            part.prepare(store, folder)

    def load(self, folder: Path) -> None:
        for part in self._parts:
            part.load(folder)

    def rank(self, question: str, depth: int) -> list[int]:
        fused: dict[int, float] = defaultdict(float)
        for part in self._parts:
            for rank, place in enumerate(part.rank(question, max(depth, _LEAST_DEPTH)), start=1):
                fused[place] += 1 / (self._damping + rank)
        return sorted(fused, key=lambda place: -fused[place])[:depth]
