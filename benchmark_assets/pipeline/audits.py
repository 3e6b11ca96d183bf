"""A suite's audits, each an asset check. None blocks: the report must be written to say what failed."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from benchmark_assets.experiment import Experiment
from benchmark_assets.pipeline.stages import group_of, key_of, plainly
from benchmark_assets.results.audits import AUDITS
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.parquet import Row
from benchmark_resources.ledger import Ledger
from benchmark_tasks.suite_folder import SuiteFolder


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


def _hashes(folder: SuiteFolder) -> dict[str, str]:
    if not folder.is_built():
        return {}
    manifest = folder.manifest()
    return {
        "snapshot_sha256": manifest.snapshot.sha256,
        **{f"store_sha256_at_{store.scale}": store.sha256 for store in manifest.stores},
        "tasks_sha256": manifest.tasks_sha256,
    }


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
            hashes = _hashes(experiment.home.suite(name))
        yield dg.MaterializeResult(
            metadata={**{verdict["audit"]: verdict["outcome"] for verdict in verdicts}, **hashes},
            check_results=list(map(_check, verdicts)),
        )

    return audits
