"""An attempt's reply: the log of its steps, as a JSON array with one step a line."""

import json
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """`memory` has the numbers of the steps whose messages are held after this one.

    `invalid` is what was wrong with the policy's own action, even if a fallback then took its place.
    """

    step: int
    message: str
    operation: str
    remove_index: int | None
    invalid: str | None
    fallback: bool
    memory: list[int]
    reward: float | None


def written(steps: Iterable[Step]) -> str:
    return "[\n" + ",\n".join(json.dumps(vars(step), ensure_ascii=False) for step in steps) + "\n]"


def kept_in(log: str) -> list[int]:
    """The places of the messages in memory at the end."""
    return [number - 1 for number in json.loads(log)[-1]["memory"]]
