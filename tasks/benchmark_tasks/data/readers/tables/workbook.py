"""A sheet of a workbook. Calamine reads the values of every format, and openpyxl what else an .xlsx holds."""

import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from math import isfinite
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.tables import ods
from benchmark_tasks.data.readers.tables.grid import table_of_grid
from benchmark_tasks.data.readers.tables.json_rows import cell_text
from benchmark_tasks.data.readers.tables.number_formats import formatted
from benchmark_tasks.data.readers.tables.settings import TableSettings
from benchmark_tasks.data.readers.tables.stored import MAX_UNPACKED_MEGABYTES, chosen, whole
from benchmark_tasks.data.readers.tables.table import Table, looks_grouped, refuse_oversize
from benchmark_tasks.data.text import refuse_above

_BOOK = "xl/workbook.xml"


@dataclass
class _Sheet:
    """Rows are keyed by their number, from 1, and cells by their place, from 0."""

    name: str
    title: str
    notes: dict[str, str]
    rows: dict[int, list[str]]
    texts: set[str]
    merged: list[tuple[int, int, int]]  # the first row, last row and place of each merged column
    shown: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    unstored: set[str] = field(default_factory=set)

    def get(self, number: int, at: int) -> str:
        return "".join(self.rows.get(number, ())[at : at + 1])

    def put(self, number: int, at: int, cell: str) -> None:
        row = self.rows.setdefault(number, [])
        row += [""] * (at + 1 - len(row))
        row[at] = cell

    def unmerge(self) -> None:
        """A cell merged down a column holds for each of its rows."""
        for first, last, at in self.merged:
            for number in range(first + 1, last + 1) if self.get(first, at) else ():
                self.put(number, at, self.get(first, at))
                if at in self.shown[first]:
                    self.shown[number][at] = self.shown[first][at]

    def grid(self, where: str) -> Iterator[tuple[int, list[str]]]:
        """The sheet's rows. Without the empty columns on the left."""
        width = max(map(len, self.rows.values()), default=0)
        refuse_oversize(len(self.rows) - 1, width, where)
        left = next((at for at in range(width) if any(self.get(number, at) for number in self.rows)), 0)
        for number, cells in self.shown.items():
            self.shown[number] = {at - left: cell for at, cell in cells.items()}
        return iter([(number, (row + [""] * width)[left:width]) for number, row in sorted(self.rows.items())])


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # A spreadsheet shows 15 digits.
    return str(value).upper() if isinstance(value, bool) else cell_text(whole(value), "")


def _cells(path: Path, name: str, *, stored: bool) -> Iterator[Any]:
    """The cells that are not empty, with their formulas or with the values that are `stored` for those."""
    import openpyxl

    with path.open("rb") as file, closing(openpyxl.load_workbook(file, True, data_only=stored)) as book:
        book[name].reset_dimensions()
        for row in book[name].iter_rows():
            yield from (cell for cell in row if cell.value is not None or cell.data_type != "n")


def _add_formats(sheet: _Sheet, path: Path, uncalculated: bool) -> None:
    """A program that writes a formula and does not work it out stores nothing for it, or 0."""
    formulas: dict[tuple[int, int], Any] = {}
    for cell in _cells(path, sheet.name, stored=False):
        place = (cell.row, cell.column - 1)
        text = sheet.get(*place)
        if cell.data_type == "e":
            sheet.put(*place, cell.value or "")
        elif cell.data_type == "f" and (not text or (uncalculated and text == "0")):
            formulas[place] = cell
        elif cell.data_type in ("n", "f") and cell.number_format != "General":
            try:
                number = float(text)
            except ValueError:
                continue
            if isfinite(number) and (found := formatted(number, cell.number_format)):
                sheet.put(*place, found[0])
                sheet.shown[cell.row][cell.column - 1] = found[1]
    for cell in _cells(path, sheet.name, stored=True) if formulas else ():
        # The formula gave an error or an empty text.
        if cell.data_type != "n" and formulas.pop(place := (cell.row, cell.column - 1), None):
            sheet.put(*place, cell.value if cell.data_type == "e" and cell.value else "")
    for place, cell in formulas.items():
        sheet.put(*place, formula := str(getattr(cell.value, "text", cell.value)).strip())
        sheet.unstored.add(formula)


def _add_ods_formats(sheet: _Sheet, path: Path) -> None:
    last = max(sheet.rows, default=0)
    for number, at, cell in ods.marked_cells(path, sheet.name):
        if cell.value:
            sheet.put(number, at, cell.value)
        if cell.shown:
            sheet.shown[number][at] = cell.shown
        if cell.is_formula:
            sheet.unstored.add(cell.value)
        if cell.rows > 1:
            sheet.merged.append((number, min(number + cell.rows - 1, last), at))


def _is_ods(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return ods.CONTENT in archive.namelist()


def _worksheets(book: CalamineWorkbook) -> dict[str, bool]:
    """Whether each is visible, by its name."""
    sheets = (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
    return {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}


def _chosen_sheet(book: CalamineWorkbook, path: Path, given: str | None) -> _Sheet:
    sheets = _worksheets(book)
    visible, hidden = ([name for name in sheets if sheets[name] == seen] for seen in (True, False))
    name, title, notes = chosen(
        path, "sheet", visible, lambda each: book.get_sheet_by_name(each).height, given, hidden
    )
    found = book.get_sheet_by_name(name)
    refuse_oversize(found.height - 1, found.width, f"{path}, sheet {name}")
    top, left = found.start or (0, 0)
    values = found.to_python()
    cells = ([""] * left + list(map(_text, row)) for row in values)
    texts = {str(value) for row in values for value in row if looks_grouped(value)}
    merged = [
        (first + 1, min(last + 1, top + found.height), at)
        for (first, at), (last, end) in found.merged_cell_ranges or ()
        if at == end
    ]
    return _Sheet(name, title, notes, dict(enumerate(cells, top + 1)), texts, merged)


def _book_part(path: Path) -> bytes:
    """An .xlsx's own settings. Refuses any workbook that is too large unpacked."""
    if not zipfile.is_zipfile(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_above(unpacked, MAX_UNPACKED_MEGABYTES, f"{path}, unpacked,")
        return archive.read(_BOOK) if _BOOK in archive.namelist() else b""


@contextmanager
def _opened(path: Path) -> Iterator[tuple[CalamineWorkbook, bytes]]:
    """The workbook, and its own settings if it is an .xlsx."""
    try:
        xlsx = _book_part(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book, xlsx
    except (CtxbenchError, OSError):
        raise
    except Exception as error:  # A damaged archive fails in many ways.
        raise CtxbenchError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx, with no password."
        ) from None


def table_of_workbook(path: Path, settings: TableSettings) -> Table:
    with _opened(path) as (book, xlsx):
        sheet = _chosen_sheet(book, path, settings.rows)
    unread = ""
    try:
        if xlsx:
            with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would not save again
                _add_formats(sheet, path, uncalculated=b'fullCalcOnLoad="1"' in xlsx)
        elif _is_ods(path):
            _add_ods_formats(sheet, path)
        else:
            unread = "it is in a binary format"
    except CtxbenchError:
        raise
    except Exception as error:  # both are stricter than calamine, and openpyxl has no error of its own
        unread = str(error) or type(error).__name__
    if unread:
        sheet.notes["warning"] = (
            f"{path}: its number formats and formulas cannot be read ({unread}), so cells are shown as they "
            "are stored, such as 0.065 for 6.5%. Save it again as .xlsx in a spreadsheet program."
        )
    sheet.unmerge()
    where = f"{path}, sheet {sheet.name}"
    name = sheet.name if sheet.title.startswith(sheet.name) else path.stem
    table = table_of_grid(sheet.grid(where), settings, where, sheet.title, shown=sheet.shown)
    warning = table.provenance.get("warning", "")
    table = replace(table, name=name, provenance=sheet.notes, texts=sheet.texts).warned(warning)
    rows = [*table.rows, *table.totals]
    if columns := some(key for key in table.columns if any(row[key] in sheet.unstored for row in rows)):
        return table.warned(
            f"{where}: the formulas in {columns} have no stored values, so the formulas are shown. Open the "
            "file in a spreadsheet program and save it."
        )
    return table


def tables_of_workbook(path: Path, settings: TableSettings) -> tuple[list[Table], list[str]]:
    """Each visible sheet that holds a table, and warnings. Beside a table, one column alone is notes."""
    with _opened(path) as (book, _):
        sheets = _worksheets(book)
        filled = [name for name in sheets if book.get_sheet_by_name(name).height]
    visible = [name for name in filled if sheets[name]]
    tables, faults = [], []
    for name in visible if len(visible) > 1 else ():
        try:
            table = table_of_workbook(path, settings.model_copy(update={"rows": name}))
        except CtxbenchError as error:
            faults.append(f"Left out a sheet that cannot be read. {error}")
        else:
            tables += [table] * (len(table.columns) > 1)
    read = [table.name for table in tables] or visible
    others = some(name for name in filled if name not in read)
    said = f"{path}: left out the sheets that are hidden or hold no table: {others}. See `table.rows`."
    return tables or [table_of_workbook(path, settings)], [said] * bool(others) + faults
