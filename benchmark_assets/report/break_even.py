"""What building costs apart from asking, and after how many questions it has paid for itself."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import Group, GroupKey, place
from benchmark_assets.report.table import UNKNOWN, Table, dollars, figure, over
from benchmark_partitions.cells import Cell

BREAK_EVEN = "Questions to break even"
BASELINES = ("full", "lookup")

_UNITS = {"tokens": "tokens", "usd": "USD", "seconds": "seconds"}
_APART = (
    "Building is done once, and its figures are means for one store. The rest are means over the attempts "
    "that ran to an end. Tokens are the models' own counts. Those read are all of a question's prompts, so "
    "an agent's are counted again at each step, and cached ones count in full. Failed calls are left out."
)
_EVEN = (
    "The fewest questions, all asked of one store, at which building and asking together cost no more than "
    "the baseline's do. Compare it with the questions that a store really gets: what was built for one saves "
    "nothing on another. `never` means that a question saves nothing, and `does not fit` that one of the two "
    "passed the window every time. Each figure is over the tasks that both ran, and takes no account of "
    "accuracy. Seconds vary with the machine's load."
)


def _whole(value: str) -> str:
    return f"case when count({value}) = count(*) then sum({value}) end"


_USED = f"""count(*) as calls, {_whole("prompt_tokens")} as read,
    {_whole("prompt_tokens + completion_tokens")} as tokens,
    {_whole("case when cost_known then usd + coalesce(usd_saved, 0) end")}::double as usd"""
_ATTEMPTS = f"""
    with own as (
        select attempt_id, round, {_USED} from calls where state = 'replied' and suite = $1 group by all
    ), built as (
        select owner as preparation_id, round, {_USED} from calls
        where state = 'replied' and stage = 'prepare' group by owner, round
        qualify round = max(round) over (partition by owner)
    )
    select p.key, p.scale, p.wording, r.task_id, r.status, r.store_sha256 as store, r.seconds,
        own.calls, own.read, own.tokens, own.usd, r.prepare_seconds as build_seconds,
        coalesce(built.calls, 0) as build_calls, if(built.calls is null, 0, built.tokens) as build_tokens,
        if(built.calls is null, 0, built.usd) as build_usd
    from {{source}} left join own on own.attempt_id = r.attempt_id and own.round = r.round
        left join built on built.preparation_id = r.preparation_id
    where p.suite = $1 and r.task_id is not null"""


def questions_to_break_even(extra_build: float, saving: float) -> str:
    """When a build pays off at `saving` a question. One cheaper to build but dearer to ask wins at first."""
    if saving == 0:
        return "never" if extra_build > 0 else "1"
    crossing = round(extra_build / saving, 6)
    if saving > 0:
        return figure(max(1, math.ceil(crossing)))
    return f"up to {figure(math.floor(crossing))}" if crossing >= 1 else "never"


def _mean(values: Iterable[float | None]) -> float | None:
    """The mean, or None if any value is unknown, since the dearest may be the one that is missing."""
    listed = list(values)
    known = [value for value in listed if value is not None]
    return fmean(known) if known and len(known) == len(listed) else None


@dataclass
class _Costs:
    """One group's attempts that ran to an end, by task."""

    ran: dict[str, list[Group]] = field(default_factory=lambda: defaultdict(list))
    too_long: int = 0

    def stores(self, tasks: Iterable[str]) -> Collection[Group]:
        return {self.ran[task][0]["store"]: self.ran[task][0] for task in tasks}.values()

    def building(self, unit: str, tasks: Iterable[str]) -> float | None:
        return _mean(store[f"build_{unit}"] for store in self.stores(tasks))

    def asking(self, unit: str, tasks: Iterable[str]) -> float | None:
        return _mean(_mean(attempt[unit] for attempt in self.ran[task]) for task in tasks)


class BreakEven:
    def __init__(self, answers: Answers) -> None:
        self._answers, results = answers, answers.results
        self._costs: dict[GroupKey, _Costs] = defaultdict(_Costs)
        attempts = results.rows(_ATTEMPTS.format(source=results.source))
        for attempt in attempts:
            costs = self._costs[place(attempt)]
            costs.too_long += attempt["status"] == "does_not_fit"
            if attempt["status"] in ("answered", "truncated") and attempt["calls"]:
                costs.ran[attempt["task_id"]].append(attempt)
        self._priced = any(attempt["usd"] or attempt["build_usd"] for attempt in attempts)
        self.any_built = any(attempt["build_calls"] for attempt in attempts)

    def _money(self, value: float | None) -> str:
        return "" if not self._priced else UNKNOWN if value is None else dollars(value)

    def _apart(self, costs: _Costs) -> Mapping[str, str]:
        tasks, stores = list(costs.ran), len(costs.stores(costs.ran))
        return {
            "Stores": figure(stores),
            "Questions per store": figure(len(tasks) / stores if stores else None, 1),
            "Build calls": figure(costs.building("calls", tasks)),
            "Build tokens": figure(costs.building("tokens", tasks)),
            "Build USD": self._money(costs.building("usd", tasks)),
            "Build s": figure(costs.building("seconds", tasks), 2),
            "Tokens read per question": figure(costs.asking("read", tasks)),
            "Tokens per question": figure(costs.asking("tokens", tasks)),
            "USD per question": self._money(costs.asking("usd", tasks)),
            "Seconds per question": figure(costs.asking("seconds", tasks), 2),
        }

    def _against(self, own: _Costs, baseline: _Costs, unit: str) -> str:
        if not (tasks := [task for task in own.ran if task in baseline.ran]):
            unfit = any(each.too_long and not each.ran for each in (own, baseline))
            return "does not fit" if unfit else UNKNOWN
        build, its_build = own.building(unit, tasks), baseline.building(unit, tasks)
        ask, its_ask = own.asking(unit, tasks), baseline.asking(unit, tasks)
        if build is None or its_build is None or ask is None or its_ask is None:
            return UNKNOWN
        return over(questions_to_break_even(build - its_build, its_ask - ask), len(tasks), len(own.ran))

    def _even(self, key: str, *where: Any) -> Mapping[str, str]:
        cell, found = Cell.from_key(key), {}
        for name in BASELINES:
            other = cell.counterpart(name, (group["key"] for group in self._answers.groups))
            baseline = self._costs.get((other, *where))
            for unit, title in _UNITS.items():
                compared = other != key and (self._priced or unit != "usd")
                found[f"Against {name}, {title}"] = (
                    self._against(self._costs[key, *where], baseline, unit) if baseline and compared else ""
                )
        return found

    def tables(self) -> list[Table]:
        places = list(map(place, self._answers.groups))
        apart = {where: self._apart(self._costs[where]) for where in places}
        even = {where: found for where in places if any((found := self._even(*where)).values())}
        return [
            self._answers.table("Building and asking", apart, _APART),
            self._answers.table(BREAK_EVEN, even, _EVEN),
        ]
