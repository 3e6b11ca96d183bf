"""Cuts a document into passages, at the largest break that keeps each within its size."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from benchmark_tasks.data.readers.documents.document import PATH_MARK, Block, Document
from benchmark_tasks.data.readers.documents.table import CELL_MARK, repeated
from benchmark_tasks.data.record import Record
from benchmark_tasks.data.sentences import sentence_spans
from benchmark_tasks.data.tokens import count_tokens

PASSAGE_TOKENS = 120
# No text packs more characters into a token but rows of one character, which are slow to count.
_CHARACTERS_PER_TOKEN = 12
# A row says little once it is cut, so it may be this many passages long.
_LONGEST_ROW = 4


@dataclass
class _Passage:
    block: Block
    place: int
    text: str
    tokens: int
    columns: str = ""


def _size(text: str, most: int) -> int:
    """Counted after a space, as it stands among other words."""
    return most + 1 if len(text) > most * _CHARACTERS_PER_TOKEN else count_tokens(f" {text.strip()}")


def _cuts(text: str, most: int, depth: int) -> list[str]:
    if depth == 0:
        return re.findall(r"[^\n]*\n|[^\n]+", text)
    if depth == 1:
        return [text[start:end] for start, end in sentence_spans(text)]
    if depth == 2:
        return re.split(r"(?<=[,;:] )", text)
    if depth == 3:
        return re.split(r"(?<= )", text)
    step = max(most // 4, 1)  # a character is four tokens at most
    return [text[at : at + step] for at in range(0, len(text), step)]


def _parts(text: str, most: int, depth: int = 0) -> Iterator[str]:
    """Parts that add up to the text: runs of lines, else of sentences, clauses, words or characters."""
    if depth > 4 or _size(text, most) <= most:
        yield text
        return
    run, used = "", 0
    for cut in _cuts(text, most, depth):
        size = _size(cut, most) + cut.endswith("\n")
        if run and used + size > most:
            yield run
            run, used = "", 0
        if size > most:
            yield from _parts(cut, most, depth + 1)
        else:
            run, used = run + cut, used + size
    yield run


def _of_long_row(header: str, row: str, most: int) -> Iterator[tuple[str, str]]:
    """Cell by cell, each under its own heading and the row's first cell."""
    headings, cells = header.split(CELL_MARK), row.removesuffix(" |").split(CELL_MARK)
    for at, cell in enumerate(cells):
        heading = repeated(headings[at]) if at < len(headings) else ""
        label = f"{heading} ({repeated(cells[0])})" if at and cells[0] else heading
        yield from ((label.strip(), part.strip()) for part in _parts(cell, most) if part.strip())


def _of_table(block: Block, most: int) -> Iterator[_Passage]:
    """Runs of whole rows. The first holds the header, and the others repeat it above them."""
    header, *rows = block.text.split("\n")
    longest = max(most, PASSAGE_TOKENS) * _LONGEST_ROW
    heading = _size(header, longest)
    room = max(most - heading, most // 2)
    run, used, columns = [header], 0, ""
    for row in rows:
        size = _size(row, longest) + 1
        too_long = max(size, heading) > longest
        if run and (too_long or (used and used + size > room)):
            yield _Passage(block, block.place, "\n".join(run), heading + used, columns)
            run, used, columns = [], 0, header
        if too_long:
            for label, text in _of_long_row(header, row, most):
                yield _Passage(block, block.place, text, most, label)
        else:
            run.append(row)
            used += size
    if run:
        yield _Passage(block, block.place, "\n".join(run), heading + used, columns)


def _of_block(block: Block, most: int, by_line: bool) -> Iterator[_Passage]:
    if block.kind == "table":
        yield from _of_table(block, most)
        return
    lines = 0
    for part in _parts(block.text, most):
        if text := part.strip("\n").rstrip():
            place = block.place + (lines if by_line and block.kind == "lines" else 0)
            yield _Passage(block, place, text, _size(text, most))
        lines += part.count("\n")


def _joined(document: Document, most: int) -> list[_Passage]:
    """Short blocks share a passage, within one section and one page. No table joins another's rows."""
    passages: list[_Passage] = []
    for block in document.blocks:
        parts = list(_of_block(block, most, document.unit == "line"))
        last = passages[-1] if passages else None
        if (
            last
            and parts
            and last.block.section == block.section
            and (document.unit == "line" or document.flowing or last.place == block.place)
            and not (block.kind == "table" and CELL_MARK in last.text)
            and last.tokens + 1 + parts[0].tokens <= most
        ):
            first = parts.pop(0)
            last.text, last.tokens = f"{last.text}\n{first.text}", last.tokens + 1 + first.tokens
        passages += parts
    return passages


def passages_of(document: Document, most: int = PASSAGE_TOKENS, among_others: bool = False) -> list[Record]:
    """Cuts a document into passages.

    Each shows its headings. The title is shown once, or on all where a store has several documents.
    """
    records = []
    for number, passage in enumerate(_joined(document, most), 1):
        section = PATH_MARK.join(passage.block.section)
        name = PATH_MARK.join(filter(None, [document.title, section]))
        label = name if among_others or number == 1 else section
        fields = {
            "document": document.name,
            document.unit: str(passage.place),
            "section": section,
            "columns": passage.columns,
        }
        records.append(
            Record(
                id=f"{document.name}#{number}",
                kind="passage",
                name=name,
                updated="",
                fields={key: value for key, value in fields.items() if value},
                shown="\n".join(filter(None, [label and f"# {label}", passage.columns, passage.text])),
            )
        )
    return records


def body(record: Record) -> str:
    """A passage's own text, without the headings and the table header that are repeated above it."""
    labels = (f"# {label}\n" for label in (record.name, record.fields.get("section")) if label)
    text = record.shown.removeprefix(next(filter(record.shown.startswith, labels), ""))
    return text.removeprefix(f"{record.fields['columns']}\n") if "columns" in record.fields else text


def by_document(records: Iterable[Record]) -> dict[str, list[Record]]:
    """Each document's passages in reading order, which a snapshot does not keep."""
    documents: dict[str, list[Record]] = {}
    for record in sorted(
        records, key=lambda each: (each.fields["document"], int(each.id.rpartition("#")[2]))
    ):
        documents.setdefault(record.fields["document"], []).append(record)
    return documents
