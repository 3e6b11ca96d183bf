"""What a kind that recognises some data proposes to `init`."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmark_tasks.data.capture import Capture
from benchmark_tasks.suites.suite import Suite


@dataclass(frozen=True)
class Proposal:
    """`settings` are the key, value and remark of each line to write. `said` tells what was read."""

    suite: Suite
    capture: Capture
    settings: Sequence[tuple[str, str | int, str]]
    said: str
