"""What a template draws its variants from, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from benchmark_tasks.suites.scenario import Ability, Wanted

_SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]


@dataclass(frozen=True)
class Turn:
    """The reply must give `answer` and none of its `rivals`. `needed` is what must reach the model.

    The fields from `wanted` to `requires` go by name into the task's `Part`.
    """

    say: str
    answer: str = ""
    rivals: Sequence[str] = ()
    wanted: Sequence[Wanted] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    served: Mapping[str, str] = field(default_factory=dict)
    tools: Sequence[str] = ()
    requires: Sequence[Ability] = ()
    needed: Sequence[str] = ()


class Draw:
    """Values are invented, so no model knows them, and none comes twice in a scenario."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed)
        self._numbers = self._random.sample(range(101, 1000), 40)
        self._syllables = self._random.sample(_SYLLABLES, 60)
        self._hours = self._random.sample(range(13, 24), 4)

    def number(self) -> str:
        return str(self._numbers.pop())

    def name(self) -> str:
        return "".join(self._syllables.pop() for _ in range(3)).title()

    def code(self) -> str:
        return "".join(self._random.sample("BCDFGHKMPRTVXZ", 2)) + self.number()

    def time(self) -> str:
        return f"{self._hours.pop()}:{self._random.randrange(5, 60, 5):02}"

    def one_of(self, *choices: str) -> str:
        return self._random.choice(choices)

    def shuffled(self, *lines: str) -> list[str]:
        return self._random.sample(lines, len(lines))
