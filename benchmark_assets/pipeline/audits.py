"""A suite's audits, each an asset check. None blocks: the report must be written to say what failed."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.stages import group_of, hashes_of, key_of, plainly
from benchmark_assets.results.audits import AUDITS
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.parquet import Row
from benchmark_resources.ledger import Ledger
from benchmark_tasks.data.files import digest


def _check(verdict: Row) -> dg.AssetCheckResult:
    """Dagster has no third outcome, so an audit that could not tell is a warning."""
    outcome = verdict["outcome"]
    return dg.AssetCheckResult(
        check_name=verdict["audit"],
        passed=outcome == "passed",
        severity=dg.AssetCheckSeverity.WARN if outcome == "could not tell" else dg.AssetCheckSeverity.ERROR,
        description=f"{outcome.capitalize()}. {verdict['reason'] or ''}".strip(),
        metadata={name: verdict[name] for name in ("outcome", "passed", "failed", "could_not_tell")},
    )


def audit_asset(experiment: Experiment, name: str) -> dg.AssetsDefinition:
    key = key_of(name, "audits")

    @dg.asset(
        key=key,
        group_name=group_of(name),
        deps=[key_of(name, "grades")],
        check_specs=[dg.AssetCheckSpec(audit, asset=key, description=rule) for audit, rule in AUDITS.items()],
    )
    def audits(ledger: dg.ResourceParam[Ledger]) -> Iterator[dg.MaterializeResult[Any]]:
        """One row per audit, over every cell's recorded requests and replies. A failure invalidates rows."""
        with plainly():
            experiment.home.create()
            export_calls(ledger, experiment.home)
            verdicts = audit_suite(experiment, name)
            folder = experiment.home.suite(name)
            hashes = hashes_of(folder.manifest()) if folder.is_built() else {}
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(digest(verdicts)),
            metadata={**{verdict["audit"]: verdict["outcome"] for verdict in verdicts}, **hashes},
            check_results=list(map(_check, verdicts)),
        )

    return audits
