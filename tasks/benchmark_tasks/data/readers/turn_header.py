"""Finds a header that names a speaker and a text. A table without one needs no chat reader."""

import csv
import re
from contextlib import suppress
from functools import lru_cache
from itertools import product

from benchmark_tasks.data.rows import HEADER_WITHIN, SEPARATORS, column_name

# The first that an object has is read. Letter case, spaces, hyphens and underscores do not count.
SPEAKER = ("speaker", "role", "author", "sender", "from", "username", "user", "name")
TEXT = ("content", "text", "message", "body", "utterance", "value", "parts")
EXCHANGES = (("user", "assistant"), ("human", "assistant"), ("prompt", "response"))
# As in `sender_name`, `message_text` and `Message Date`.
_LONGER = re.compile(r"(sender|author|speaker)name|message(text|body|content|date|time)")
_PAIRS = (*EXCHANGES[1:], *product(SPEAKER, TEXT), EXCHANGES[0])


@lru_cache(maxsize=1024)
def key_of(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _key(column: str) -> str:
    found = _LONGER.fullmatch(key := key_of(column))
    return found[1] or found[2] if found else key


def turn_header(head: str) -> dict[str, str]:
    """The columns by their keys, from the first line that names a speaker and a text. Else nothing."""
    for line, separator in product(head.split("\n")[:HEADER_WITHIN], SEPARATORS):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = {_key(cell): column_name(cell) for cell in cells if cell.strip()}
            if any(columns.keys() >= set(pair) for pair in _PAIRS):
                return columns
    return {}
