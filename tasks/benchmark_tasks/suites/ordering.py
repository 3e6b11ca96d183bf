"""Orders of which any start is a fair sample."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


def in_turns(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for row in zip_longest(*groups) for item in row if item is not None)


def alternating(sources: Iterable[Iterator[Item]]) -> Iterator[Item]:
    """As `in_turns`, but draws no item before it is asked for."""
    waiting = deque(sources)
    while waiting:
        if (found := next(source := waiting.popleft(), None)) is not None:
            waiting.append(source)
            yield found


def shuffled(names: Iterable[str], seed: int) -> list[str]:
    """Shuffles names by a seed. A name's place does not depend on the others."""
    return sorted(names, key=lambda name: Random(f"{seed}:{name}").random())
