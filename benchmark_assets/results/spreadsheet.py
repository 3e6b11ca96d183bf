"""CSV in which text stays text."""

import csv
import json
import re
from itertools import chain
from typing import IO

from benchmark_assets.results.views import Connection

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def _cell(value: object) -> object:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def write_query(file: IO[str], connection: Connection, sql: str) -> None:
    """Writes a query as CSV. Null is empty, and text that a spreadsheet would run gets an apostrophe."""
    writer = csv.writer(file, lineterminator="\n")
    quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(column[0] for column in connection.execute(sql).description)
    for row in chain.from_iterable(iter(lambda: connection.fetchmany(500), [])):
        cells = [_cell(value) for value in row]
        # With these line ends, Python before 3.13 leaves a carriage return unquoted.
        (quoting if any(isinstance(cell, str) and "\r" in cell for cell in cells) else writer).writerow(cells)
