"""One table, saved in each format and in each of the ways that people and their programs save it."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from datetime import date, time


def typed(cell):
    """As a program would hold it. `007` stays text."""
    if re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", cell):
        return float(cell) if "." in cell else int(cell)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
        return date.fromisoformat(cell)
    if re.fullmatch(r"\d\d:\d\d", cell):
        return time.fromisoformat(cell)
    return {"": None, "yes": True, "no": False}.get(cell, cell)


def _columns(rows):
    """A column is typed if all of its cells are."""
    columns = {name: [typed(row[name]) for row in rows] for name in rows[0]}
    return {
        name: [row[name] or None for row in rows] if any(isinstance(cell, str) for cell in cells) else cells
        for name, cells in columns.items()
    }


def _typed(rows):
    columns = _columns(rows)
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def delimited(cell=lambda value: value, heading=str, above="", below="", around=list, **saving):
    def save(path, rows):
        grid = [list(map(heading, rows[0])), *([cell(value) for value in row.values()] for row in rows)]
        dialect = {"lineterminator": "\n", **saving}
        with path.open("w", encoding=dialect.pop("encoding", "utf-8"), newline="") as file:
            file.write(above)
            csv.writer(file, **dialect).writerows(around(grid))
            file.write(below)

    return save


def dates(form):
    return lambda cell: format(typed(cell), form) if isinstance(typed(cell), date) else cell


def numbers(marks):
    def spelt(cell):
        whole, point, part = cell.partition(".")
        if type(typed(cell)) not in (int, float):
            return cell
        return f"{int(whole):,}{point}{part}".translate({ord(","): marks[0], ord("."): marks[1]})

    return spelt


def _gappy(grid):
    return [row for at, cells in enumerate(grid) for row in [["", *cells, ""], [], [""] * 4][: 1 + at % 3]]


def _indexed(grid):
    return [[str(at - 1) if at else "", *cells] for at, cells in enumerate(grid)]


def workbook(path, rows):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Sheet2")
    for row in [["Exported from the main system"], [], list(rows[0]), *map(dict.values, _typed(rows))]:
        sheet.append([None, *row])
    book.save(path)


def parquet(path, rows):
    import pyarrow
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table(_columns(rows)), path)


def sqlite(path, rows):
    plain = [
        [str(cell) if isinstance(cell, date | time) else cell for cell in row.values()]
        for row in _typed(rows)
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE data ({', '.join(rows[0])})")
        database.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(rows[0]))})", plain)


def json_document(path, rows):
    path.write_text(json.dumps({"count": len(rows), "results": _typed(rows)}, default=str, indent=1))


def json_lines(path, rows):
    present = ({key: cell for key, cell in row.items() if cell is not None} for row in _typed(rows))
    path.write_text("".join(json.dumps(row, default=str, sort_keys=True) + "\n" for row in present))


def _german(cell):
    return numbers(".,")(dates("%d.%m.%Y")(cell))


FORMS = {
    "clean.csv": delimited(),
    "tabs.tsv": delimited(delimiter="\t"),
    "windows.csv": delimited(encoding="utf-8-sig", lineterminator="\r\n", quoting=csv.QUOTE_ALL),
    "german.csv": delimited(_german, delimiter=";"),
    "french.csv": delimited(numbers("\u202f,"), above="sep=;\n", delimiter=";"),
    "american.csv": delimited(lambda cell: numbers(",.")(dates("%m/%d/%Y")(cell))),
    "months.csv": delimited(dates("%a, %d %B %Y")),
    "midnight.csv": delimited(dates("%Y-%m-%dT00:00:00Z")),
    "title.csv": delimited(above="Export, March 2025\nPrepared by:,Ann\n\n", below="\nEnd of report\n"),
    "gaps.csv": delimited(around=_gappy),
    "headings.csv": delimited(lambda cell: f" {cell} ", lambda name: name.replace("_", " ").upper()),
    "pandas.csv": delimited(lambda cell: {"yes": "True", "no": "False"}.get(cell, cell), around=_indexed),
    "excel.xlsx": workbook,
    "document.json": json_document,
    "lines.jsonl": json_lines,
    "columns.parquet": parquet,
    "database.sqlite": sqlite,
}


def saved(folder, name, rows, form):
    """Saved as parts-german.csv, for example."""
    FORMS[form](path := folder / f"{name}-{form}", rows)
    return path
