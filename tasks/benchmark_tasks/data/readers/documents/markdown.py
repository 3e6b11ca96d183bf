"""Markdown's blocks. Marks within a line stay as typed, since a model reads them and a link is a fact."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from benchmark_tasks.data.readers.documents.document import Block, flat
from benchmark_tasks.data.readers.documents.table import table_block

# Only settings may stand between the marks, as `---` is also a rule above and below prose.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=(?:#.*\n)*[\w-]+:)((?:(?:[\w-]+:|[ \t#\]]|- ).*\n|\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*(?:\n|\Z)"
)
_TITLE = re.compile(r"^title *[:=] *(?:[>|]-?\n +)?(.+)\n", re.M | re.I)
_COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.S)
_CELL_END = re.compile(r"(?<!\\)\|")
_WHOLE_TABLE = re.compile(r"\s*<table\b.*</table>\s*", re.S | re.I)


def read_markdown(text: str, path: Path) -> Iterator[Block]:
    text = text.replace("\xa0", " ")  # pasted after `#` or `-`, it would unmake a heading or a list
    if not (front := _FRONT_MATTER.match(text)):
        yield from _blocks(text, path)
        return
    settings = front[1] or front[2]
    if title := _TITLE.search(settings):
        yield Block(flat(title[1]).strip("\"'"), 1, "heading", 0)
    body = list(_blocks("\n" * front[0].count("\n") + text[front.end() :], path))
    # The other settings, such as an author or a date, stand under the document's own first heading.
    opening = int(bool(body) and body[0].kind == "heading" and body[0].level == 1)
    yield from [*body[:opening], Block(_TITLE.sub("", settings, 1).strip(), 2, "lines"), *body[opening:]]


def _blocks(text: str, path: Path) -> Iterator[Block]:
    source = text.split("\n")
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    tokens = parser.parse(text)
    for at, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        first, last = token.map
        block = Block("\n".join(line.rstrip() for line in source[first:last]).rstrip(), first + 1, "lines")
        if token.type == "heading_open":
            yield Block(flat(tokens[at + 1].content), first + 1, "heading", int(token.tag[1]))
        elif token.type == "paragraph_open":
            yield Block(flat(block.text), first + 1)
        elif token.type == "blockquote_open":
            for start, end, is_table in _stretches(tokens, at, first, last):
                lines = [re.sub(r"^ {0,3}> ?", "", line).rstrip() for line in source[start:end]]
                yield (
                    _table(lines, start) if is_table else Block("\n".join(lines).rstrip(), start + 1, "lines")
                )
        elif token.type == "table_open":
            yield _table(source[first:last], first)
        elif token.type.endswith("list_open"):
            wrapped = _wrapped(tokens, at)
            for start, end, is_table in _stretches(tokens, at, first, last):
                yield from (
                    [_table(source[start:end], start)] if is_table else _items(source, start, end, wrapped)
                )
        elif token.type == "html_block" and _WHOLE_TABLE.fullmatch(block.text):
            from benchmark_tasks.data.readers.documents.html import read_html

            yield from (replace(each, place=first + 1) for each in read_html(block.text, path)[1])
        elif not _COMMENT.fullmatch(block.text):
            yield block


def _table(lines: list[str], first: int) -> Block:
    header, _, *rows = (_CELL_END.split(re.sub(r"^\||(?<!\\)\|$", "", line.strip())) for line in lines)
    if not "".join(header).strip():  # Markdown has no table without a header, so an empty one is typed
        header = []
    return table_block(header, rows, first + 1)


def _within(tokens: list[Token], start: int, kind: str) -> Iterator[list[int]]:
    """The first and last line of each part of one kind within a list or a quotation."""
    for at in range(start + 1, len(tokens)):
        token = tokens[at]
        if not token.level:
            break
        if token.type == kind and token.map:
            yield token.map


def _stretches(tokens: list[Token], start: int, first: int, last: int) -> Iterator[tuple[int, int, bool]]:
    """A list's or a quotation's lines, cut around its tables, and whether each stretch is one."""
    for top, bottom in _within(tokens, start, "table_open"):
        if first < top:
            yield first, top, False
        yield top, bottom, True
        first = bottom
    if first < last:
        yield first, last, False


def _wrapped(tokens: list[Token], start: int) -> set[int]:
    """The lines of a list that carry on the line before."""
    return {at for top, bottom in _within(tokens, start, "paragraph_open") for at in range(top + 1, bottom)}


def _items(source: list[str], first: int, last: int, wrapped: set[int]) -> Iterator[Block]:
    starts = [at for at in range(first, last) if at not in wrapped]
    for start, end in zip(starts, [*starts[1:], last], strict=True):
        rest = (line.strip() for line in source[start + 1 : end])
        yield Block(" ".join([source[start].rstrip(), *rest]), start + 1)
