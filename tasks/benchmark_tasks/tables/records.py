from benchmark_tasks.sources.capture import Capture
from benchmark_tasks.tables.settings import TableSettings
from benchmark_tasks.tables.table import Table


def to_records(table: Table, settings: TableSettings) -> Capture:
    raise NotImplementedError
