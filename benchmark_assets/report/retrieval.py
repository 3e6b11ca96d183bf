"""What each strategy handed over."""

from benchmark_assets.report.groups import Group, Results, place
from benchmark_assets.report.table import UNKNOWN, Table, figure, out_of, over
from benchmark_tasks.tokens import ENCODING

_NOTE = (
    f"Tokens are the mean per question, counted with {ENCODING}. Recall is the share of a task's evidence "
    "that was handed over, and precision the share of what was handed over that is evidence. "
    "A question with no answer has no recall; for it, evidence only means nothing at all. "
    "A measurement that failed counts as recall 0. A context that was worked out from the data, such as a "
    "total, has no recall unless it holds the evidence too."
)


def retrieval_groups(results: Results) -> list[Group]:
    return results.groups(
        """avg(tokens_injected) as tokens, avg(recall) as recall, count(recall) as recalled,
        avg("precision") as "precision",
        avg(records_selected) as selected, avg(records_examined) as examined,
        avg(evidence_only::int) as evidence_only, median(seconds) * 1000 as ms, count(error) as errors"""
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

    rows = (
        (
            _labels(results, group, groups),
            {
                "Tasks": out_of(group["measured"], group["planned"]),
                "Tokens": figure(group["tokens"]),
                "Recall": over(figure(group["recall"], 2), group["recalled"], with_evidence(group)),
                "Precision": figure(group["precision"], 2),
                "All evidence (95%)": str(complete.get(place(group), UNKNOWN)),
                "Evidence only": figure(group["evidence_only"], 2),
                "Selected": figure(group["selected"], 1),
                "Examined": figure(group["examined"]),
                "Median ms": figure(group["ms"], 1),
                "Errors": figure(group["errors"]) if group["errors"] else "",
            },
        )
        for group in groups
    )
    return Table.of("Retrieval", rows, _NOTE)
