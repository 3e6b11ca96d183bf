"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.tables.grid import table_of_grid
from benchmark_tasks.data.readers.tables.settings import NONE, TableSettings
from benchmark_tasks.data.readers.tables.table import MAX_MEGABYTES, Table, Unsettled
from benchmark_tasks.data.rows import HEADER_WITHIN
from benchmark_tasks.data.text import read_text

# On a tie the first wins: a comma is the likeliest to stand inside a value.
SEPARATORS = "\t;,|"


def _open_quote(where: str, line: int, problem: str, choices: list[str]) -> Unsettled:
    return Unsettled(
        f"{where}, line {line}: {problem}. Check the quotes from there on, or set `table: {{quotes: none}}` "
        "if they are plain text.",
        "quotes",
        choices,
    )


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether the lines of a quoted cell are whole rows, as between a stray quote and an inch mark."""
    held = [cell for cell in cells if "\n" in cell]
    if len(cells) < 2 or len(held) != 1 or f"{separator} " in held[0]:
        return False
    lines = list(filter(None, separator.join(cells).split("\n")))
    whole = all(line.count(separator) == len(cells) - 1 for line in lines)
    return whole and (len(lines) > 2 or (len(lines) == 2 and held[0][-1].isdigit()))


def _rows(text: str, separator: str, where: str, quotes: str | None) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quotes == NONE else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and not quotes and _swallows_rows(cells, separator):
                problem = (
                    f"a quote opens here and closes in line {reader.line_num}, which makes one cell of what "
                    "look like rows (if it is one, set `table: {quotes: standard}`)"
                )
                raise _open_quote(where, line, problem, [NONE, "standard"])
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise CtxbenchError(
                f"{where}, line {line}: a cell is longer than the limit of {csv.field_size_limit():,} "
                "characters. Shorten it, or close its quote."
            ) from None
        raise _open_quote(where, line, str(error), [NONE]) from None


def _fit(head: str, separator: str, quotes: str) -> float:
    """How well a separator cuts the first rows into one number of cells."""
    widths: Counter[int] = Counter()
    with suppress(CtxbenchError):
        for _, cells in islice(_rows(head, separator, "", quotes), HEADER_WITHIN * 2):
            widths[len(cells)] += len(cells) > 1
    return max((count * (2 - 1 / width) for width, count in widths.items() if count), default=0)


def table_of_delimited(path: Path, settings: TableSettings) -> Table:
    text, where = read_text(path, MAX_MEGABYTES, settings.encoding), str(path)
    if "\0" in text:
        raise CtxbenchError(
            f"{where} holds NUL characters, so it is not {settings.encoding.upper()} text. Save it again as "
            "UTF-8, or set the suite's `encoding` to the one it has, such as `encoding: utf-16`."
        )
    if told := re.match(r'"?sep=([^"\n ])"?(?=\n)', text):
        separator, text = told[1], text[told.end() :]
    else:
        fits = {
            separator: _fit(text[: 2**20], separator, settings.quotes or "standard")
            for separator in SEPARATORS
        }
        separator = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
    rows = _rows(text, separator, where, settings.quotes)
    return table_of_grid(rows, settings, where, path.stem, separator)
