"""What each strategy handed over."""

from collections.abc import Callable

from benchmark_assets.report.answers import OVER_BUDGET
from benchmark_assets.report.groups import Group, Results, place
from benchmark_assets.report.table import UNKNOWN, Table, counted, figure, if_any, out_of, over
from benchmark_assets.results.views import Connection
from benchmark_tasks.data.tokens import ENCODING

DELIVERED, UNTOLD = "Answer delivered", "Cannot tell"

_NOTE = (
    f"Tokens are the mean per question, counted with {ENCODING}. Recall is the share of a task's evidence "
    "that was handed over, and precision the share of what was handed over that is evidence. "
    "A question with no answer has no recall; for it, evidence only means nothing at all. "
    "A measurement that failed counts as recall 0. A context that was worked out from the data, such as a "
    "total, has no recall unless it holds the evidence too. Answer delivered is the share of contexts that "
    "hold the answer's values, which needs no evidence. It leaves out the tasks for which that cannot tell, "
    "such as yes or no. Over budget counts the contexts that passed the context budget, which `full` and "
    "`oracle` ignore by design."
)
# Where a strategy's contexts were measured both with and without a model, the fuller count is given.
_OVERRUNS = """
    select distinct on (strategy) strategy, passed, contexts, most from (
        select strategy, count(*) filter (over_budget) as passed, count(over_budget) as contexts,
            max(tokens_injected) as most
        from (
            select suite, strategy, null as cell, over_budget, tokens_injected from retrieval
            union all select suite, strategy, cell, over_budget, tokens_injected from stored.current
        ) where suite = ? group by strategy, cell
    ) where passed > 0 order by strategy, contexts desc, passed desc"""


def overruns(connection: Connection, suite: str, budget_of: Callable[[str], int]) -> list[str]:
    """A sentence for each strategy that handed over more than it may."""
    return [
        f"`{strategy}` passed the context budget of {budget_of(strategy):,} tokens in {passed:,} of "
        f"{counted(contexts, 'context')}, with up to {most:,}. Its figures do not compare with the others'."
        for strategy, passed, contexts, most in connection.execute(_OVERRUNS, [suite]).fetchall()
    ]


def retrieval_groups(results: Results) -> list[Group]:
    return results.groups(
        """avg(tokens_injected) as tokens, avg(recall) as recall, count(recall) as recalled,
        avg("precision") as "precision",
        avg(records_selected) as selected, avg(records_examined) as examined,
        avg(evidence_only::int) as evidence_only, median(seconds) * 1000 as ms, count(error) as errors,
        avg(answer_delivered::int) as delivered, count(answer_delivered) as told,
        count(*) filter (over_budget) as over_budget"""
    )


def _labels(results: Results, group: Group, groups: list[Group]) -> dict[str, str]:
    several = len({each["wording"] for each in groups}) > 1
    wording = {"Wording": group["wording"]} if several else {}
    return {**wording, **results.scale_label(group), "Strategy": group["key"]}


def evidence_by_behaviour(results: Results, groups: list[Group]) -> Table:
    rates = results.rates("recall_all", "behaviour")
    names = sorted({key[-1] for key in rates})
    rows = (
        (_labels(results, group, groups), {name: str(rates.get((*place(group), name), "")) for name in names})
        for group in (groups if len(names) > 1 else ())
    )
    note = "The share of tasks for which all the evidence was handed over, with the 95% interval."
    return Table.of("All evidence by behaviour", rows, note)


def retrieval_table(results: Results, groups: list[Group]) -> Table:
    complete = results.rates("recall_all")

    def with_evidence(group: Group) -> int:
        alike = ("scale", "wording", "measured")
        return int(max(each["recalled"] for each in groups if all(each[key] == group[key] for key in alike)))

    def known(column: str, text: str) -> str:
        """The text, or nothing if no row has a figure in the column, as for recall without evidence."""
        return text if any(each[column] is not None for each in groups) else ""

    def figures(group: Group) -> dict[str, str]:
        recall = over(figure(group["recall"], 2), group["recalled"], with_evidence(group))
        untold = group["measured"] - group["told"]
        return {
            "Tasks": out_of(group["measured"], group["planned"]),
            "Tokens": figure(group["tokens"]),
            OVER_BUDGET: if_any(group["over_budget"]),
            "Recall": known("recall", recall),
            "Precision": known("precision", figure(group["precision"], 2)),
            DELIVERED: figure(group["delivered"], 2),
            UNTOLD: if_any(untold),
            "All evidence (95%)": known("recall", str(complete.get(place(group), UNKNOWN))),
            "Evidence only": known("evidence_only", figure(group["evidence_only"], 2)),
            "Selected": figure(group["selected"], 1),
            "Examined": figure(group["examined"]),
            "Median ms": figure(group["ms"], 1),
            "Errors": if_any(group["errors"]),
        }

    return Table.of("Retrieval", ((_labels(results, each, groups), figures(each)) for each in groups), _NOTE)
