"""Markdown's blocks. Marks within a line stay as typed, since a model reads them and a link is a fact."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from benchmark_tasks.documents_suite.document import Block, flat

# Only settings may stand between the marks, as `---` is also a rule above and below prose.
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=(?:#.*\n)*[\w-]+:)((?:(?:[\w-]+:|[ \t#\]]|- ).*\n|\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n((?:.*\n)*?)\+\+\+[ \t]*(?:\n|\Z)"
)
_COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.S)


def read_markdown(text: str) -> Iterator[Block]:
    text = text.replace("\xa0", " ")  # pasted after `#` or `-`, it would unmake a heading or a list
    if front := _FRONT_MATTER.match(text):
        if title := re.search(r"^title *[:=] *(?:[>|]-?\n +)?(.+)\n", front[1] or front[2], re.M | re.I):
            yield Block(flat(title[1]).strip("\"'"), 1, "heading", 0)
        text = "\n" * front[0].count("\n") + text[front.end() :]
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
            yield replace(block, text=re.sub(r"(?m)^ {0,3}> ?", "", block.text))
        elif token.type == "table_open":
            header, _, *rows = (flat(row.strip().strip("|")) for row in source[first:last])
            yield Block("\n".join([header, *rows]), first + 1, "table")
        elif token.type.endswith("list_open"):
            yield from _items(source, first, last, _wrapped(tokens, at))
        elif not _COMMENT.fullmatch(block.text):
            yield block


def _wrapped(tokens: list[Token], start: int) -> set[int]:
    """The lines of a list that carry on the line before."""
    lines: set[int] = set()
    for at in range(start + 1, len(tokens)):
        token = tokens[at]
        if not token.level:
            break
        if token.type == "paragraph_open" and token.map:
            lines.update(range(token.map[0] + 1, token.map[1]))
    return lines


def _items(source: list[str], first: int, last: int, wrapped: set[int]) -> Iterator[Block]:
    starts = [at for at in range(first, last) if at not in wrapped]
    for start, end in zip(starts, [*starts[1:], last], strict=True):
        rest = (line.strip() for line in source[start + 1 : end])
        yield Block(" ".join([source[start].rstrip(), *rest]), start + 1)
