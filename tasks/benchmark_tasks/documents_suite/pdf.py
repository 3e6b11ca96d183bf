"""The text of a PDF. One whose pages cannot all be read is refused, as its gaps would look like failures."""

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
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd]")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d+(?: ?(?:of|/) ?\d+)?\W*", re.I)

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
        return flat(line.translate(_LIGATURES))

    extracted = source.extract_text(visitor_text=text, visitor_operand_before=drawing)
    page.lines = [line for each in extracted.split("\n") if (line := clean(each))]
    for line in pieces:
        if types := [each for part, each in line if part.strip()]:
            least = _Type(min(each.size for each in types), all(each.bold for each in types), types[0].height)
            page.types[clean("".join(part for part, _ in line))] = least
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


def _refuse_unreadable(pages: Sequence[_Page], path: Path) -> None:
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
    if scanned:
        raise CtxbenchError(
            f"{path} is scanned: page {some(scanned)} of {len(pages):,} has a picture in place of text. "
            f"{cure}, or take out the pages that are only pictures."
        )
    if garbled:
        raise CtxbenchError(f"{path} has fonts that cannot be read as text, on page {some(garbled)}. {cure}.")
    if not any(page.lines for page in pages):
        raise CtxbenchError(f"{path} holds no text, so it may be scanned. {cure}.")


def _without_margins(pages: Sequence[_Page]) -> Iterator[list[str]]:
    """Page numbers go. A line that heads or ends most pages is kept once."""

    def margins(page: _Page, number: int) -> dict[int, tuple[str, int]]:
        found = {}
        for at in {0, len(page.lines) - 1} if len(page.lines) > 1 else ():
            line = page.lines[at]
            counted = re.search(r"(?i:page) (\d{1,4})\b|^\W*(\d{1,4})\b|\b(\d{1,4})\W*$", line)
            if line in exact or not counted or counted.lastindex is None:
                found[at] = (line, 0)
            elif counted[1] or _PAGE_NUMBER.fullmatch(line) or len(line) < 60:
                start, end = counted.span(counted.lastindex)
                found[at] = (line[:start] + line[end:], int(line[start:end]) - number)
        return found

    ends = Counter(line for page in pages for line in {*page.lines[:1], *page.lines[-1:]})
    exact = {line for line, count in ends.items() if count > 1}
    edges = [margins(page, number) for number, page in enumerate(pages, 1)]
    uses = Counter(key for edge in edges for key in set(edge.values()))
    seen = set()
    for page, edge in zip(pages, edges, strict=True):
        dropped = set()
        for at, key in edge.items():
            numbering = page.lines[at] not in exact and _PAGE_NUMBER.fullmatch(page.lines[at])
            if uses[key] >= max(2 if numbering else 3, len(pages) * 0.4):
                dropped |= {at} if numbering or key in seen else set()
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
            level = levels.get((here.size, here.bold), 0) if here and not text.endswith((".", ",")) else 0
            usual = max(step, here.size * 1.2) if here else 0
            apart = bool(here and above and above.height - here.height > usual * 1.35)
            if text := flat(_UNREADABLE.sub(" ", text)):
                yield Line(text, number, apart, level)
            above = here


def read_pdf(path: Path) -> list[Block]:
    pages = _pages(path)
    _refuse_unreadable(pages, path)
    return list(blocks_of(list(_lines(pages)), paged=True))
