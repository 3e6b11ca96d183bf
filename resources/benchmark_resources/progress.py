"""Progress reports, for a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Progress:
    """Tells whoever is watching how the work goes. The command line has a livelier one."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say

    @contextmanager
    def counting(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        self.say(f"{label}: {total:,} to do.")
        yield lambda: None
