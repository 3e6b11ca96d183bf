"""What is measured, what went wrong, what it came from and what it all cost."""

from benchmark_assets.report.table import Table, at_least, counted, dollars
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.study import Study
from benchmark_tasks.data.errors import some
from benchmark_tasks.data.files import digest
from benchmark_tasks.data.sql.schema import SCHEMA
from benchmark_tasks.suites.folder import Manifest
from benchmark_tasks.suites.suite import RECORDS

MOST_REASONS = 10

_STAGES = {"retrieval": "retrieval measurements", "answers": "attempts", "verdicts": "verdicts"}
_IN_ORDER = f"list_position({list(_STAGES)}, stage)"


def coverage_line(connection: Connection) -> str:
    sql = f"""select stage, sum(measured), sum(planned) from coverage
        where stage <> 'verdicts' group by stage order by {_IN_ORDER}"""
    counts = connection.execute(sql).fetchall()
    if not any(measured for _, measured, _ in counts):
        return "Nothing is measured yet."
    line = " and ".join(f"{done:,} of {planned:,} {_STAGES[stage]}" for stage, done, planned in counts) + "."
    sql = """select count(*) filter (resumable), count(*) filter (correct is null and scenario is null),
        count(judge_stop) from stored.current"""
    [[waiting, unscored, unasked]] = connection.execute(sql).fetchall()
    if waiting:
        line += f" The next run takes up {waiting:,} that stopped early. Until then they count as not right."
    if unscored:
        line += f" Unscored, so neither right nor wrong: {counted(unscored, 'attempt')} with no verdict."
    if unasked:
        line += f" The next run asks the judge for {unasked:,} of them."
    return line


def spending_line(connection: Connection, study: Study) -> str:
    sql = """select count(*), coalesce(sum(usd), 0), coalesce(sum(usd) filter (cost_known), 0),
        count(*) filter (not cost_known), count(*) filter (state <> 'replied')
        from calls where reused_from is null"""
    calls, charged, known, unknown, failed = connection.execute(sql).fetchall()[0]
    line = f"This home has made {counted(calls, 'model call')}"
    line += f" ({failed:,} with no usable reply), " if failed else ", "
    line += f"for {at_least(dollars(known), unknown > 0)} USD at list prices. "
    if unknown:
        line += f"With {unknown:,} of unknown cost, the budget was charged {dollars(charged)} USD. "
    return f"{line}The cap is {study.budget.usd:f} USD."


def coverage_table(connection: Connection, suite: str) -> Table:
    sql = f"""select stage as "Stage", key as "Partition", planned as "Planned", measured as "Measured",
        errors as "Errors", budget_stops as "Budget stops"
        from coverage where suite = ? order by {_IN_ORDER}, key"""
    return Table.listing("Coverage", rows(connection, sql, suite), 2)


def problems(connection: Connection, suite: str) -> list[str]:
    """The commonest reasons for errors and budget stops."""
    sql = f"""
        select count(*) as count, what, list(distinct key order by key) as keys, reason from (
            select 'measurement' as what, strategy as key, error as reason
            from retrieval where suite = $1 and error is not null
            union all
            select 'attempt', cell, reason
            from stored.current where suite = $1 and status in ('error', 'budget_stop')
            union all
            select 'verdict', cell, reason from stored.current where suite = $1 and judge_stop is not null
        ) group by what, reason order by count desc, what, reason limit {MOST_REASONS}"""
    return [
        f"{counted(count, what)} in {some(keys, 2)}: {reason}"
        for count, what, keys, reason in connection.execute(sql, [suite]).fetchall()
    ]


def _stores(manifest: Manifest, unit: str) -> list[tuple[str, str]]:
    """One line for each scale. Where it has many stores, the hash is that of their hashes."""
    lines = []
    for scale in dict.fromkeys(store.scale for store in manifest.stores):
        stores = [store for store in manifest.stores if store.scale == scale]
        if len(stores) == 1:
            lines.append((f"Store of {stores[0].size:,}", stores[0].sha256))
        else:
            sizes = sorted({store.size for store in stores})
            span = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
            lines.append(
                (f"{len(stores):,} stores of {span} {unit}", digest([each.sha256 for each in stores]))
            )
    return lines


def provenance_table(manifest: Manifest, unit: str) -> Table:
    snapshot = manifest.snapshot
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in snapshot.counts.items())
    facts = [
        ("Source", snapshot.source),
        *(
            (name.replace("_", " ").capitalize(), value)
            for name, value in snapshot.provenance.items()
            if name != SCHEMA
        ),
        ("Captured", snapshot.captured_at),
        ("Real records", kinds) if unit == RECORDS else (unit.capitalize(), f"{snapshot.size:,}"),
        ("Snapshot", snapshot.sha256),
        ("Seed", str(manifest.seed)),
        *_stores(manifest, unit),
        ("Tasks", manifest.tasks_sha256),
    ]
    return Table("Provenance", ["What", "Value"], facts, labels=2)
