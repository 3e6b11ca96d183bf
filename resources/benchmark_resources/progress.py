"""Progress reports, and the time that is left."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

SECONDS_BETWEEN_LINES = 30


@dataclass
class _Count:
    left: int
    like: tuple[str, ...]
    at_most: bool
    done: int = 0
    seconds: float = 0


def _pace(counts: Iterable[_Count]) -> float | None:
    begun = [count for count in counts if count.done]
    return sum(count.seconds for count in begun) / sum(count.done for count in begun) if begun else None


def _rounded(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


class Forecast:
    """The time left for all the work that is expected, at the pace seen so far."""

    def __init__(self) -> None:
        self._counts: dict[str, _Count] = {}

    def expect(self, label: str, count: int, *like: str, at_most: bool = False) -> None:
        """Until it begins, it is taken to go as the work that shares most of `like`, from the left."""
        self._counts[label] = _Count(count, like, at_most)

    def begin(self, label: str, total: int) -> None:
        count = self._counts.setdefault(label, _Count(0, (label,), False))
        count.left = max(count.left, total) if count.at_most else total

    def advance(self, label: str, seconds: float | None, done: int = 1) -> None:
        """With no `seconds`, the work is done but says nothing of the pace."""
        if count := self._counts.get(label):
            count.left = max(0, count.left - done)
            if seconds is not None:
                count.done, count.seconds = count.done + done, count.seconds + seconds

    def settle(self, label: str) -> None:
        """No more of it is to come."""
        if label in self._counts:
            self._counts[label].left = 0

    def __str__(self) -> str:
        """Empty while nothing can be said."""
        counts = list(self._counts.values())
        groups = {each.like[:length] for each in counts for length in range(1, len(each.like) + 1)}
        paces = {like: _pace(each for each in counts if each.like[: len(like)] == like) for like in groups}
        waiting, seconds, unknown = [each for each in counts if each.left], 0.0, False
        for count in waiting:
            nearest = (paces[count.like[:length]] for length in range(len(count.like), 0, -1))
            pace = next((each for each in (_pace([count]), *nearest) if each is not None), None)
            seconds, unknown = seconds + count.left * (pace or 0), unknown or pace is None
        if not seconds:
            return ""
        bound = "over" if unknown else "up to" if any(each.at_most for each in waiting) else "about"
        return f"{bound} {_rounded(seconds)} left in all"


class Progress:
    """Tells whoever is watching how the work goes, in a line now and then. A terminal has a livelier one."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self.say, self.forecast = say, Forecast()

    def say_with_time_left(self, line: str) -> None:
        self.say(f"{line}; {left}." if (left := str(self.forecast)) else f"{line}.")

    @contextmanager
    def _showing(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        said = time.monotonic()

        def show(done: int) -> None:
            nonlocal said
            if time.monotonic() - said > SECONDS_BETWEEN_LINES:
                self.say_with_time_left(f"{label}: {done:,} of {total:,}")
                said = time.monotonic()

        yield show

    @contextmanager
    def counting(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        self.forecast.begin(label, total)
        if not total:
            self.say(f"{label}: up to date.")
            yield lambda: None
            return
        done = 0
        started = last = time.monotonic()

        def advance() -> None:
            nonlocal done, last
            before, last, done = last, time.monotonic(), done + 1
            self.forecast.advance(label, last - before if done > 1 else None)  # the first waits for start-up
            show(done)

        with self._showing(label, total) as show:
            yield advance
        self.say_with_time_left(f"{label}: {done:,} in {time.monotonic() - started:,.1f} s")
