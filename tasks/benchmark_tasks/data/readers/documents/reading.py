"""Finds the documents at a path, and reads each by its format."""

import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmark_tasks.data.errors import CtxbenchError, some
from benchmark_tasks.data.readers.documents.datasets import documents_in
from benchmark_tasks.data.readers.documents.document import Block, Document, flat, titled
from benchmark_tasks.data.readers.documents.lines import read_plain
from benchmark_tasks.data.text import codec, explained, read_text, refuse_above

MAX_FILES = 10_000
MAX_TEXT_MEGABYTES = 32
MAX_TOTAL_MEGABYTES = 128
FORMATS = {
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "word",
}
_CHARSET_WITHIN = 2**14
_DATASET_KEYS = {".json": (b'"paragraphs"', b'"context"'), ".jsonl": (b'"instructions"', b'"outputs"')}
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_GTFS = {"stops.txt", "routes.txt", "trips.txt", "stop_times.txt", "agency.txt"}
_EXPECTED = (
    "a text, Markdown, HTML, PDF or .docx file, a folder of them, or a file in the layout of SQuAD or L-Eval"
)


def _head(path: Path) -> bytes:
    with explained(path), path.open("rb") as file:
        return file.read(2**20)


def _refuse(error: OSError) -> None:
    with explained(error.filename):
        raise error


def _files(folder: Path) -> Iterator[Path]:
    """In one order on every system. Hidden files and folders are not the user's documents."""
    seen = set()
    for root, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        real = os.path.realpath(root)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _listing(folder: Path) -> list[Path]:
    files = list(islice(_files(folder), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise CtxbenchError(f"{folder} holds more than the limit of {MAX_FILES:,} files. Use a part of it.")
    return files


def is_dataset(path: Path) -> bool:
    """Whether the file holds questions with its documents."""
    keys = _DATASET_KEYS.get(path.suffix.casefold())
    return bool(keys and path.is_file() and all(map(_head(path).__contains__, keys)))


def _is_delimited(path: Path) -> bool:
    """Spreadsheets and databases save rows as .txt too. In prose, a space follows a comma."""
    rows = _head(path).strip(b"\r\n").splitlines()[:20]
    for mark in (rb"\t", rb"[,;](?! )", rb"\|"):
        counts = {len(re.findall(mark, re.sub(rb'"[^"]*"', b"", row.lstrip()))) for row in rows}
        if len(rows) > 1 and len(counts) == 1 and 0 not in counts and not rows[0].endswith(b"."):
            return True
    return False


def is_documents(path: Path) -> bool:
    """A document, a dataset or a folder of documents, as against a table or a GTFS feed."""
    if path.is_dir():
        files = _listing(path)
        documents = [file.stem.casefold() for file in files if file.suffix.casefold() in FORMATS]
        tables = sum(file.suffix.casefold() in _TABLES for file in files)
        enough = sum(stem not in ("readme", "license") for stem in documents) >= tables
        return bool(documents) and enough and len(_GTFS & {file.name.casefold() for file in files}) < 2
    if path.is_file() and FORMATS.get(path.suffix.casefold()) == "text":
        return path.name.casefold() not in _GTFS and not _is_delimited(path)
    return path.is_file() and (path.suffix.casefold() in FORMATS or is_dataset(path))


def _text(path: Path, encoding: str) -> str:
    text = read_text(path, MAX_TEXT_MEGABYTES, encoding)
    if "\0" in text:
        raise CtxbenchError(
            f"{path} holds a null byte, so it is not {encoding.upper()} text. Save it again as UTF-8, "
            "or set the suite's `encoding` to the one it has, such as `encoding: utf-16-le`."
        )
    return text


def _page(path: Path, encoding: str) -> tuple[str, list[Block]]:
    from benchmark_tasks.data.readers.documents.html import declared_charset, read_html

    if not (declared := declared_charset(_head(path)[:_CHARSET_WITHIN], path)):
        return read_html(_text(path, encoding), path)
    with explained(path):
        refuse_above(path.stat().st_size, MAX_TEXT_MEGABYTES, path)
        try:
            text = path.read_text(codec(declared))
        except UnicodeError:
            raise CtxbenchError(
                f"{path} declares the charset {declared}, and is not in it. Correct the declaration."
            ) from None
    return read_html(text, path)


def _read(path: Path, name: str, encoding: str) -> Document:
    kind = FORMATS[path.suffix.casefold()]
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    stem = flat(Path(name).stem.replace("_", " "))
    if kind == "pdf":
        from benchmark_tasks.data.readers.documents.pdf.reading import read_pdf

        return read_pdf(path, name, stem)
    if kind == "word":
        from benchmark_tasks.data.readers.documents.word.reading import read_word

        return read_word(path, name, stem)
    if kind == "html":
        title, blocks = _page(path, encoding)
        title, blocks = titled(blocks, title or stem)
    elif kind == "markdown":
        from benchmark_tasks.data.readers.documents.markdown import read_markdown

        title, blocks = titled(read_markdown(_text(path, encoding), path), stem)
    else:
        title, blocks = titled(read_plain(_text(path, encoding)), stem)
    return Document(name, title, "line", blocks)


def read_documents(
    path: Path, besides: Path | None = None, encoding: str = "utf-8"
) -> tuple[list[Document], list[str]]:
    """The documents, and warnings that name what was left out.

    `besides` is a file that needs no mention. `encoding` is that of text, Markdown and undeclared HTML.
    """
    if is_dataset(path):
        return documents_in(path), []
    if not path.is_dir() and not (path.is_file() and path.suffix.casefold() in FORMATS):
        problem = "is not a document that ctxbench reads" if path.exists() else "does not exist"
        if path.is_file() and (keys := _DATASET_KEYS.get(path.suffix.casefold())):
            problem += f", as it lacks the key {b' or '.join(keys).decode()}"
        raise CtxbenchError(f"{path} {problem}. Give the path of {_EXPECTED}.")
    documents, others, empty, size = [], [], [], 0
    for file in _listing(path) if path.is_dir() else [path]:
        name = file.relative_to(path if path.is_dir() else path.parent).as_posix()
        if file.suffix.casefold() not in FORMATS or not file.is_file():
            others += [name] if file != besides else []
        elif (document := _read(file, name, encoding)).blocks:
            documents.append(document)
            size += sum(len(block.text) for block in document.blocks)
            refuse_above(size, MAX_TOTAL_MEGABYTES, f"The text in {path}")
        else:
            empty.append(name)
    warnings = []
    if others:
        warnings.append(
            f"These are not text, Markdown, HTML, PDF or .docx, and are left out: {some(others, 20)}."
        )
    if empty and path.is_dir():
        warnings.append(f"These hold no text, and are left out: {some(empty, 20)}.")
    if pictured := [f"{each.name} (page {some(each.pictured)})" for each in documents if each.pictured]:
        warnings.append(
            f"These pages are pictures, and any words in them are not read: {some(pictured, 20)}."
        )
    if unread := [f"{each.name} ({', '.join(each.unread)})" for each in documents if each.unread]:
        warnings.append(f"These hold parts that are not read as text: {some(unread, 20)}.")
    if not documents and not warnings and path.is_dir():
        raise CtxbenchError(f"The folder {path} is empty. Put your documents in it, or give another path.")
    if not documents:
        raise CtxbenchError(" ".join([f"{path} holds no text.", *warnings, f"Give the path of {_EXPECTED}."]))
    return documents, warnings
