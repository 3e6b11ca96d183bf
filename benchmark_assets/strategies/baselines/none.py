from benchmark_assets.strategies.protocol import Context, Query, Strategy


class Nothing(Strategy):
    """The floor: what the model gets right with no data."""

    def select(self, query: Query) -> Context:
        return Context("", examined=0)
