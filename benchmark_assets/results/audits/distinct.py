"""Strategies whose contexts or tools differ did not send the same request.

Times and session IDs do not make two requests differ. Both attempts of a pair fail.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from benchmark_assets.results.audits.finding import PASSED, Finding, failed
from benchmark_assets.results.audits.recorded import RecordedAttempt, squeezed

_SAME = ("model", "harness", "device", "task_id", "scale", "repeat")

# The times and session IDs by which a harness makes every request differ.
_PASSING = re.compile(r"[0-9a-f][0-9a-f-]{7,}|\d\d:\d\d(:\d\d(\.\d+)?)?|\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")


class _Sent(NamedTuple):
    key: int
    strategy: str
    given: int
    exactly: int
    roughly: int
    delivered: bool


def _alike(one: _Sent, other: _Sent) -> bool:
    """Whether two requests are the same. Contexts that both arrived may differ in nothing but a date."""
    return one.exactly == other.exactly or (
        one.roughly == other.roughly and not (one.delivered and other.delivered)
    )


class Distinct:
    def __init__(self) -> None:
        self._groups: dict[int, list[_Sent]] = defaultdict(list)

    def see(self, key: int, attempt: RecordedAttempt) -> None:
        row = attempt.row
        if not (attempt.replied and attempt.answers) or attempt.context is None or attempt.played:
            return
        texts = (message["content"] for call in attempt.answers for message in call.messages)
        text, offered = "\n".join(texts), frozenset(name for call in attempt.answers for name in call.tools)
        given = hash((squeezed(attempt.context), frozenset(row["tools"] or ())))
        roughly = hash((_PASSING.sub("", text) if attempt.added else text, offered))
        sent = _Sent(key, row["strategy"], given, hash((text, offered)), roughly, attempt.delivered)
        self._groups[hash(tuple(row[name] for name in _SAME))].append(sent)

    def findings(self) -> Iterator[tuple[int, Finding]]:
        for group in self._groups.values():
            for one, other in permutations(group, 2):
                if one.given != other.given and _alike(one, other):
                    names = " and ".join(sorted(f"`{each.strategy}`" for each in (one, other)))
                    yield one.key, failed(f"{names} gave different contexts or tools, and sent one request.")
                else:
                    yield one.key, PASSED
