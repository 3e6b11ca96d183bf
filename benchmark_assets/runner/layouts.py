"""Undoes the ways in which other programs write the same text: JSON, HTML, Markdown and CSV."""

import html
import json
import re

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\[nrt"])+')
_MARKUP = re.compile(
    r'</?[a-z][a-z0-9]*(?: [^<>\n=]{1,40}=[^<>\n]{0,500})? ?/?>|(?<=\])\([^()\s]*(?: "[^"\n]*")?\)'
)
_ROW_END = re.compile(r"</tr>|(?<=\}),?\s*(?=\{)")
_QUOTED_OR_COMMA = re.compile(r'("[^"\n]*")|,')
_QUOTED_CELL = re.compile(r'(?:^|(?<=[,;\t]))"(?:[^"]|"")*+"(?=[,;\t\r]|$)', re.M)
_TIGHT_COMMA = re.compile(r"[^\d\s],\S|,[^\d\s]|,\d{1,2}(?!\d)|,\d{4}|\d{4},\d|\.\d+,\d")
_BEFORE_A_TIME = re.compile(r"(?<=-\d\d)T(?=\d\d:)")


def _cells_apart(line: str) -> str:
    """In a row of CSV, `33,250` is two numbers. Such a row has some comma that prose would not."""
    if not _TIGHT_COMMA.search(line):
        return line
    return _QUOTED_OR_COMMA.sub(lambda found: found[1] or ", ", line)


def unmarked(text: str) -> str:
    """The text with no escapes or markup, and a line for each row."""
    text = _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"').replace("\n", " "), text)
    return html.unescape(_MARKUP.sub(" ", _ROW_END.sub("\n", _BEFORE_A_TIME.sub(" ", text))))


def plain(text: str) -> str:
    """As `unmarked`, with a space between cells, and no line break within one."""
    text = _QUOTED_CELL.sub(lambda found: found[0].replace("\n", " "), unmarked(text))
    return "\n".join(map(_cells_apart, text.split("\n")))
