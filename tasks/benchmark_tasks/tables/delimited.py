"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from benchmark_tasks.errors import CtxbenchError
from benchmark_tasks.reading.table import HEADER_WITHIN
from benchmark_tasks.tables.grid import table_of_grid
from benchmark_tasks.tables.settings import TableSettings
from benchmark_tasks.tables.table import Table

# On a tie the first wins: a comma is the likeliest to stand inside a value.
SEPARATORS = "\t;,|"


def _rows(text: str, separator: str, where: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise CtxbenchError(f"{where}, line {line}: {error}. Check the quotes from there on.") from None


def _fit(head: str, separator: str) -> float:
    """How well a separator cuts the first rows into one number of cells."""
    widths: Counter[int] = Counter()
    with suppress(CtxbenchError):
        for _, cells in islice(_rows(head, separator, ""), HEADER_WITHIN * 2):
            widths[len(cells)] += len(cells) > 1
    return max((count * (2 - 1 / width) for width, count in widths.items() if count), default=0)


def table_of_text(text: str, settings: TableSettings, where: str, title: str) -> Table:
    if "\0" in text:
        raise CtxbenchError(f"{where} is not UTF-8 text. Save it again as UTF-8.")
    if told := re.match(r'"?sep=([^"\n])"?(?=\n)', text):
        separator, text = told[1], text[told.end() :]
    else:
        fits = {separator: _fit(text[: 2**20], separator) for separator in SEPARATORS}
        separator = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    return table_of_grid(_rows(text, separator, where), settings, where, title, separator)
