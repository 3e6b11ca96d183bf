"""What a question costs in each cell, and the limits that a user sets on that."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from statistics import fmean

from benchmark_assets.results.statistics import mean_and_error
from benchmark_assets.results.views import Connection, rows

QUESTIONS = 1000

# To count, a difference must pass both a share of the larger figure and an amount. Cells run at different
# moments, and no interval over their tasks sees how the machine drifts in between.
DRIFT = {"seconds": (0.2, 0.1), "tokens": (0.1, 0.0), "ram": (0.1, 32.0)}

# A question is asked of one store, so preparing is a mean over the stores.
_COSTS = """
    with mine as (from stored.valid where suite = $1 and not resumable),
    paid as (
        select owner as preparation_id, sum(usd + coalesce(usd_saved, 0)) as usd
        from calls where stage = 'prepare' group by all
    ), stores as (
        select cell, preparation_id, max(prepare_seconds) as seconds from mine where reply is not null
        group by all
    ), prepared as (
        select cell, avg(coalesce(usd, 0)) as usd, coalesce(avg(seconds), 0) as seconds
        from stores left join paid using (preparation_id) group by cell
    )
    select cell, avg(mine.usd) + any_value(prepared.usd) / $2 as usd,
        avg(mine.seconds) + any_value(prepared.seconds) / $2 as seconds, median(mine.seconds) as latency,
        greatest(max(peak_rss_mb), max(prepare_peak_rss_mb)) as ram,
        avg(coalesce(prompt_tokens + completion_tokens, tokens_injected)) as tokens,
        any_value(prepared.seconds) / $2 as preparing
    from mine join prepared using (cell) where reply is not null group by cell"""
_TIMES = """
    select cell, task_id, scale, avg(seconds) from stored.valid
    where suite = ? and not resumable and reply is not null and seconds is not null group by all"""


def apart(name: str, less: float, more: float) -> bool:
    """Whether `more` is above `less` by enough to count."""
    share, amount = DRIFT[name]
    return more - less > max(share * more, amount)


@dataclass(frozen=True)
class Cost:
    """What a question costs in a cell: `usd` and `seconds` with its share of preparing, and peak `ram` in MB.

    `times` has the seconds of each task at each scale, with that same share.
    """

    usd: float
    seconds: float | None
    latency: float | None
    ram: float | None
    tokens: float | None = None
    times: Mapping[tuple[str, int], float] = field(default_factory=dict)

    @property
    def rank(self) -> tuple[float, float]:
        """A sort key: money, then time. Sums that differ only by rounding are the same money."""
        return round(self.usd, 12), inf if self.seconds is None else self.seconds

    @property
    def steady(self) -> tuple[float, float]:
        """A sort key of the figures that change least from run to run: tokens, then memory."""
        return inf if self.tokens is None else self.tokens, inf if self.ram is None else self.ram

    def faster_than(self, other: "Cost") -> bool:
        """Whether it is faster on the same tasks, by more than both the paired interval and the drift."""
        pairs = [(own, other.times[key]) for key, own in self.times.items() if key in other.times]
        if not pairs:
            return False
        if not apart("seconds", *map(fmean, zip(*pairs, strict=True))):
            return False
        saved, error = mean_and_error([[theirs - own] for own, theirs in pairs])
        return saved > error

    def less(self, name: str, other: "Cost") -> bool:
        own, theirs = getattr(self, name), getattr(other, name)
        return own is not None and theirs is not None and apart(name, own, theirs)

    def clearly_below(self, other: "Cost") -> bool:
        """Whether a pick between the two would go to this one for its cost."""
        return cheapest({"own": self, "other": other}, ["own", "other"])[0] == ["own"]


_BEATS: Mapping[str, Callable[[Cost, Cost], bool]] = {
    "usd": lambda one, other: one.rank[0] < other.rank[0],
    "seconds": Cost.faster_than,
    "tokens": lambda one, other: one.less("tokens", other),
    "ram": lambda one, other: one.less("ram", other),
}


def cheapest(costs: Mapping[str, Cost], cells: Sequence[str]) -> tuple[list[str], str | None]:
    """The cells that no other beats in money, then time, tokens and memory, and the last measure to tell."""
    left, measure = list(cells), None
    for name, beats in _BEATS.items():
        kept = [cell for cell in left if not any(beats(costs[other], costs[cell]) for other in left)]
        if 0 < len(kept) < len(left):
            left, measure = kept, name
    return left, measure


def costs_of(connection: Connection, suite: str, questions: int = QUESTIONS) -> dict[str, Cost]:
    """Each cell's cost, over the attempts that got a reply. A cell with none has no cost."""
    found = {row.pop("cell"): row for row in rows(connection, _COSTS, suite, questions)}
    preparing = {cell: row.pop("preparing") for cell, row in found.items()}
    times = defaultdict[str, dict[tuple[str, int], float]](dict)
    for cell, task, scale, seconds in connection.execute(_TIMES, [suite]).fetchall():
        times[cell][task, scale] = seconds + preparing[cell]
    return {cell: Cost(**row, times=times[cell]) for cell, row in found.items()}


@dataclass(frozen=True)
class Limits:
    ram: float | None = None
    latency: float | None = None
    usd: float | None = None

    def missed_by(self, cost: Cost) -> list[str]:
        """The limits that a cost misses. What was not measured meets no limit."""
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
