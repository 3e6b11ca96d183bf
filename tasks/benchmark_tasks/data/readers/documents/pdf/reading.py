"""The text of a PDF. One that is scanned or garbled is refused, as its gaps would look like failures."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdftypes import LITERALS_FLATE_DECODE, PDFStream, resolve1
from pdfplumber.page import Page as Source
from pdfplumber.pdf import PDF

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.documents.document import Document, titled
from benchmark_tasks.data.readers.documents.lines import blocks_of
from benchmark_tasks.data.readers.documents.pdf.columns import regions_of
from benchmark_tasks.data.readers.documents.pdf.fields import filled_in
from benchmark_tasks.data.readers.documents.pdf.layout import UNREADABLE, Page, printed, styled_lines
from benchmark_tasks.data.readers.documents.pdf.marks import set_marks
from benchmark_tasks.data.readers.documents.pdf.phrases import without_leaders
from benchmark_tasks.data.readers.documents.pdf.ruled import rules_of, with_ruled_tables
from benchmark_tasks.data.readers.documents.pdf.struck import with_strikes_marked
from benchmark_tasks.data.readers.documents.pdf.unruled import with_unruled_tables
from benchmark_tasks.data.readers.documents.pdf.words import glued, words_of
from benchmark_tasks.data.text import explained, refuse_above

MAX_MEGABYTES = 256
MAX_PAGES = 5000
MAX_PAGE_MEGABYTES = 16
MAX_PAGE_CHARACTERS = 100_000
# A scanner's stamp or a page number is shorter than this.
STAMP = 100
# A manual has the odd full-page drawing. More pictured pages than one in so many make it a scan.
PICTURED_ONE_IN = 5


def _unpacked_size(packed: bytes) -> int:
    most = MAX_PAGE_MEGABYTES * 2**20 + 1
    size = len(zlib.decompressobj().decompress(packed, most))
    # Some programs write no checksum, or end with a flush. Anything else that stops early is cut short.
    bare = zlib.decompressobj(-zlib.MAX_WBITS)
    bare.decompress(packed[2:], most)
    if packed.strip() and size < most and not (bare.eof or packed.rstrip().endswith(b"\0\0\xff\xff")):
        raise ValueError("a page is cut short")
    return size


def _check(source: Source, name: str) -> None:
    """The library reads past a broken drawing, which would lose the page's text in silence."""
    size = 0
    for stream in map(resolve1, source.page_obj.contents):
        if not isinstance(stream, PDFStream):
            raise ValueError(f"page {source.page_number} has lost its content")
        filters = stream.get_filters()
        if stream.rawdata and filters and filters[0][0] in LITERALS_FLATE_DECODE and not stream.decipher:
            size += _unpacked_size(stream.rawdata)
        else:
            size += len(stream.get_data())
        refuse_above(size, MAX_PAGE_MEGABYTES, name)
    if len(source.chars) > MAX_PAGE_CHARACTERS:
        raise CtxbenchError(
            f"{name} has more than the limit of {MAX_PAGE_CHARACTERS:,} characters. Take it out."
        )


def _page(source: Source) -> Page:
    area = abs(source.width * source.height) or 1.0
    pictured = sum(image["width"] * image["height"] for image in source.images) / area
    page = Page([], pictured, sum(len(curve["pts"]) for curve in source.curves))
    directions = words_of(with_strikes_marked(source))
    directions.setdefault(0, [])
    for angle, drawn in sorted(directions.items(), key=lambda each: -len(each[1])):
        set_marks(drawn)
        words, rules = list(glued(drawn)), []
        if not angle:
            words += list(filled_in(source, words))
            rules = rules_of(source) if words else []
        page.text += "".join(word.text for word in words)
        for region in regions_of(with_ruled_tables(words, rules)):
            lines = [kept for line in region if (kept := list(without_leaders(line)))]
            page.lines += map(printed, with_unruled_tables(lines, rules))
    return page


def _read_pages(pdf: PDF, path: Path) -> Iterator[Page]:
    if resolve1(pdf.doc.catalog.get("NeedsRendering")):
        raise CtxbenchError(
            f"{path} is an XFA form, which has no pages until it is shown. Print it to a PDF."
        )
    promised = resolve1((resolve1(pdf.doc.catalog.get("Pages")) or {}).get("Count")) or 0
    if promised > MAX_PAGES or len(pdf.pages) > MAX_PAGES:
        raise CtxbenchError(f"{path} has more than the limit of {MAX_PAGES:,} pages. Use a part of it.")
    if len(pdf.pages) < max(promised, 1):
        raise ValueError("pages are missing")
    for source in pdf.pages:
        _check(source, f"Page {source.page_number} of {path}")
        yield _page(source)
        source.close()


def _pages(path: Path) -> list[Page]:
    # They log each flaw that they read past, in words that a user can do nothing with.
    for library in ("pdfminer", "pdfplumber"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with explained(path), path.open("rb") as file:
        refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
        try:
            return list(_read_pages(PDF.open(file), path))
        except CtxbenchError:
            raise
        except Exception as error:  # a damaged file can raise anything in the library
            if any(isinstance(cause, PDFEncryptionError) for cause in error.args):
                raise CtxbenchError(
                    f"{path} is encrypted. Save a copy with no password, as `qpdf --decrypt` does."
                ) from None
            raise CtxbenchError(
                f"{path} is damaged or is not a PDF ({str(error)[:200]}). Download or export it again."
            ) from None


def _pictured(pages: Sequence[Page], path: Path) -> list[str]:
    """The few pages that are only pictures. Refuses a file with more, or one that cannot be read."""
    scanned, garbled = [], []
    for number, page in enumerate(pages, 1):
        text = page.text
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


def read_pdf(path: Path, name: str, stem: str) -> Document:
    pages = _pages(path)
    pictured = _pictured(pages, path)
    title, blocks = titled(blocks_of(list(styled_lines(pages)), paged=True), stem)
    return Document(name, title, "page", blocks, pictured)
