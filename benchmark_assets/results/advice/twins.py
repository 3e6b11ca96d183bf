"""Cells that are one system on two devices, and so can differ in accuracy only by what does not fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from benchmark_assets.results.advice.choice import Choice
from benchmark_assets.results.views import Connection

_PAIRS = """
    with mine as (from stored.valid where suite = $1 and not resumable)
    select one.cell, other.cell, bool_or(other.status = 'does_not_fit')
    from mine one join mine other using (model, strategy, harness, task_id, scale, repeat)
    where one.device <> other.device
    group by all
    having not bool_or(one.status = 'does_not_fit')
        and bool_and(one.context_sha256 = other.context_sha256) is not false"""


@dataclass(frozen=True)
class Twins:
    """Pairs of cells that were given the same contexts, in which all of the first's attempts fitted.

    `pairs` says for each whether some of the second's did not.
    """

    pairs: dict[tuple[str, str], bool]

    @classmethod
    def read(cls, connection: Connection, suite: str) -> "Twins":
        return cls({(one, other): cut for one, other, cut in connection.execute(_PAIRS, [suite]).fetchall()})

    def cramped(self, able: Collection[str]) -> set[str]:
        """Those that look cheaper than an able twin only because their longest attempts did not fit."""
        return {other for (one, other), cut in self.pairs.items() if cut and one in able and other in able}

    def marked(self, choice: Choice) -> Choice:
        """The choice, with the rivals that are the pick's twins marked as such."""
        rivals = [replace(each, twin=(choice.pick, each.cell) in self.pairs) for each in choice.rivals]
        return replace(choice, rivals=rivals)
