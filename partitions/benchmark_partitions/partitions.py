import dagster as dg

from benchmark_partitions.cells import cells_of
from benchmark_partitions.study import Study


def strategy_partitions(study: Study, suite: str) -> dg.StaticPartitionsDefinition:
    return dg.StaticPartitionsDefinition(study.strategies_of(suite))


def cell_partitions(study: Study, suite: str) -> dg.StaticPartitionsDefinition:
    return dg.StaticPartitionsDefinition([cell.key for cell in cells_of(study, suite)])
