"""How often each cell was right, and what it took."""

import json
from collections import Counter, defaultdict
from statistics import median
from typing import Any

from benchmark_assets.report.groups import Results, cell_labels, place
from benchmark_assets.report.table import UNKNOWN, Table, at_least, dollars, figure, out_of
from benchmark_assets.results.views import rows

_ACCURACY = (
    "Every attempt counts: one that did not fit, broke or ran out is not right. Intervals are Wilson's, "
    "widened for tasks that share a record and for repeats. A wrong reply is retrieval's fault if evidence "
    "was missing, or if records were offered for a question with no answer; otherwise it is the model's. "
    "For a task that gives no evidence, the fault is unknown."
)
_TIME = (
    "Over attempts that got a reply, without loading, waits or retries. "
    "Memory is the peak of the cell's process and the embedded model."
)
_COST = (
    "Costs come from list prices, and count every call, failed ones too. ≥ marks a lower bound: some usage "
    "never came back. The budget was charged all that was reserved for those calls."
)
_TOKENS = {
    "Prompt tokens": "prompt_tokens",
    "Cache reads": "cached_tokens",
    "Cache writes": "cache_write_tokens",
    "Reply tokens": "completion_tokens",
    "Reasoning": "reasoning_tokens",
}


class Answers:
    def __init__(self, results: Results) -> None:
        self._results = results
        self.groups = results.groups(
            """histogram(status) as statuses, count(*) filter (fault = 'retrieval') as by_retrieval,
            count(*) filter (fault = 'model') as by_model,
            count(*) filter (reply is not null and not correct and fault is null) as by_unknown,
            count(*) filter (resumable) as waiting, avg(tokens_injected) as tokens,
            count(tokens_injected) as sized,
            count(seconds) as timed, median(seconds) as median, quantile_cont(seconds, 0.95) as slow,
            max(peak_rss_mb) as memory"""
        )
        self.labels, self.shared = cell_labels(self.groups)
        self.rates = results.rates("correct")

    def _table(self, title: str, figures: list[dict[str, str]], note: str = "") -> Table:
        return Table.of(title, zip(self.labels, figures, strict=True), note)

    def _by_group(self, figures: str, join: str, *within: str) -> defaultdict[tuple[Any, ...], list[Any]]:
        results, found = self._results, defaultdict(list)
        names = ", ".join(["p.key", "p.scale", "p.wording", *within])
        sql = f"select {names}, {figures} from {results.source} {join} where p.suite = ? group by {names}"
        for row in rows(results.connection, sql, results.suite):
            found[place(row)].append(row)
        return found

    def accuracy(self) -> Table:
        figures = [
            {
                "Attempts": out_of(group["measured"], group["planned"]),
                "Right": figure(self.rates[place(group)].hits),
                "Accuracy (95%)": str(self.rates[place(group)]) + " unfinished" * bool(group["waiting"]),
                "Context tokens": figure(group["tokens"])
                + f" (over {group['sized']:,})" * (0 < group["sized"] < group["measured"]),
                "Retrieval's fault": figure(group["by_retrieval"]),
                "Model's fault": figure(group["by_model"]),
                "Fault unknown": figure(group["by_unknown"]) if group["by_unknown"] else "",
                "Not answered": ", ".join(
                    f"{count:,} {status}"
                    for status, count in group["statuses"].items()
                    if status != "answered"
                ),
                "Median s": figure(group["median"], 2),
            }
            for group in self.groups
        ]
        return self._table("Accuracy", figures, _ACCURACY)

    def by_behaviour(self) -> Table:
        found = defaultdict[tuple[Any, ...], dict[str, str]](dict)
        for (*where, behaviour), rate in sorted(self._results.rates("correct", "behaviour").items()):
            found[tuple(where)][behaviour] = f"{rate.hits}/{rate.trials} ({rate.low:.2f}–{rate.high:.2f})"
        figures = [found[place(group)] for group in self.groups]
        return self._table("Accuracy by behaviour", figures, "Right of attempts, with the 95% interval.")

    def time(self) -> Table:
        steps = self._by_group("list(step_seconds) filter (seconds is not null) as steps", "")
        figures = []
        for group in self.groups:
            seconds = defaultdict(list)
            for attempt in steps[place(group)][0]["steps"] or ():
                for step, taken in json.loads(attempt).items():
                    seconds[step].append(taken)
            figures.append(
                {
                    "Timed": figure(group["timed"]),
                    "Median s": figure(group["median"], 2),
                    "95th percentile s": figure(group["slow"], 2),
                    "Peak MB": figure(group["memory"]),
                    **{f"{step} ms": figure(median(taken) * 1000, 1) for step, taken in seconds.items()},
                }
            )
        return self._table("Time and memory", figures, _TIME)

    def cost(self) -> Table:
        stages = self._by_group(
            f"""count(*) as calls, count(*) filter (c.state <> 'replied') as failed, sum(c.usd) as charged,
            coalesce(sum(c.usd) filter (cost_known), 0) as known, bool_or(not cost_known) as cost_partial,
            bool_or(not cost_known or (c.state = 'replied' and c.prompt_tokens is null)) as tokens_partial,
            {", ".join(f"coalesce(sum(c.{name}), 0) as {name}" for name in _TOKENS.values())}""",
            "join calls c on c.attempt_id = r.attempt_id and c.round = r.round",
            "c.stage",
        )
        figures = []
        for group in self.groups:
            spent, total = sorted(stages[place(group)], key=lambda row: row["stage"]), Counter[str]()
            for row in spent:
                total.update({name: value for name, value in row.items() if not isinstance(value, str)})
            tokens = {
                title: at_least(figure(total[name]), bool(total["tokens_partial"])) if total[name] else ""
                for title, name in _TOKENS.items()
            }
            figures.append(
                {
                    "Calls": figure(total["calls"]),
                    "Failed calls": figure(total["failed"]) if total["failed"] else "",
                    **tokens,
                    "Prompt tokens": tokens["Prompt tokens"] or UNKNOWN,
                    **{
                        f"USD to {row['stage']}": at_least(dollars(row["known"]), row["cost_partial"])
                        for row in spent
                    },
                    "USD charged to the budget": dollars(total["charged"]) if total["cost_partial"] else "",
                }
            )
        return self._table("Cost", figures, _COST)
