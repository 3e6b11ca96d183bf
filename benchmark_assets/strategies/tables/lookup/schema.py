"""The kinds of record in a store and how they are linked, as learnt from the data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from benchmark_assets.strategies.tables.lookup.english import MINOR
from benchmark_assets.strategies.tables.lookup.text import singular, words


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
    found = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading))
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
