"""The strategy that asks a user's retriever, and holds its texts to the budget."""

from benchmark_assets.strategies.protocol import Context, Query, Strategy
from benchmark_tasks.data.errors import CtxbenchError


def as_strategy(found: object, target: str) -> type[Strategy]:
    """The class for what a plug-in names: a strategy as it is, else one that asks it as a retriever."""
    if isinstance(found, type) and issubclass(found, Strategy):
        return found
    if isinstance(found, type) or not callable(found):
        where, _, name = target.rpartition(":")
        raise CtxbenchError(f"{where} has no class {name} that extends benchmark_assets.api.Strategy.")

    class Retriever(Strategy):
        def select(self, query: Query) -> Context:
            texts = tuple(found(query.question))
            return Context("\n\n".join(texts), retrieved=texts)

    return Retriever
