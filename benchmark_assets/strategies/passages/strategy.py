from benchmark_assets.strategies.bm25 import Bm25


class PassageLookup(Bm25):
    """The two passages that match best."""

    def rank(self, question: str, depth: int) -> list[int]:
        return super().rank(question, min(depth, 2))
