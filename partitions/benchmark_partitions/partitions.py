"""Dagster's partitions for a study."""

from collections.abc import Sequence

import dagster as dg

from benchmark_partitions.cells import cells_of
from benchmark_partitions.study import Study


def strategy_partitions(strategies: Sequence[str]) -> dg.StaticPartitionsDefinition:
    return dg.StaticPartitionsDefinition(strategies)


def cell_partitions(study: Study, suite: str) -> dg.StaticPartitionsDefinition:
    return dg.StaticPartitionsDefinition([cell.key for cell in cells_of(study, suite)])
