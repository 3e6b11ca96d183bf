"""What a question costs in each cell, and the limits that a user sets on that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import inf

from benchmark_assets.results.views import Connection, rows

QUESTIONS = 1000

# A question is asked of one store, so preparing is a mean over the stores.
_COSTS = """
    with mine as (from stored.valid where suite = $1 and not resumable),
    paid as (select owner as preparation_id, sum(usd) as usd from calls where stage = 'prepare' group by all),
    stores as (
        select cell, preparation_id, max(prepare_seconds) as seconds from mine where reply is not null
        group by all
    ), prepared as (
        select cell, avg(coalesce(usd, 0)) as usd, coalesce(avg(seconds), 0) as seconds
        from stores left join paid using (preparation_id) group by cell
    )
    select cell, avg(mine.usd) + any_value(prepared.usd) / $2 as usd,
        avg(mine.seconds) + any_value(prepared.seconds) / $2 as seconds, median(mine.seconds) as latency,
        greatest(max(peak_rss_mb), max(prepare_peak_rss_mb)) as ram
    from mine join prepared using (cell) where reply is not null group by cell"""


@dataclass(frozen=True)
class Cost:
    """`usd` and `seconds` are a question's, with its share of preparing. `ram` is the peak, in MB."""

    usd: float
    seconds: float | None
    latency: float | None
    ram: float | None

    @property
    def rank(self) -> tuple[float, float]:
        """Money, then time. Sums that differ only by rounding are the same money."""
        return round(self.usd, 12), inf if self.seconds is None else self.seconds

    def clearly_below(self, other: "Cost") -> bool:
        """By more than noise: a tenth of the money, or a fifth of the time and 0.1 s."""
        (usd, seconds), (their_usd, their_seconds) = self.rank, other.rank
        if min(usd, their_usd) < 0.9 * max(usd, their_usd):
            return usd < their_usd
        return seconds < min(0.8 * their_seconds, their_seconds - 0.1)


def costs_of(connection: Connection, suite: str, questions: int = QUESTIONS) -> dict[str, Cost]:
    """Over the attempts that got a reply. A cell with none has no cost."""
    return {row.pop("cell"): Cost(**row) for row in rows(connection, _COSTS, suite, questions)}


@dataclass(frozen=True)
class Limits:
    ram: float | None = None
    latency: float | None = None
    usd: float | None = None

    def missed_by(self, cost: Cost) -> list[str]:
        """What was not measured meets no limit."""
        given = ((name, most, getattr(cost, name)) for name, most in vars(self).items() if most is not None)
        return [name for name, most, used in given if used is None or round(used, 12) > most]

    def binding(self, costs: Mapping[str, Cost]) -> dict[str, str]:
        """Where nothing fits: each limit that is to blame, and the cell that comes nearest to it.

        A limit is to blame if lifting it alone would let a cell in, or else if any cell misses it.
        """
        missed = {cell: self.missed_by(cost) for cell, cost in costs.items()}
        near = {cell: names for cell, names in missed.items() if len(names) == 1} or missed

        def nearest(name: str, cells: Iterable[str]) -> str:
            return min(cells, key=lambda cell: inf if (used := getattr(costs[cell], name)) is None else used)

        blamed = {name: [cell for cell in near if name in near[cell]] for name in vars(self)}
        return {name: nearest(name, cells) for name, cells in blamed.items() if cells}
