"""Delimited text as people save it: any usual separator, a title above the header, empty rows.

This streams files whose columns are known, and finds the header by their names. `readers.tables.delimited`
reads any table, so it must hold the file and infer the header from the cells.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from benchmark_tasks.data.errors import CtxbenchError, some

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().casefold())


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [column_name(cell) for cell in cells]


def _find_header(head: list[str], required: Collection[str], name: object) -> tuple[int, str, list[str]]:
    """The header is the first line that names every required column."""
    readings = [(at, sep, _cells(line, sep)) for at, line in enumerate(head) for sep in SEPARATORS]
    if not any(line.strip() for line in head):
        raise CtxbenchError(f"{name} is empty. It needs a header with {some(required)}.")
    best = max(readings, key=lambda found: (len(set(required) & set(found[2])), -found[0], len(found[2])))
    if missing := [column for column in required if column not in best[2]]:
        raise CtxbenchError(f"{name} has no column {some(missing)}. Add it to the header.")
    if twice := [column for column, count in Counter(best[2]).items() if column and count > 1]:
        raise CtxbenchError(
            f"{name}, line {best[0] + 1}: the column {some(twice)} is there twice. Remove one."
        )
    return best


def _mismatch(name: object, line: int, separator: str) -> CtxbenchError:
    return CtxbenchError(
        f"{name}, line {line}: the row's cells do not match the header. "
        f"Complete or remove the row, and put quotes around any value that holds {separator!r}."
    )


def read_rows(
    lines: Iterable[str], required: Collection[str], name: object
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yields each row's line number and its cells by column. Every cell stays text."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_WITHIN))
    line = 0
    widths: dict[int, int] = {}
    try:
        at, separator, header = _find_header(head, required, name)
        line = at + 1
        needed = max(header.index(column) for column in required) + 1
        unnamed = [place for place, column in enumerate(header) if not column and place > needed - 1]
        reader = csv.reader(
            chain(head[at + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True
        )
        for row in reader:
            start, line = line + 1, at + 1 + reader.line_num
            cells = [cell.strip() for cell in row]
            if not any(cells) or (
                cells[0].casefold() == header[0] and list(map(column_name, cells)) == header
            ):
                continue
            widths.setdefault(len(cells), start)
            stray = cells[len(header) :] + [cells[place] for place in unnamed if place < len(cells)]
            if len(cells) < needed or any(stray):
                raise _mismatch(name, start, separator)
            # An unquoted separator can push an empty cell off the end. A width that all share is harmless.
            if len(widths) > 1 and max(widths) > len(header):
                raise _mismatch(name, widths[max(widths)], separator)
            yield start, {column: cell for column, cell in zip(header, cells, strict=False) if column}
    except csv.Error as error:
        raise CtxbenchError(f"{name}, line {line + 1}: {error}. Check the quotes from there on.") from None
