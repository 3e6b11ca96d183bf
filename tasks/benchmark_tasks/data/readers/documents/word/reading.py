"""Opens a .docx file, within limits on what it unpacks to."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from docx.opc.package import OpcPackage
from docx.oxml.parser import parse_xml

from benchmark_tasks.data.errors import CtxbenchError
from benchmark_tasks.data.readers.documents.document import Block, Document, titled
from benchmark_tasks.data.readers.documents.word.body import Body
from benchmark_tasks.data.readers.documents.word.runs import Runs
from benchmark_tasks.data.readers.documents.word.styles import (
    Element,
    Numbering,
    Styles,
    child,
    children,
    value,
)
from benchmark_tasks.data.text import explained, refuse_above

MAX_MEGABYTES = 256
MAX_XML_MEGABYTES = 64
MAX_PARTS = 10_000
# Word's older format, which also wraps a document that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def _related(owner: Any, *kinds: str) -> Iterator[Any]:
    links = (link for link in owner.rels.values() if not link.is_external)
    return (link.target_part for link in links if link.reltype.rpartition("/")[2] in kinds)


def _root(part: Any) -> Element:
    return None if part is None else part.element if hasattr(part, "element") else parse_xml(part.blob)


def _check(file: IO[bytes], path: Path) -> None:
    """No part unpacks to more than the size that it states."""
    if file.read(4) == _COMPOUND_FILE:
        raise CtxbenchError(
            f"{path} is encrypted, or is an older .doc file. Save it as .docx with no password."
        )
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_PARTS:
            raise CtxbenchError(f"{path} has more than the limit of {MAX_PARTS:,} parts. Use a part of it.")
        refuse_above(sum(part.file_size for part in parts), MAX_MEGABYTES, f"Unpacked, {path}")
        marked_up = (
            part for part in parts if "/media/" not in part.filename and "/embeddings/" not in part.filename
        )
        refuse_above(
            sum(part.file_size for part in marked_up), MAX_XML_MEGABYTES, f"Unpacked, the XML of {path}"
        )


def _document(file: IO[bytes], name: str, stem: str) -> Document:
    main = next(_related(OpcPackage.open(file), "officeDocument"), None)
    if (content := child(_root(main), "body")) is None:
        raise ValueError("it has no body")

    def root(kind: str) -> Element:
        return _root(next(_related(main, kind), None))

    kinds = ("footnote", "endnote", "comment")
    notes = {(kind, value(note, "id")): note for kind in kinds for note in children(root(f"{kind}s"), kind)}
    runs = Runs(Styles(root("styles")), notes)
    body = Body(runs, Numbering(root("numbering")))
    title, blocks = titled(body.blocks(content), stem)
    margins: dict[str, Block] = {}
    for part in _related(main, "header", "footer"):
        margins |= {each.text: each for each in body.blocks(_root(part)) if not each.text.isdecimal()}
    last = blocks[-1].place if blocks else 1
    blocks += [
        replace(each, kind="lines", place=last, section=("Header and footer",)) for each in margins.values()
    ]
    return Document(name, title, "paragraph", blocks, unread=sorted(runs.unread), flowing=True)


def read_word(path: Path, name: str, stem: str) -> Document:
    with explained(path), path.open("rb") as file:
        refuse_above(path.stat().st_size, MAX_MEGABYTES, path)
        try:
            _check(file, path)
            return _document(file, name, stem)
        except CtxbenchError:
            raise
        except Exception as error:  # a damaged file can raise anything in zipfile, lxml or python-docx
            if isinstance(error, RecursionError) or "depth" in str(error):
                raise CtxbenchError(
                    f"{path} is nested deeper than the limit of 256 levels. Simplify it."
                ) from None
            raise CtxbenchError(
                f"{path} is damaged or is not a Word document ({str(error)[:200]}). Save it again as .docx."
            ) from None
