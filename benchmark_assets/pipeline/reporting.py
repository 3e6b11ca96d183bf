"""The one report, and the check that says whether it is still up to date."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.closing import Closing, Trouble
from benchmark_assets.pipeline.receipts import code_version
from benchmark_assets.pipeline.report_link import report_url
from benchmark_assets.pipeline.stages import hashes_of, plainly
from benchmark_assets.report.summary import Summary
from benchmark_assets.report.table import Table
from benchmark_assets.report.write import write_report
from benchmark_assets.results.advice.freshness import why_stale
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.views import Connection, attach, rows
from benchmark_partitions.cells import cells_of
from benchmark_resources.ledger import Ledger

REPORT = dg.AssetKey("report")
UP_TO_DATE = "up_to_date"

_FAILED_AUDITS = """
    select distinct suite, cell from stored.current semi join stored.faults using (attempt_id, finished_at)
    union all select suite, null from audits where outcome = 'failed' and failed = 0"""


def audited(experiment: Experiment) -> list[str]:
    return [name for name in experiment.study.suites if cells_of(experiment.study, name)]


def staleness(experiment: Experiment) -> str:
    """What is newer than the results, or nothing. Dagster itself sees no change to a file."""
    return " ".join(
        f"{name}: {each}" for name in experiment.study.suites for each in why_stale(experiment, name)
    )


def verdict_on(stale: str) -> dict[str, Any]:
    """The outcome of the check `up_to_date`."""
    description = f"{stale} Launch the job `measure`." if stale else "Nothing is newer than the results."
    return {"passed": not stale, "severity": dg.AssetCheckSeverity.WARN, "description": description}


def _in_brief(summary: Summary) -> Iterator[Table | str]:
    for suite in summary.suites:
        yield from suite.brief
        yield from filter(None, (*suite.cautions, suite.audited, *suite.alarms))
        if (advice := suite.advice).choice:
            lines = (advice.stale, f"{advice.line}. `ctxbench advise` says why.", " ".join(advice.caveats))
            yield from filter(None, lines)
    yield f"\n{summary.coverage}\n{summary.spending}"


def _closing(summary: Summary, connection: Connection) -> Closing:
    return Closing(
        shown=list(_in_brief(summary)),
        problems=[problem for suite in summary.suites for problem in suite.problems],
        alarms=[alarm for suite in summary.suites for alarm in suite.alarms],
        troubles=[Trouble(**row) for row in rows(connection, "from coverage where errors or budget_stops")],
        failed_audits=connection.execute(_FAILED_AUDITS).fetchall(),
    )


def _picks(summary: Summary) -> dict[str, str]:
    """With several suites, each name begins with its suite's."""
    found = {}
    for suite in summary.suites:
        advice, own = suite.advice, f"{suite.name}_" * (len(summary.suites) > 1)
        found[f"{own}pick"] = advice.choice.pick if advice.choice and advice.worked else advice.headline
        if advice.confidence and advice.worked:
            found[f"{own}confidence"] = advice.confidence
    return found


def report_asset(experiment: Experiment, results: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    home = experiment.home
    link = dg.MetadataValue.url(report_url(home))
    rule = "No data, task, prompt, plug-in or study has changed since, and the last run ended well."

    @dg.asset(
        key=REPORT,
        deps=results,
        group_name="report",
        code_version=code_version(experiment),
        metadata={"open": link},
        check_specs=[dg.AssetCheckSpec(UP_TO_DATE, asset=REPORT, description=rule)],
    )
    def report(
        duckdb: DuckDBResource, ledger: dg.ResourceParam[Ledger]
    ) -> Iterator[dg.MaterializeResult[Any]]:
        """One page, with Markdown and CSV beside it. It reads whatever is measured, and says what is not."""
        with plainly(), duckdb.get_connection() as connection:
            home.create()
            export_calls(ledger, home)
            for name in audited(experiment):  # in case the report alone is materialized
                audit_suite(experiment, name)
            attach(connection, home)
            written = write_report(experiment, connection)
            _closing(written, connection).keep_in(home)
            check = dg.AssetCheckResult(check_name=UP_TO_DATE, **verdict_on(staleness(experiment)))
        hashes = {
            f"{suite.name}_{key}": sha256
            for suite in written.suites
            for key, sha256 in hashes_of(suite.manifest).items()
        }
        page = dg.MetadataValue.path(home.report / "index.html")
        shown: dict[str, Any] = {
            "open": link,
            **_picks(written),
            "coverage": written.coverage,
            "page": page,
            **hashes,
        }
        yield dg.MaterializeResult(metadata=shown, check_results=[check])

    return report
