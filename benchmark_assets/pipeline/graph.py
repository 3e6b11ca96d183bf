"""A study's whole graph, which ends in one report."""

from collections.abc import Sequence
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.audits import audit_asset
from benchmark_assets.pipeline.data import data_assets
from benchmark_assets.pipeline.measures import measure_assets
from benchmark_assets.pipeline.stages import hashes_of, plainly
from benchmark_assets.report.write import write_report
from benchmark_assets.results.audits.suite import audit_suite
from benchmark_assets.results.calls import export_calls
from benchmark_assets.results.views import SETTINGS, attach
from benchmark_partitions.cells import cells_of
from benchmark_resources.dagster_resources import outside_world
from benchmark_resources.ledger import Ledger


def audited(experiment: Experiment) -> list[str]:
    return [name for name in experiment.study.suites if cells_of(experiment.study, name)]


def _report(experiment: Experiment, results: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(deps=results, group_name="report")
    def report(duckdb: DuckDBResource, ledger: dg.ResourceParam[Ledger]) -> dg.MaterializeResult[Any]:
        """One page, with Markdown and CSV beside it. It reads whatever is measured, and says what is not."""
        home = experiment.home
        with plainly(), duckdb.get_connection() as connection:
            home.create()
            export_calls(ledger, home)
            for name in audited(experiment):  # in case the report alone is materialized
                audit_suite(experiment, name)
            attach(connection, home)
            written = write_report(experiment, connection)
        hashes = {
            f"{suite.name}_{key}": sha256
            for suite in written.suites
            for key, sha256 in hashes_of(suite.manifest).items()
        }
        page = dg.MetadataValue.path(home.report / "index.html")
        return dg.MaterializeResult(metadata={"page": page, "coverage": written.coverage, **hashes})

    return report


def assets_of(experiment: Experiment) -> list[dg.AssetsDefinition]:
    suites = experiment.study.suites
    data = [asset for name in suites for asset in data_assets(experiment, name)]
    measures = [asset for name in suites for asset in measure_assets(experiment, name)]
    audits = [audit_asset(experiment, name) for name in audited(experiment)]
    results = [asset.key for asset in (*measures, *audits) if asset.key.path[-1] not in ("answers", "grades")]
    return [*data, *measures, *audits, _report(experiment, results)]


def resources_of(experiment: Experiment) -> dict[str, object]:
    return {
        **outside_world(experiment.study, experiment.home.ledger),
        "duckdb": DuckDBResource(database=":memory:", connection_config=SETTINGS),
    }


def definitions_of(experiment: Experiment) -> dg.Definitions:
    assets = assets_of(experiment)
    return dg.Definitions(
        assets=[asset for asset in assets if not isinstance(asset, dg.AssetChecksDefinition)],
        asset_checks=[asset for asset in assets if isinstance(asset, dg.AssetChecksDefinition)],
        resources=resources_of(experiment),
        executor=dg.in_process_executor,
    )
