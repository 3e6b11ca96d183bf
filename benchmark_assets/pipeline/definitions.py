"""What Dagster loads: the study that the home remembers, else the default one. It opens no data."""

import dagster as dg

from benchmark_assets.home.experiment import recall
from benchmark_assets.home.folder import Home
from benchmark_assets.pipeline.graph import definitions_of
from benchmark_assets.pipeline.refreshing import refreshing


@dg.definitions
def defs() -> dg.Definitions:
    experiment = recall(Home.last())
    experiment.load_keys()
    return dg.Definitions.merge(definitions_of(experiment), refreshing(experiment))
