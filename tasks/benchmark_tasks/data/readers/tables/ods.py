"""What an OpenDocument sheet holds beside its values: how cells are shown, their formulas and their spans."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse

from benchmark_tasks.data.readers.tables.table import refuse_oversize

CONTENT = "content.xml"

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_BARE = re.compile(r"-?\d*[.,]?\d+(E[-+]?\d+)?")


@dataclass(frozen=True)
class Cell:
    """`value` replaces the stored one, `shown` is its spelling, and `rows` is how far it is merged down."""

    value: str = ""
    shown: str = ""
    is_formula: bool = False
    rows: int = 1


def _count(element: Element, name: str) -> int:
    return int(element.get(f"{_TABLE}number-{name}", 1))


def _spelt(kind: str, stored: str, text: str) -> tuple[str, str]:
    """As in an .xlsx, a percentage counts in per cent, and leading zeros make a code."""
    shown = text if re.search(r"\d", text) and text != stored else ""
    if kind == "percentage":
        return f"{Decimal(f'{float(stored):.15g}').scaleb(2).normalize():f}%", shown
    if _BARE.fullmatch(shown) and ("E" in shown or float(shown.replace(",", ".")) != float(stored)):
        return "", ""  # it may have been rounded only to fit its column
    return (shown, "") if re.fullmatch(r"0\d+", shown) else ("", shown)


def _cell(element: Element) -> Cell:
    kind, stored = element.get(f"{_OFFICE}value-type", ""), element.get(f"{_OFFICE}value")
    text = " ".join(" ".join("".join(each.itertext()) for each in element.findall(f"{_TEXT}p")).split())
    rows = _count(element, "rows-spanned") if _count(element, "columns-spanned") == 1 else 1
    if element.get(_CALC_TYPE) == "error":
        return Cell(text, rows=rows)
    if (formula := element.get(f"{_TABLE}formula")) and not kind and element.find(f"{_TEXT}p") is None:
        return Cell(formula.removeprefix("of:"), is_formula=True, rows=rows)
    return Cell(*_spelt(kind, stored, text), rows=rows) if stored else Cell(rows=rows)


def marked_cells(path: Path, sheet: str) -> Iterator[tuple[int, int, Cell]]:
    """The cells that are more than their stored value, with their row's number, from 1, and place, from 0."""
    with zipfile.ZipFile(path) as archive, archive.open(CONTENT) as content:
        name, number, width = None, 1, 0
        for event, element in iterparse(content, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if name == sheet:
                    return
                name, number = element.get(f"{_TABLE}name") if event == "start" else None, 1
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                at, down = 0, _count(element, "rows-repeated")
                for each in element if name == sheet else ():
                    across = _count(each, "columns-repeated")
                    if (cell := _cell(each)) != Cell():
                        height, width = number + down - 1, max(width, at + across)
                        refuse_oversize(height - 1, width, f"{path}, sheet {sheet}")
                        for place in product(range(number, number + down), range(at, at + across)):
                            yield *place, cell
                    at += across
                number += down
                element.clear()
