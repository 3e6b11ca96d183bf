"""What a language's own parser says of a file."""

from dataclasses import dataclass
from typing import NamedTuple


class Symbol(NamedTuple):
    """`owner` is empty at the top level, the class for a method, and None for any other place."""

    name: str
    kind: str
    line: int
    owner: str | None


@dataclass(frozen=True)
class Parsed:
    """`bound` has the names that are given a value in another way, as a variable's is.

    `outline` or `imports` is None where careful readers could disagree about it.
    """

    symbols: tuple[Symbol, ...]
    bound: frozenset[str]
    outline: tuple[str, ...] | None
    imports: tuple[str, ...] | None
