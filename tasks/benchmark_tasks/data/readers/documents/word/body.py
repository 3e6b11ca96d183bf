"""A Word document's paragraphs and tables, in order. Notes and text boxes follow what points to them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from benchmark_tasks.data.readers.documents.document import Block, flat
from benchmark_tasks.data.readers.documents.table import MOST_COLUMNS, repeated, row_text, table_blocks
from benchmark_tasks.data.readers.documents.word.runs import Runs
from benchmark_tasks.data.readers.documents.word.styles import (
    Element,
    Numbering,
    child,
    is_on,
    name_of,
    number,
    value,
)

# Content controls and tracked insertions may stand around paragraphs, rows and cells.
_WRAPPERS = {"sdt", "sdtContent", "customXml", "ins", "moveTo", "AlternateContent", "Choice"}
_BOLD_LEVEL = 10
_LONGEST_BOLD_HEADING = 80


@dataclass(frozen=True)
class _Cell:
    text: str
    start: int
    end: int


def _parts(element: Element, *names: str) -> Iterator[Element]:
    for each in element:
        if name_of(each) in names:
            yield each
        elif name_of(each) in _WRAPPERS:
            yield from _parts(each, *names)


def _spread(rows: list[list[_Cell]]) -> list[list[str]]:
    """Repeats a merged cell in each column, unless most cells are merged, as the boxes of a form are."""
    starts = sorted({cell.start for row in rows for cell in row})
    cells = [cell for row in rows if len(row) > 1 for cell in row]
    begun = set(starts)
    merged = sum(not begun.isdisjoint(range(cell.start + 1, cell.end)) for cell in cells)
    spread = []
    for row in rows:
        if merged * 2 > len(cells) or (len(row) == 1 and not row[0].start):
            spread.append([cell.text for cell in row])
        else:
            texts = {at: repeated(cell.text) for cell in row for at in range(cell.start + 1, cell.end)}
            texts |= {cell.start: cell.text for cell in row}
            spread.append([texts.get(at, "") for at in starts])
    return spread


class Body:
    def __init__(self, runs: Runs, numbering: Numbering) -> None:
        self._runs, self._styles, self._numbering = runs, runs.styles, numbering

    def blocks(self, body: Element) -> list[Block]:
        """Reads the body as blocks.

        Each has the number of its paragraph or table. With no heading styles, a bold line is one.
        """
        blocks = [
            replace(block, place=place)
            for place, part in enumerate(_parts(body, "p", "tbl", "altChunk"), 1)
            for block in (*self._part(part), *self._attached())
        ]
        if any(block.kind == "heading" and 0 < block.level < _BOLD_LEVEL for block in blocks):
            return [replace(each, kind="prose") if each.level == _BOLD_LEVEL else each for each in blocks]
        return blocks

    def _within(self, element: Element) -> list[Block]:
        return [block for part in _parts(element, "p", "tbl", "altChunk") for block in self._part(part)]

    def _attached(self) -> Iterator[Block]:
        while self._runs.attached:
            label, element = self._runs.attached.pop(0)
            for at, block in enumerate(self._within(element)):
                text = f"{label} {block.text}" if label and not at and block.kind != "table" else block.text
                yield replace(block, text=text, kind="prose" if block.kind == "heading" else block.kind)

    def _part(self, part: Element) -> list[Block]:
        if name_of(part) == "altChunk":
            self._runs.unread.add("inserted files")
            return []
        return self._table(part) if name_of(part) == "tbl" else self._paragraph(part)

    def _is_bold(self, element: Element) -> bool:
        runs = [run for run in element.iter("{*}r") if child(run, "t") is not None]
        return bool(runs) and all(is_on(self._styles.setting(child(run, "rPr"), "b")) for run in runs)

    def _label(self, settings: Element) -> str:
        key, depth = (self._styles.setting(settings, "numPr", name) for name in ("numId", "ilvl"))
        style = value(child(settings, "pStyle"))
        return self._numbering.label(value(key), None if depth is None else number(depth), style)

    def _paragraph(self, paragraph: Element) -> list[Block]:
        settings, text = child(paragraph, "pPr"), self._runs.paragraph(paragraph).strip()
        gone = any(child(settings, "rPr", name) is not None for name in ("del", "moveFrom"))
        label = "" if gone and not text else self._label(settings)
        if not text:
            return []
        level = self._styles.level(settings)
        short = len(text) <= _LONGEST_BOLD_HEADING and text[-1] not in ".,:;!" and "\t" not in text
        if level is None and short and label.strip() != "-" and self._is_bold(paragraph):
            level = _BOLD_LEVEL
        if level is not None:
            return [Block(flat(label + text), 0, "heading", level)]
        lines = [row_text([cell for cell in line.split("\t") if cell.strip()]) for line in text.split("\n")]
        return [Block(label + "\n".join(filter(None, lines)), 0)]

    def _table(self, table: Element) -> list[Block]:
        """A table within a cell follows the outer one, under the first cell of its row."""
        kept = [row for row in _parts(table, "tr") if child(row, "trPr", "del") is None]
        if len(kept) < len(list(_parts(table, "tr"))):
            self._runs.unread.add("tracked deletions")
        cells = [list(_parts(row, "tc")) for row in kept]
        if (
            len(cells) == 1
            and len(cells[0]) < 4
            and any(len(list(_parts(each, "p"))) > 2 for each in cells[0])
        ):
            return [block for cell in cells[0] for block in self._within(cell)]  # it only lays the page out
        if all(len(row) < 2 for row in cells):
            return [block for row in cells for cell in row for block in self._within(cell)]
        rows: list[list[_Cell]] = []
        inner: list[Block] = []
        for row, elements in zip(kept, cells, strict=True):
            above = {cell.start: cell.text for cell in rows[-1]} if rows else {}
            rows.append([])
            start = min(number(child(row, "trPr", "gridBefore")), MOST_COLUMNS)
            for cell in elements:
                texts = []
                for part in _parts(cell, "p", "tbl", "altChunk"):
                    if name_of(part) == "tbl":
                        inner += [Block(f"{repeated(rows[-1][0].text)}:", 0)] if rows[-1] else []
                        inner += self._part(part)
                    else:
                        texts += [block.text for block in self._part(part)]
                text = flat(" ".join(texts))
                down, across = (child(cell, "tcPr", name) for name in ("vMerge", "hMerge"))
                if not text and down is not None and value(down) != "restart":
                    text = repeated(above.get(start, ""))
                elif not text and across is not None and value(across) != "restart" and rows[-1]:
                    text = repeated(rows[-1][-1].text)
                end = start + max(1, min(number(child(cell, "tcPr", "gridSpan"), 1), MOST_COLUMNS - start))
                rows[-1].append(_Cell(text, start, end))
                start = end
        marked = takewhile(lambda row: is_on(child(row, "trPr", "tblHeader")) or self._is_bold(row), kept)
        return [*table_blocks(_spread(rows), len(list(marked)), 0), *inner]
