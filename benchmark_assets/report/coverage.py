"""What is measured, what went wrong, what it came from and what it all cost."""

from benchmark_assets.report.table import Table, at_least, dollars, figure
from benchmark_assets.results.views import Connection, rows
from benchmark_partitions.study import Study
from benchmark_tasks.errors import some
from benchmark_tasks.suite_folder import Manifest

MOST_REASONS = 10


def coverage_line(connection: Connection) -> str:
    sql = "select stage, sum(measured), sum(planned) from coverage group by stage order by stage desc"
    counts = connection.execute(sql).fetchall()
    if not any(measured for _, measured, _ in counts):
        return "Nothing is measured yet."
    nouns = {"retrieval": "retrieval measurements", "answers": "attempts"}
    line = " and ".join(f"{done:,} of {planned:,} {nouns[stage]}" for stage, done, planned in counts) + "."
    [[waiting]] = connection.execute("select count(*) from attempts where resumable").fetchall()
    if waiting:
        line += f" The next run takes up {waiting:,} that stopped early. Until then they count as not right."
    return line


def spending_line(connection: Connection, study: Study) -> str:
    sql = """select count(*), coalesce(sum(usd), 0), coalesce(sum(usd) filter (cost_known), 0),
        count(*) filter (not cost_known), count(*) filter (state <> 'replied') from calls"""
    calls, charged, known, unknown, failed = connection.execute(sql).fetchall()[0]
    line = f"This home has made {calls:,} model call{'s' * (calls != 1)}"
    line += f" ({failed:,} with no reply), " if failed else ", "
    line += f"for {at_least(dollars(known), unknown > 0)} USD at list prices. "
    if unknown:
        line += f"With {unknown:,} of unknown cost, the budget was charged {dollars(charged)} USD. "
    return f"{line}The cap is {study.budget.usd:f} USD."


def coverage_table(connection: Connection, suite: str) -> Table:
    found = rows(connection, "from coverage where suite = ? order by stage desc, key", suite)
    return Table.of(
        "Coverage",
        (
            (
                {"Stage": row["stage"], "Partition": row["key"]},
                {
                    "Planned": figure(row["planned"]),
                    "Measured": figure(row["measured"]),
                    "Errors": figure(row["errors"]),
                    "Budget stops": figure(row["budget_stops"]),
                },
            )
            for row in found
        ),
    )


def problems(connection: Connection, suite: str) -> list[str]:
    """The commonest reasons for errors and budget stops."""
    sql = f"""
        select count(*) as count, what, list(distinct key order by key) as keys, reason from (
            select 'measurement' as what, strategy as key, error as reason
            from retrieval where suite = $1 and error is not null
            union all
            select 'attempt', cell, reason
            from attempts where suite = $1 and status in ('error', 'budget_stop')
        ) group by what, reason order by count desc, what, reason limit {MOST_REASONS}"""
    return [
        f"{count:,} {what}{'s' * (count != 1)} in {some(keys, 2)}: {reason}"
        for count, what, keys, reason in connection.execute(sql, [suite]).fetchall()
    ]


def provenance_table(manifest: Manifest) -> Table:
    snapshot = manifest.snapshot
    facts = [
        ("Source", snapshot.source),
        *((name.replace("_", " ").capitalize(), value) for name, value in snapshot.provenance.items()),
        ("Captured", snapshot.captured_at),
        ("Real records", ", ".join(f"{count:,} {kind}" for kind, count in snapshot.counts.items())),
        ("Snapshot", snapshot.sha256),
        ("Seed", str(manifest.seed)),
        *((f"Store of {store.size:,}", store.sha256) for store in manifest.stores),
        ("Tasks", manifest.tasks_sha256),
    ]
    return Table("Provenance", ["What", "Value"], facts, labels=2)
