"""Orders of which any start is a fair sample."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


def in_turns(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    return (item for row in zip_longest(*groups) for item in row if item is not None)


def shuffled(names: Iterable[str], seed: int) -> list[str]:
    """Shuffles names by a seed. A name's place does not depend on the others."""
    return sorted(names, key=lambda name: Random(f"{seed}:{name}").random())
