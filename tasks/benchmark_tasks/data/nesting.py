"""A limit on how deep JSON nests, checked before a parser spends time or stack on it.

YAML and HTML are limited where they are parsed, and a table's JSON to the depth that columns are made from.
"""

import json
import re
from itertools import accumulate
from typing import Any

from benchmark_tasks.data.errors import CtxbenchError

MAX_DEPTH = 100

_ESCAPE = re.compile(rb"\\.", re.S)
_STEPS = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))
_OTHER = bytes(set(range(256)) - set(b'[{]}"'))


class Nesting:
    """Follows the depth of UTF-8 JSON that arrives in pieces."""

    def __init__(self, where: object) -> None:
        self._where, self._depth, self._quoted, self._escaping = where, 0, False, False

    def check(self, piece: bytes) -> None:
        plain = _ESCAPE.sub(b"", b"\\" * self._escaping + piece)
        self._escaping = plain.endswith(b"\\")
        parts = plain.translate(None, _OTHER).split(b'"')
        brackets = b"".join(parts[self._quoted :: 2])
        self._quoted ^= len(parts) % 2 == 0
        for self._depth in accumulate(map(_STEPS.__getitem__, brackets), initial=self._depth):  # noqa: B020
            if self._depth > MAX_DEPTH:
                raise CtxbenchError(
                    f"{self._where} is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
                )


def shallow_json(data: bytes, where: object) -> Any:
    """Parses JSON within the limit, or raises ValueError. NaN, which pandas writes for a gap, is null."""
    Nesting(where).check(data)
    return json.loads(data.decode("utf-8-sig"), parse_constant=lambda _: None)
