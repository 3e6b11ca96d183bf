"""The text of a PDF. One that is scanned or garbled is refused, as its gaps would look like failures."""

import logging
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from math import hypot
from pathlib import Path
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from benchmark_tasks.documents_suite.document import Block, flat
from benchmark_tasks.documents_suite.grid import Piece
from benchmark_tasks.documents_suite.layout import UNREADABLE, Page, Printed, lines_of
from benchmark_tasks.documents_suite.lines import blocks_of
from benchmark_tasks.errors import CtxbenchError, some
from benchmark_tasks.reading.text import explained, refuse_above

MAX_MEGABYTES = 256
MAX_PAGES = 5000
# A scanner's stamp or a page number is shorter than this.
STAMP = 100
# A manual has the odd full-page drawing. More pictured pages than one in so many make it a scan.
PICTURED_ONE_IN = 5
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
_LEADER = re.compile(r"(?: ?\.){6,} ?")

Matrix = Sequence[float]


def _page(source: PageObject) -> Page:
    page = Page(abs(float(source.mediabox.width)), [])
    area = abs(float(source.mediabox.width * source.mediabox.height)) or 1.0
    pieces: list[list[Piece]] = [[]]

    def text(shown: str, page_matrix: Matrix, matrix: Matrix, font: Any, size: float) -> None:
        name = str(font.get("/BaseFont")) if font else ""
        piece = Piece(
            text="",
            left=matrix[4] * page_matrix[0] + matrix[5] * page_matrix[2] + page_matrix[4],
            height=matrix[4] * page_matrix[1] + matrix[5] * page_matrix[3] + page_matrix[5],
            size=round(abs(size) * hypot(*matrix[2:4]) * hypot(*page_matrix[2:4]), 1),
            bold=bool(re.search(r"Bold|Black|CMBX|-Medi$", name)),
            fixed_pitch=bool(re.search(r"Courier|Mon[oL]|Consol|CMTT", name)),
        )
        for at, part in enumerate(shown.translate(_LIGATURES).split("\n")):
            if at:
                pieces.append([])
            if part:
                pieces[-1].append(replace(piece, text=part))

    def drawing(operator: bytes, operands: Any, page_matrix: Matrix, matrix: Matrix) -> None:
        page.marks += operator in (b"c", b"l")
        if operator in (b"Do", b"INLINE IMAGE"):
            page.pictured += abs(page_matrix[0] * page_matrix[3] - page_matrix[1] * page_matrix[2]) / area

    def clean(line: str) -> str:
        return _LEADER.sub("\t", flat(line.translate(_LIGATURES)))

    extracted = source.extract_text(visitor_text=text, visitor_operand_before=drawing)
    drawn: dict[str, deque[Printed]] = defaultdict(deque)
    for parts in pieces:
        if inked := [part for part in parts if part.text.strip()]:
            line = clean("".join(part.text for part in parts))
            size, bold = min(part.size for part in inked), all(part.bold for part in inked)
            drawn[line].append(Printed(line, parts, size, bold, inked[0].height))
    for line in filter(None, map(clean, extracted.split("\n"))):
        page.lines.append(drawn[line].popleft() if drawn[line] else Printed(line))
    return page


def _pages(path: Path) -> list[Page]:
    # pypdf logs each flaw that it reads past, in words that a user can do nothing with.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    encrypted = CtxbenchError(f"{path} is encrypted. Save a copy with no password, as `qpdf --decrypt` does.")
    with explained(path), path.open("rb") as file:
        refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
        try:
            reader = PdfReader(file)
            if reader.is_encrypted:
                raise encrypted
            if len(reader.pages) > MAX_PAGES:
                raise CtxbenchError(
                    f"{path} has more than the limit of {MAX_PAGES:,} pages. Use a part of it."
                )
            return [_page(page) for page in reader.pages]
        except DependencyError:  # opening tries the empty password, with a cipher that may not be installed
            raise encrypted from None
        except CtxbenchError:
            raise
        except Exception as error:  # a damaged file can raise anything in pypdf
            raise CtxbenchError(
                f"{path} is damaged or is not a PDF ({error}). Download or export it again."
            ) from None


def _pictured(pages: Sequence[Page], path: Path) -> list[str]:
    """The few pages that are only pictures. Refuses a file with more, or one that cannot be read."""
    scanned, garbled = [], []
    for number, page in enumerate(pages, 1):
        text = "".join(line.text for line in page.lines)
        cover = number == 1 and len(pages) > 2 and text
        stamped = len(text) < STAMP and page.pictured > 0.6 and not cover
        if stamped or (not text and (page.pictured or page.marks > 500)):
            scanned.append(str(number))
        elif len(UNREADABLE.findall(text)) > max(len(text) / 4, 10):
            garbled.append(str(number))
    cure = "Add a text layer, as `ocrmypdf --force-ocr` does"
    if len(scanned) * PICTURED_ONE_IN > len(pages):
        raise CtxbenchError(
            f"{path} is scanned: page {some(scanned)} of {len(pages):,} has a picture in place of text. "
            f"{cure}, or take out the pages that are only pictures."
        )
    if garbled:
        raise CtxbenchError(f"{path} has fonts that cannot be read as text, on page {some(garbled)}. {cure}.")
    if not any(page.lines for page in pages):
        raise CtxbenchError(f"{path} holds no text, so it may be scanned. {cure}.")
    return scanned


def read_pdf(path: Path) -> tuple[list[Block], list[str]]:
    """The text, and the pages that have a picture in its place."""
    pages = _pages(path)
    pictured = _pictured(pages, path)
    return list(blocks_of(list(lines_of(pages)), paged=True)), pictured
