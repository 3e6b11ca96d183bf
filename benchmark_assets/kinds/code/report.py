"""What each strategy's tools cost on each task, and whether the answers that they bought were right."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import mean, median

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.kinds.code.agreement import agreement
from benchmark_assets.kinds.code.manifest import manifest_table
from benchmark_assets.kinds.code.savings import per_correct, tokens, usd, verdict
from benchmark_assets.report.answers import Answers
from benchmark_assets.report.section import Section
from benchmark_assets.report.table import UNKNOWN, Table, at_least, dollars, figure, over
from benchmark_assets.results.parquet import Row
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.cells import Cell
from benchmark_tasks.suites.variants import base_of

CONTROL = "shell"
ALL = "all"
COSTS = "Answers and their cost"
BRIEF_COSTS = ("Correct", "Mean score", "Median tokens", "USD per correct answer", f"Against {CONTROL}")

_OUR_TOOLS = {"code-tools", "guided"}
_NO_SANDBOX = (
    "This study runs commands and servers without a sandbox. They could read the answers, your files and "
    "the network."
)

_DELIVERED = {
    "Cycles": "cycles",
    "Definition tokens": "tool_definition_tokens",
    "Result characters": "tool_chars",
    "Shell lines": "shell_lines",
    "File lines": "file_lines",
    "MCP characters": "mcp_chars",
    "Skill characters": "skill_chars",
}
_ATTEMPTS = f"""
    select cell, task_id, repeat, status, resumable, correct, score, prompt_tokens, completion_tokens,
        calls_unknown, usd_measured, results_capped, {", ".join(_DELIVERED.values())}
    from stored.valid r join stored.planned_answers p on r.grade_id = p.id
    where r.suite = ? order by rank, position"""

_COSTS = (
    "Tokens are an attempt's prompts and replies over all its cycles, whether it was right or not. Cost per "
    "correct answer is all that was spent, divided by the correct attempts. Score is F1 where the answer is "
    f"a set, and only a full score is correct. A saving against {CONTROL} needs as many correct attempts on "
    "every task, and lower figures both for the correct attempts alone and per correct answer. The smaller "
    "of the two gains is shown. It describes these attempts, and is no test of significance."
)
_DELIVERY = (
    "Means for an attempt, measured in the last request that the model replied to. Definitions are paid for "
    "again in every cycle, and so is each result from its cycle on. Capped counts the results that were cut."
)


def _of_known(
    average: Callable[[Sequence[float]], float], values: Sequence[float | None], digits: int = 0
) -> str:
    known = [value for value in values if value is not None]
    return over(figure(average(known), digits), len(known), len(values)) if known else UNKNOWN


def _costs(found: Sequence[Row]) -> dict[str, str]:
    used, statuses = [*map(tokens, found)], [row["status"] for row in found]
    partial = any(usd(row) is None for row in found)
    spent, correct = sum(row["usd_measured"] for row in found), sum(bool(row["correct"]) for row in found)
    others = sorted(set(statuses) - {"answered", "budget_stop"})
    return {
        "Correct": f"{correct:,} of {len(found):,}",
        "Mean score": _of_known(mean, [row["score"] for row in found], 2),
        "Median tokens": _of_known(median, used),
        "Mean tokens": _of_known(mean, used),
        "Tokens per correct answer": figure(per_correct(found, tokens)),
        "Mean USD": at_least(dollars(spent / len(found)), partial),
        "USD per correct answer": at_least(dollars(spent / correct), partial) if correct else UNKNOWN,
        "Budget stops": figure(statuses.count("budget_stop")),
        "Other stops": ", ".join(f"{statuses.count(status):,} {status}" for status in others),
    }


def _compared(cell: Cell, cells: Mapping[Cell, Sequence[Row]]) -> dict[str, str]:
    control = cell.base != CONTROL and cell.counterpart(CONTROL, (each.key for each in cells))
    said = verdict(cells[cell], cells[Cell.from_key(control)]) if control else ""
    return {**_costs(cells[cell]), f"Against {CONTROL}": said}


def _delivered(found: Sequence[Row]) -> dict[str, str]:
    means = {
        title: _of_known(mean, [row[column] for row in found], int(column == "cycles"))
        for title, column in _DELIVERED.items()
    }
    return {**means, "Capped": _of_known(sum, [row["results_capped"] for row in found])}


def _tables(connection: Connection, suite: str) -> list[Table]:
    """Of the valid attempts. One that was stopped counts as not correct, with what it had spent."""
    tasks: dict[str, dict[Cell, list[Row]]] = defaultdict(lambda: defaultdict(list))
    whole: dict[Cell, list[Row]] = defaultdict(list)
    for row in rows(connection, _ATTEMPTS, suite):
        cell = Cell.from_key(row["cell"])
        tasks[row["task_id"]][cell].append(row)
        whole[cell].append(row)
    several = len({(cell.model, cell.device) for cell in whole}) > 1

    def labels(cell: Cell, **first: str) -> dict[str, str]:
        setting = {"Model": cell.model, "Device": cell.device} if several else {}
        return {**first, **setting, "Strategy": cell.strategy}

    overall = [(labels(cell, Task=ALL), cell, whole) for cell in whole]
    by_task = [(labels(cell, Task=task), cell, cells) for task, cells in tasks.items() for cell in cells]
    delivered = ((named, _delivered(cells[cell])) for named, cell, cells in overall + by_task)
    return [
        Table.of(COSTS, ((labels(cell), _compared(cell, whole)) for cell in whole), _COSTS),
        Table.of(f"{COSTS}, by task", ((named, _compared(cell, cells)) for named, cell, cells in by_task)),
        Table.of("What the tools delivered", delivered, _DELIVERY),
    ]


def section(experiment: Experiment, answers: Answers, accuracy: Table) -> Section:
    connection, suite = answers.results.connection, answers.results.suite
    study, tables = experiment.study, _tables(connection, suite)
    cautions = [_NO_SANDBOX] if study.run_without_sandbox else []
    if _OUR_TOOLS.intersection(map(base_of, study.strategies_of(suite))):
        lines, disagreeing = agreement(experiment.home.suite(suite))
        cautions, tables = cautions + lines, tables + disagreeing
    tables = [answers.by_behaviour(), *tables, manifest_table(experiment, connection, suite)]
    return Section(accuracy, tables, cautions, {COSTS: BRIEF_COSTS})
