"""A study's whole graph, which ends in one report."""

import dagster as dg
from dagster_duckdb import DuckDBResource

from benchmark_assets.home.experiment import Experiment
from benchmark_assets.pipeline.audits import audit_asset
from benchmark_assets.pipeline.data import data_assets
from benchmark_assets.pipeline.measures import Prepare, measure_assets
from benchmark_assets.pipeline.reporting import audited, report_asset
from benchmark_assets.results.views import SETTINGS
from benchmark_resources.dagster_resources import outside_world


def assets_of(experiment: Experiment) -> list[dg.AssetsDefinition]:
    suites = experiment.study.suites
    data = [asset for name in suites for asset in data_assets(experiment, name)]
    measures = [asset for name in suites for asset in measure_assets(experiment, name)]
    audits = [audit_asset(experiment, name) for name in audited(experiment)]
    results = [asset.key for asset in (*measures, *audits) if asset.key.path[-1] not in ("answers", "grades")]
    return [*data, *measures, *audits, report_asset(experiment, results)]


def resources_of(experiment: Experiment, prepare: Prepare = lambda context, suite: None) -> dict[str, object]:
    """`prepare` does what must come before a partition that is materialized by itself."""
    return {
        "prepare": dg.ResourceDefinition.hardcoded_resource(prepare, "Builds a store that is missing."),
        **outside_world(experiment.study, experiment.home.ledger),
        "duckdb": DuckDBResource(database=":memory:", connection_config=SETTINGS),
    }


def definitions_of(experiment: Experiment, prepare: Prepare = lambda context, suite: None) -> dg.Definitions:
    assets = assets_of(experiment)
    return dg.Definitions(
        assets=[asset for asset in assets if not isinstance(asset, dg.AssetChecksDefinition)],
        asset_checks=[asset for asset in assets if isinstance(asset, dg.AssetChecksDefinition)],
        resources=resources_of(experiment, prepare),
        executor=dg.in_process_executor,
    )
