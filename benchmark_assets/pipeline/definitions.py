"""What Dagster loads: the study that the home remembers, else the default one. It opens no data."""

from functools import partial

import dagster as dg

from benchmark_assets.home.experiment import Experiment, recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.graph import definitions_of
from benchmark_assets.pipeline.jobs import measure_job, prepare_if_missing
from benchmark_assets.pipeline.refreshing import refreshing
from benchmark_assets.pipeline.sensors import new_results_sensor, stale_results_sensor


def all_definitions(experiment: Experiment) -> dg.Definitions:
    sensors = [new_results_sensor(experiment), stale_results_sensor(experiment)]
    return dg.Definitions.merge(
        definitions_of(experiment, partial(prepare_if_missing, experiment)),
        dg.Definitions(jobs=[measure_job(experiment)], sensors=sensors),
        refreshing(experiment),
    )


@dg.definitions
def defs() -> dg.Definitions:
    experiment = recall(Home.last())
    experiment.load_keys()
    return all_definitions(experiment)
