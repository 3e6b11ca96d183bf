"""What each cell took: time, memory, tokens and money, with its strategy's selecting and preparing."""

import json
from collections import defaultdict
from statistics import median

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import Group, GroupKey, place
from benchmark_assets.report.table import UNKNOWN, Table, at_least, dollars, figure, if_any, over

_TIME = (
    "Over attempts that got a reply, without loading, waits or retries. CPU time and memory are those of "
    "the cell's process and the embedded models. Preparing is done once for each store, and is their total."
)
_COST = (
    "Costs come from list prices, and count every call, failed ones too. Cells that share an index each show "
    "all that it cost to prepare, though it was paid for once. ≥ marks a lower bound: some usage never came "
    "back. The budget was charged all that was reserved for those calls."
)
_TOKENS = {
    "Prompt tokens": "prompt_tokens",
    "Cache reads": "cached_tokens",
    "Cache writes": "cache_write_tokens",
    "Reply tokens": "completion_tokens",
    "Reasoning": "reasoning_tokens",
}
_PARTIAL = "bool_or(not cost_known or (c.state = 'replied' and c.prompt_tokens is null))"

# Figures of the calls `c`, for `spent`.
SPENT = f"""count(*) as calls, count(*) filter (c.state <> 'replied') as failed, sum(c.usd) as charged,
    coalesce(sum(c.usd + coalesce(c.usd_saved, 0)) filter (cost_known), 0) as known,
    bool_or(not cost_known) as cost_partial, {_PARTIAL} as tokens_partial, sum(c.seconds) as seconds,
    {", ".join(f"coalesce(sum(c.{name}), 0) as {name}" for name in _TOKENS.values())}"""


def spent(row: Group) -> dict[str, str]:
    tokens = {
        title: at_least(figure(row[name]), row["tokens_partial"]) if row[name] else ""
        for title, name in _TOKENS.items()
    }
    return {
        "Calls": figure(row["calls"]),
        "Failed calls": if_any(row["failed"]),
        **tokens,
        "Prompt tokens": tokens["Prompt tokens"] or UNKNOWN,
        "USD": at_least(dollars(row["known"]), row["cost_partial"]),
        "USD charged to the budget": dollars(row["charged"]) if row["cost_partial"] else "",
        "Model s": figure(row["seconds"], 1),
    }


def _of_attempts(answers: Answers, sql: str) -> list[Group]:
    """Runs `sql` over the suite's attempts, as `mine`, and each group's preparations, as `prepared`."""
    results = answers.results
    tables = f"""
        with mine as (
            select p.key, p.scale, p.wording, attempt_id, round, task_id, preparation_id, prepare_seconds,
                prepare_cpu_seconds
            from {results.source} where p.suite = ? and task_id is not null
        ), prepared as (
            select key, scale, wording, preparation_id, max(prepare_seconds) as seconds,
                max(prepare_cpu_seconds) as cpu
            from mine group by all
        )"""
    return results.rows(tables + sql)


def tokens_per_question(answers: Answers) -> dict[GroupKey, str]:
    """Mean tokens of the attempts that called a model or needed none, with their share of preparing."""
    used = f"sum(prompt_tokens + completion_tokens) as tokens, {_PARTIAL} as partial"
    sql = f""", own as (
            select attempt_id, round, {used} from calls c group by attempt_id, round
            union all
            select distinct attempt_id, round, 0, false from stored.current
            where answered_by = 'strategy' and calls = 0
        ), shared as (
            select owner as preparation_id, {used} from calls c where stage = 'prepare' group by owner
        ), sharing as (
            select key, preparation_id, count(distinct (task_id, scale)) as tasks from mine group by all
        )
        select key, scale, wording, count(*) as attempts, count(own.tokens) as known,
            avg(own.tokens + coalesce(shared.tokens / tasks, 0)) as tokens,
            coalesce(bool_or(own.partial and own.tokens is not null or shared.partial), false) as partial
        from mine left join own using (attempt_id, round) left join shared using (preparation_id)
            left join sharing using (key, preparation_id)
        group by key, scale, wording"""
    return {
        place(row): over(at_least(figure(row["tokens"]), row["partial"]), row["known"], row["attempts"])
        for row in _of_attempts(answers, sql)
    }


def cost_table(answers: Answers) -> Table:
    sql = f""", used as (
            select key, scale, wording, c.* from mine join calls c using (attempt_id, round)
            union all
            select key, scale, wording, c.*
            from prepared join calls c on c.owner = preparation_id and c.stage = 'prepare'
        )
        select key, scale, wording, stage, {SPENT} from used c group by key, scale, wording, stage
        order by list_position(['prepare', 'select', 'answer'], stage)"""
    figures = {(*place(row), row["stage"]): spent(row) for row in _of_attempts(answers, sql)}
    return answers.table_by("Cost by stage", "Stage", figures, _COST)


def time_table(answers: Answers) -> Table:
    sql = """
        select key, scale, wording, sum(seconds) as seconds, sum(cpu) as cpu,
            count(seconds) < count(*) as seconds_partial, count(cpu) < count(*) as cpu_partial
        from prepared group by key, scale, wording"""
    preparing = {place(row): row for row in _of_attempts(answers, sql)}
    steps = answers.results.by("list(step_seconds) filter (seconds is not null) as steps")
    figures = {}
    for group in answers.groups:
        seconds, prepared = defaultdict(list), preparing[place(group)]
        for attempt in steps[place(group)]["steps"] or ():
            for step, taken in json.loads(attempt).items():
                seconds[step].append(taken)
        figures[place(group)] = {
            "Timed": figure(group["timed"]),
            "Median s": figure(group["median"], 2),
            "95th percentile s": figure(group["slow"], 2),
            "Mean CPU s": figure(group["cpu"], 3),
            "Peak MB": figure(group["memory"]),
            "Preparing s": at_least(figure(prepared["seconds"], 2), prepared["seconds_partial"]),
            "Preparing CPU s": at_least(figure(prepared["cpu"], 2), prepared["cpu_partial"]),
            **{f"{step} ms": figure(median(taken) * 1000, 1) for step, taken in seconds.items()},
        }
    return answers.table("Time and memory", figures, _TIME)
