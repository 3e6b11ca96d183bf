"""Parquet, and what the readers of binary files share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables.json_rows import table_of_objects
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.table import Table, refuse_oversize
from benchmark_tasks.data.text import refuse_above

MAX_UNPACKED_MEGABYTES = 1024


def chosen(
    path: Path,
    noun: str,
    names: Sequence[str],
    size: Callable[[str], int],
    given: str | None,
    spare: Sequence[str],
) -> tuple[str, str, dict[str, str]]:
    """The sheet or table to read, its title, and what was assumed. A `spare` one is read only by name."""
    if given is not None:
        every = [*names, *spare]
        name = given if given in every else {each.casefold(): each for each in every}.get(given.casefold())
        if name is None:
            raise CtxbenchError(
                f"{path} has no {noun} `{given}`. Set `table.rows` to one of {some(every, 30)}."
            )
        return name, f"{name} {path.stem}", {}
    sizes = {name: count for name in names if (count := size(name))}
    if not sizes:
        raise CtxbenchError(f"{path} has no {noun} with rows in it. Check that the export is complete.")
    name = max(sizes, key=sizes.__getitem__)
    if others := some(each for each in sizes if each != name):
        note = f"Read the longest {noun}, `{name}`. For {others}, set `rows`."
        return name, f"{name} {path.stem}", {"rows": note}
    return name, f"{path.stem} {name}", {}


def whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else value


def table_of_parquet(path: Path, settings: TableSettings) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    binary: dict[str, None] = {}

    def values(name: str, column: Any) -> Iterator[object]:
        if column.type == pa.float32():  # Widened to a double, its 0.1 would be 0.10000000149.
            column = column.cast(pa.string()).cast(pa.float64())
        elif column.type in (pa.binary(), pa.large_binary()):  # Hive and Impala save text so.
            with suppress(pa.ArrowInvalid):
                column = column.cast(pa.large_string())
        cells = column.to_pylist()
        if any(isinstance(cell, bytes) for cell in cells):
            binary[name] = None
        return map(whole, cells)

    def rows(file: Any) -> Iterator[dict[str, Any]]:
        size = 0
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in file.iter_batches(batch_size=1024, columns=names):
            size += batch.nbytes
            refuse_above(size, MAX_UNPACKED_MEGABYTES, f"{path}, unpacked,")
            for cells in zip(*map(values, batch.schema.names, batch.columns), strict=True):
                yield dict(zip(batch.schema.names, cells, strict=True))

    try:
        with path.open("rb") as opened, pq.ParquetFile(opened) as file:
            refuse_oversize(file.metadata.num_rows, file.metadata.num_columns, str(path))
            numbered = ((f"row {number}", row) for number, row in enumerate(rows(file), 1))
            table = table_of_objects(numbered, str(path), path.stem)
    except (pa.ArrowException, OverflowError) as error:
        raise CtxbenchError(f"{path} cannot be read as Parquet ({error}). Export it again.") from None
    if not binary:
        return table
    empty = {column: "" for column, heading in table.headings.items() if heading in binary}
    table = replace(table, rows=[{**row, **empty} for row in table.rows])
    return table.warned(f"{path}: left out the columns that hold bytes and not text: {some(binary)}.")
