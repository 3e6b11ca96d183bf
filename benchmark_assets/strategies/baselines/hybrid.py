"""`hybrid`: word search and embeddings together."""

from collections import defaultdict
from pathlib import Path

from benchmark_assets.strategies.baselines.bm25 import Bm25, Ranked
from benchmark_assets.strategies.baselines.dense import Dense
from benchmark_tasks.data.record import Store

_DAMPING = 60  # the customary constant of reciprocal rank fusion
_LEAST_DEPTH = 100


class Hybrid(Ranked):
    """`bm25` and `dense`, merged by reciprocal rank fusion."""

    def __init__(self) -> None:
        self._parts = (Bm25(), Dense())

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
                fused[place] += 1 / (_DAMPING + rank)
        return sorted(fused, key=lambda place: -fused[place])[:depth]
