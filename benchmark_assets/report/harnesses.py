"""What a harness adds, on the same tasks: accuracy, tokens, time and memory."""

from collections import defaultdict
from typing import Any

from benchmark_assets.report.groups import Results, cell_labels
from benchmark_assets.report.table import UNKNOWN, Table, figure
from benchmark_assets.results.statistics import difference
from benchmark_assets.results.views import rows
from benchmark_partitions.cells import Cell

DIFFERENCES = "Harnesses, paired"

_DIFFERENCES = (
    "The harness's accuracy less the other's, over tasks for which both have a valid, scored attempt. "
    "Gained: only the harness was right. Lost: only the other was. Intervals are Tango's, widened "
    "for tasks that are not independent and for repeats. One that holds 0 shows no difference."
)
_OVERHEAD = (
    "Over pairs in which both replied; in brackets, the harness less the other. Tokens are means, of the "
    "answering model's prompts and replies as it counted them. Seconds are medians, and `outside the model` "
    "is without its calls. CPU time is a mean, and memory the peak."
)
_PAIRS = """
    with used as (
        select attempt_id, round, sum(seconds) as model_seconds,
            if(bool_or(prompt_tokens is null), null,
                sum(prompt_tokens + completion_tokens) filter (stage = 'answer')) as tokens
        from calls where suite = $1 and state = 'replied' group by all
    ), mine as (
        select p.key, p.rank, p.scale, p.wording, model, strategy, harness, device, task_id, repeat, cluster,
            correct, not judge_reliable as doubted, reply is not null as replied, tokens, seconds,
            greatest(0, seconds - model_seconds) as outside, cpu_seconds as cpu, peak_rss_mb as memory
        from stored.planned_answers p join stored.valid r on r.grade_id = p.id
            left join used using (attempt_id, round)
        where p.suite = $1 and not resumable
    )
    select a.key, a.rank, a.scale, a.wording, b.harness as other, b.rank as other_rank, {figures}
    from mine a join mine b using (model, strategy, device, task_id, scale, repeat)
    where a.rank > b.rank and {both} group by all order by a.wording desc, a.scale, a.rank, b.rank"""
_COSTS = {
    "Tokens": ("avg", "tokens", 0),
    "Median s": ("median", "seconds", 2),
    "Outside the model s": ("median", "outside", 3),
    "CPU s": ("avg", "cpu", 2),
    "Peak MB": ("max", "memory", 0),
}


def _labels(results: Results, pairs: list[dict[str, Any]]) -> list[dict[str, str]]:
    labels, _ = cell_labels(results, pairs)
    return [
        {**named, "Harness": Cell.from_key(pair["key"]).harness, "Against": pair["other"]}
        for named, pair in zip(labels, pairs, strict=True)
    ]


def _differences(results: Results) -> Table:
    figures = """a.cluster, count(*) filter (a.correct and not b.correct) as gained,
        count(*) filter (b.correct and not a.correct) as lost, count(*) as pairs,
        count(*) filter (a.correct) as hits, count(distinct task_id) as tasks,
        count(*) filter (a.doubted or b.doubted) as doubted"""
    sql = _PAIRS.format(figures=figures, both="a.correct is not null and b.correct is not null")
    groups = defaultdict(list)
    for row in rows(results.connection, sql, results.suite):
        groups[row["key"], row["scale"], row["wording"], row["other"]].append(row)
    listed = []
    for clusters in groups.values():
        tasks, hits, doubted = (sum(each[name] for each in clusters) for name in ("tasks", "hits", "doubted"))
        found = difference([(each["gained"], each["lost"], each["pairs"]) for each in clusters], tasks)
        listed.append(
            {
                "Pairs": figure(found.pairs),
                "Accuracy": figure(hits / found.pairs, 2),
                "The other's": figure(hits / found.pairs - found.value, 2),
                "Gained": figure(found.gained),
                "Lost": figure(found.lost),
                "Difference (95%)": str(found) + " unreliable" * bool(doubted),
            }
        )
    labels = _labels(results, [clusters[0] for clusters in groups.values()])
    return Table.of(DIFFERENCES, zip(labels, listed, strict=True), _DIFFERENCES)


def _overhead(results: Results) -> Table:
    figures = ", ".join(
        f"{how}({side}.{name}) filter (a.{name} + b.{name} is not null) as {side}_{name}"
        for how, name, _ in _COSTS.values()
        for side in "ab"
    )
    sql = _PAIRS.format(figures=f"count(*) as pairs, {figures}", both="a.replied and b.replied")
    pairs = rows(results.connection, sql, results.suite)

    def cost(pair: dict[str, Any], name: str, digits: int) -> str:
        own, other = pair[f"a_{name}"], pair[f"b_{name}"]
        return UNKNOWN if own is None else f"{figure(own, digits)} ({own - other:+,.{digits}f})"

    listed = (
        {
            "Pairs": figure(pair["pairs"]),
            **{title: cost(pair, name, digits) for title, (_, name, digits) in _COSTS.items()},
        }
        for pair in pairs
    )
    return Table.of("Overhead of a harness", zip(_labels(results, pairs), listed, strict=True), _OVERHEAD)


def harness_tables(results: Results) -> list[Table]:
    """Tables that set each harness against those that the study lists before it."""
    sql = "select count(distinct harness) from stored.valid where suite = ?"
    [[count]] = results.connection.execute(sql, [results.suite]).fetchall()
    return [_differences(results), _overhead(results)] if count > 1 else []
