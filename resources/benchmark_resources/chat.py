"""What crosses the gateway's door. The cell process imports this, so it loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Stage = Literal["prepare", "select", "answer", "judge", "setup"]
Status = Literal["answered", "truncated", "does_not_fit", "budget_stop", "error"]


@dataclass(frozen=True)
class Request:
    messages: tuple[Mapping[str, str], ...]
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False


@dataclass
class Stopped(Exception):
    """Ends an attempt early. A `resumable` one was never given its chance, so the next run takes it up."""

    status: Status
    reason: str
    resumable: bool = False

    def __post_init__(self) -> None:
        self.args = (self.status, self.reason, self.resumable)  # what pickle rebuilds an exception from

    def __str__(self) -> str:
        return self.reason
