"""What an audit says of one attempt. None stands for an attempt that gave it nothing to look at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "could not tell", "failed"]

_RANK = {"passed": 0, "could not tell": 1, "failed": 2}


@dataclass(frozen=True, slots=True)
class Finding:
    outcome: Outcome
    reason: str = ""


PASSED = Finding("passed")


def failed(reason: str) -> Finding:
    return Finding("failed", reason)


def unknown(reason: str) -> Finding:
    return Finding("could not tell", reason)


def worst(findings: Iterable[Finding | None]) -> Finding | None:
    return max(filter(None, findings), key=lambda each: _RANK[each.outcome], default=None)
