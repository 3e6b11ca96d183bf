"""The text of a PDF. One that is scanned or garbled is refused, as its gaps would look like failures."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import hypot
from pathlib import Path
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError

from benchmark_tasks.documents_suite.document import Block, flat
from benchmark_tasks.documents_suite.lines import Line, blocks_of
from benchmark_tasks.errors import CtxbenchError, some
from benchmark_tasks.reading.text import explained, refuse_above

MAX_MEGABYTES = 256
MAX_PAGES = 5000
# A scanner's stamp or a page number is shorter than this.
STAMP = 100
# A manual has the odd full-page drawing. More pictured pages than one in so many make it a scan.
PICTURED_ONE_IN = 5
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd]")
_PAGE_NUMBER = re.compile(
    r"\bpage (\d{1,4})(?: ?(?:of|/) ?\d+)?\b|^\W{0,2}(\d{1,4})(?: ?/ ?\d+)?\W{0,2}$", re.I
)
_LEADER = re.compile(r"(?: ?\.){6,} ?")

Matrix = Sequence[float]


@dataclass(frozen=True)
class _Type:
    size: float
    bold: bool
    height: float


@dataclass
class _Page:
    """`pictured` is the share of the page that pictures cover. `types` has how each line is set."""

    lines: list[str] = field(default_factory=list)
    types: dict[str, _Type] = field(default_factory=dict)
    pictured: float = 0
    marks: int = 0


def _page(source: PageObject) -> _Page:
    page = _Page()
    area = abs(float(source.mediabox.width * source.mediabox.height)) or 1.0
    pieces: list[list[tuple[str, _Type]]] = [[]]

    def text(shown: str, page_matrix: Matrix, matrix: Matrix, font: Any, size: float) -> None:
        scale = hypot(*page_matrix[2:4])
        bold = bool(font and re.search(r"Bold|Black|CMBX|-Medi$", str(font.get("/BaseFont"))))
        height = matrix[5] * page_matrix[3] + page_matrix[5]
        set_in = _Type(round(abs(size) * hypot(*matrix[2:4]) * scale, 1), bold, height)
        for at, part in enumerate(shown.split("\n")):
            if at:
                pieces.append([])
            pieces[-1].append((part, set_in))

    def drawing(operator: bytes, operands: Any, page_matrix: Matrix, matrix: Matrix) -> None:
        page.marks += operator in (b"c", b"l")
        if operator in (b"Do", b"INLINE IMAGE"):
            page.pictured += abs(page_matrix[0] * page_matrix[3] - page_matrix[1] * page_matrix[2]) / area

    def clean(line: str) -> str:
        return _LEADER.sub("\t", flat(line.translate(_LIGATURES)))

    extracted = source.extract_text(visitor_text=text, visitor_operand_before=drawing)
    page.lines = [line for each in extracted.split("\n") if (line := clean(each))]
    for parts in pieces:
        if types := [each for part, each in parts if part.strip()]:
            least = _Type(min(each.size for each in types), all(each.bold for each in types), types[0].height)
            page.types[clean("".join(part for part, _ in parts))] = least
    return page


def _pages(path: Path) -> list[_Page]:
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


def _pictured(pages: Sequence[_Page], path: Path) -> list[str]:
    """The few pages that are only pictures. Refuses a file with more, or one that cannot be read."""
    scanned, garbled = [], []
    for number, page in enumerate(pages, 1):
        text = "".join(page.lines)
        cover = number == 1 and len(pages) > 2 and text
        stamped = len(text) < STAMP and page.pictured > 0.6 and not cover
        if stamped or (not text and (page.pictured or page.marks > 500)):
            scanned.append(str(number))
        elif len(_UNREADABLE.findall(text)) > max(len(text) / 4, 10):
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


def _margins(page: _Page, number: int) -> Iterator[tuple[int, tuple[str, int | None]]]:
    """The first and last lines, if they stand apart: each one's words, and its page number's offset."""
    for at, inner in ((0, 1), (len(page.lines) - 1, -2)) if len(page.lines) > 1 else ():
        line = page.lines[at]
        here, beside = page.types.get(line), page.types.get(page.lines[inner])
        if here and beside and abs(here.height - beside.height) > here.size * 2:
            found = _PAGE_NUMBER.search(line)
            offset = int(found[1] or found[2]) - number if found else None
            yield at, (_PAGE_NUMBER.sub("", line), offset)


def _without_margins(pages: Sequence[_Page]) -> Iterator[list[str]]:
    """Page numbers go. A line that heads or ends most pages is kept once."""
    margins = [dict(_margins(page, number)) for number, page in enumerate(pages, 1)]
    uses = Counter(key for margin in margins for key in set(margin.values()))
    seen = set()
    for page, margin in zip(pages, margins, strict=True):
        dropped = set()
        for at, key in margin.items():
            words, offset = key
            if uses[key] >= (max(3, len(pages) * 0.4) if offset is None else 2):
                dropped |= {at} if key in seen or not words else set()
                seen.add(key)
        yield [line for at, line in enumerate(page.lines) if at not in dropped]


def _lines(pages: Sequence[_Page]) -> Iterator[Line]:
    """A line set larger or bolder than most is a heading, and more space than usual starts a paragraph."""
    usage = Counter[tuple[float, bool]]()
    steps = Counter[int]()
    for page in pages:
        heights = [each.height for each in page.types.values()]
        steps.update(round(abs(one - other)) for one, other in pairwise(heights))
        for text, each in page.types.items():
            usage[each.size, each.bold] += len(text)
    size, bold = max(usage, key=usage.__getitem__, default=(0, False))
    step = max(steps, key=steps.__getitem__, default=0)
    raised = [key for key in usage if key[0] > size * 1.12 or (key[0] >= size and key[1] > bold)]
    levels = {key: level for level, key in enumerate(sorted(raised, reverse=True), 1)}
    for number, (page, texts) in enumerate(zip(pages, _without_margins(pages), strict=True), 1):
        above = None
        for text in texts:
            here = page.types.get(text)
            level = levels.get((here.size, here.bold), 0) if here and not re.search(r"[.,]$|\t", text) else 0
            usual = max(step, here.size * 1.2) if here else 0
            apart = bool(here and above and above.height - here.height > usual * 1.35)
            if text := _UNREADABLE.sub(" ", text).strip():
                yield Line(text, number, apart, level)
            above = here


def read_pdf(path: Path) -> tuple[list[Block], list[str]]:
    """The text, and the pages that have a picture in its place."""
    pages = _pages(path)
    pictured = _pictured(pages, path)
    return list(blocks_of(list(_lines(pages)), paged=True)), pictured
