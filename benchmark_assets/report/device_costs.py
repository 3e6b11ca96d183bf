"""How fast each cell's model ran, cold and warm, and what each strategy took to prepare."""

from benchmark_assets.report.answers import Answers
from benchmark_assets.report.groups import place
from benchmark_assets.report.table import Table, figure, if_any

_SPEED = (
    "Medians. An embedded server starts each cell with an empty prompt cache, and keeps only the last "
    "prompt. An attempt is warm if at least half of its prompt came from the cache, and unknown if the "
    "server did not say. Loading, with its warm-up, is in no attempt's time. Energy is the whole machine's, "
    "where it has a counter. Attempts timed while the machine was busy with other work are counted, and kept."
)
_PREPARING = (
    "Totals over the stores, and the highest peak. Memory is that of the strategy's process and its "
    "children, without any model server. A device with limits prepares for itself, within them."
)
_MEDIANS = {
    "Seconds": ("seconds", 2),
    "First token s": ("first_token_seconds", 2),
    "Prefill tokens/s": ("prefill_tokens_per_second", 0),
    "Decode tokens/s": ("decode_tokens_per_second", 1),
    "CPU s": ("cpu_seconds", 2),
    "Joules": ("energy_joules", 1),
    "Loading s": ("load_seconds", 2),
}
_PREPARED = """
    with every as (
        select strategy, scale, store_sha256, prepare_seconds, prepare_cpu_seconds, prepare_peak_rss_mb,
            index_bytes, if(concat(machine, cores_limit, ram_limit_mb) = '', '', device) as device
        from stored.valid where suite = $1
        union all by name
        select strategy, scale, store_sha256, prepare_seconds, prepare_cpu_seconds, prepare_peak_rss_mb,
            index_bytes, '' as device
        from retrieval where suite = $1
    ), stores as (
        select strategy, device, scale, store_sha256, max(prepare_seconds) as seconds,
            max(prepare_cpu_seconds) as cpu, max(prepare_peak_rss_mb) as memory, max(index_bytes) as bytes
        from every where index_bytes is not null group by all
    )
    select strategy, device, scale, sum(seconds) as seconds, max(memory) as memory, sum(bytes) as bytes,
        if(count(cpu) = count(*), sum(cpu), null) as cpu
    from stores group by strategy, device, scale order by scale, strategy, device"""


def speed_table(answers: Answers) -> Table:
    medians = ", ".join(f"median({column}) as {column}" for column, _ in _MEDIANS.values())
    counts = "count(r.seconds) as timed, count(*) filter (busy) as flagged"
    found = answers.results.by(f"{counts}, {medians}", "prompt_cache").values()
    figures = {
        (*place(row), row["prompt_cache"] or "unknown"): {
            "Timed": row["timed"],
            "While busy": if_any(row["flagged"]),
            **{
                title: "" if row[column] is None else figure(row[column], digits)
                for title, (column, digits) in _MEDIANS.items()
            },
        }
        for row in sorted(found, key=lambda row: row["prompt_cache"] or "~")
        if row["timed"]
    }
    return answers.table_by("Speed, cold and warm", "Cache", figures, _SPEED)


def preparation_table(answers: Answers) -> Table:
    results = answers.results
    listed = (
        (
            {"Strategy": row["strategy"], "Device": row["device"] or "no limits", **results.scale_label(row)},
            {
                "Seconds": figure(row["seconds"], 2),
                "CPU s": figure(row["cpu"], 2),
                "Peak MB": figure(row["memory"]),
                "Index MB": figure(row["bytes"] / 2**20, 2),
            },
        )
        for row in results.rows(_PREPARED)
    )
    return Table.of("Preparation", listed, _PREPARING)
