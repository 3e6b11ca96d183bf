"""The things in a store, their names as words, their kinds and the links between kinds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchmark_assets.strategies.text.english import MINOR
from benchmark_assets.strategies.text.words import singular, split_camel_case, words

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


class Thing(NamedTuple):
    """All the versions of one kind and name. `aside` holds the words that the name puts in brackets."""

    number: int
    kind: str
    name: str
    words: Sequence[str]
    aside: Sequence[str]


def name_words(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(words(name)), tuple(word for part in _BRACKETED.findall(name) for word in words(part))


def weight(word: str, aside: Sequence[str]) -> float:
    return 0.05 if word in MINOR else 0.3 if word in aside else 1.0


def bulk(said: Sequence[str], aside: Sequence[str]) -> float:
    return round(sum([weight(word, aside) for word in said]), 2)


def acronym(said: Sequence[str], aside: Sequence[str]) -> str:
    letters = "".join([word[0] for word in said if word not in MINOR and word not in aside])
    return letters if 3 <= len(letters) <= 6 and letters.isalpha() else ""


@dataclass(frozen=True)
class Kind:
    fields: list[str]
    links: dict[str, list[str]]  # a reference label, and the kinds that it leads to

    def leads_to(self, other: str) -> bool:
        return any(other in targets for targets in self.links.values())

    def lists(self, other: str) -> bool:
        """Whether its records give all their links to that kind, as `members` does and `manager` does not."""
        called = [singular(word) for word in heading_words(other)[-1:]]
        return any(
            word != singular(word) or word in called
            for label, targets in self.links.items()
            if other in targets
            for word in heading_words(label)[-1:]
        )


def heading_words(heading: str) -> list[str]:
    """The words by which a question would name a kind, label or field such as `supplierId`."""
    found = words(split_camel_case(heading))
    return [word for word in found if word not in MINOR and singular(word) != "id"]


class Schema:
    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds
        self.headings = {
            heading: heading_words(heading)
            for name, kind in kinds.items()
            for heading in (name, "name", *kind.fields, *kind.links)
        }
        self.stems = {singular(word) for found in self.headings.values() for word in found}
        self.kind_called = {singular(found[-1]): name for name in kinds if (found := self.headings[name])}
        self.owners: dict[str, set[str]] = {}
        for name, kind in kinds.items():
            for heading in (*kind.fields, *kind.links):
                for word in self.headings[heading]:
                    self.owners.setdefault(word, set()).add(name)
