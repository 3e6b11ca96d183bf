"""What a harness adds, on the same tasks: accuracy, tokens, time and memory."""

from collections import defaultdict

from benchmark_assets.report.groups import Group, Results, cell_labels
from benchmark_assets.report.table import UNKNOWN, Row, Table, figure
from benchmark_assets.results.statistics import difference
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


def _table(results: Results, title: str, pairs: list[tuple[Group, Row]], note: str) -> Table:
    """A table from each pair of harnesses and its figures."""
    labels, _ = cell_labels(results, [pair for pair, _ in pairs])
    listed = (
        ({**named, "Harness": Cell.from_key(pair["key"]).harness, "Against": pair["other"]}, figures)
        for named, (pair, figures) in zip(labels, pairs, strict=True)
    )
    return Table.of(title, listed, note)


def _difference(clusters: list[Group]) -> Row:
    tasks, hits, doubted = (sum(each[name] for each in clusters) for name in ("tasks", "hits", "doubted"))
    found = difference([(each["gained"], each["lost"], each["pairs"]) for each in clusters], tasks)
    return {
        "Pairs": found.pairs,
        "Accuracy": hits / found.pairs,
        "The other's": hits / found.pairs - found.value,
        "Gained": found.gained,
        "Lost": found.lost,
        "Difference (95%)": str(found) + " unreliable" * bool(doubted),
    }


def _differences(results: Results) -> Table:
    figures = """a.cluster, count(*) filter (a.correct and not b.correct) as gained,
        count(*) filter (b.correct and not a.correct) as lost, count(*) as pairs,
        count(*) filter (a.correct) as hits, count(distinct task_id) as tasks,
        count(*) filter (a.doubted or b.doubted) as doubted"""
    sql = _PAIRS.format(figures=figures, both="a.correct is not null and b.correct is not null")
    groups = defaultdict(list)
    for row in results.rows(sql):
        groups[row["key"], row["scale"], row["wording"], row["other"]].append(row)
    pairs = [(clusters[0], _difference(clusters)) for clusters in groups.values()]
    return _table(results, DIFFERENCES, pairs, _DIFFERENCES)


def _costs(pair: Group) -> Row:
    found = {"Pairs": pair["pairs"]}
    for title, (_, name, digits) in _COSTS.items():
        own, other = pair[f"a_{name}"], pair[f"b_{name}"]
        found[title] = UNKNOWN if own is None else f"{figure(own, digits)} ({own - other:+,.{digits}f})"
    return found


def _overhead(results: Results) -> Table:
    figures = ", ".join(
        f"{how}({side}.{name}) filter (a.{name} + b.{name} is not null) as {side}_{name}"
        for how, name, _ in _COSTS.values()
        for side in "ab"
    )
    sql = _PAIRS.format(figures=f"count(*) as pairs, {figures}", both="a.replied and b.replied")
    pairs = [(pair, _costs(pair)) for pair in results.rows(sql)]
    return _table(results, "Overhead of a harness", pairs, _OVERHEAD)


def harness_tables(results: Results) -> list[Table]:
    """Tables that set each harness against those that the study lists before it."""
    sql = "select count(distinct harness) from stored.valid where suite = ?"
    [[count]] = results.connection.execute(sql, [results.suite]).fetchall()
    return [_differences(results), _overhead(results)] if count > 1 else []
