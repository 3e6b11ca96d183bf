"""One Parquet file for each partition, with declared types, written whole and then renamed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmark_assets.results.contract import columns_of
from benchmark_tasks.data.files import replacing

ROWS_AT_ONCE = 2000
BYTES_AT_ONCE = 2**23

Row = Mapping[str, Any]

_TYPES: dict[Any, pa.DataType] = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    list[str]: pa.list_(pa.string()),
}
_TYPES |= {hint | None: stored for hint, stored in _TYPES.items()}
_FIRST = (
    "attempt_id",
    "suite",
    "task_id",
    "scale",
    "repeat",
    "model",
    "strategy",
    "harness",
    "device",
    "status",
)


@cache
def schema_of(contract: type) -> pa.Schema:
    hints = columns_of(contract)
    names = dict.fromkeys([*(name for name in _FIRST if name in hints), *hints])
    return pa.schema([(name, _TYPES[hints[name]]) for name in names])


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, str))
        if len(batch) == ROWS_AT_ONCE or size > BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def write_rows(path: Path, contract: type, rows: Iterable[Row]) -> None:
    schema = schema_of(contract)
    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        for batch in _batches(rows):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def read_rows(path: Path, columns: Sequence[str] | None = None) -> Iterator[Row]:
    """Reads a few rows at a time, as they may be large. A column that an older file lacks is left out."""
    if path.exists():
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(200, [group], columns, use_threads=False):
                    yield from batch.to_pylist()


def count_rows(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows) if path.exists() else 0
