"""Where attempts are traced to. These classes trace nothing; `langfuse_sdk` has the ones that do."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

Values = Mapping[str, Any]


class Trace:
    id: str | None = None

    @contextmanager
    def generation(self, call: Values) -> Iterator[Callable[[Values], None]]:
        """Spans one call. What it yields is given the call's ledger columns once they are settled."""
        yield lambda settled: None

    def end(self, row: Values) -> None:
        """Ends the trace, with the attempt's row."""


class Tracer:
    def attempt(self, question: str, about: Values) -> Trace:
        return Trace()

    def score(self, row: Values) -> None:
        """Records a graded row's score. It may be given the same row again."""

    def close(self) -> None:
        """Sends what is left."""


class LazyTrace(Trace):
    """Opens an attempt's trace only once there is a call or a row to put in it."""

    def __init__(self, tracer: Tracer, question: str, about: Values) -> None:
        self._open = partial(tracer.attempt, question, about)

    @cached_property
    def _trace(self) -> Trace:
        self.id = (trace := self._open()).id
        return trace

    @contextmanager
    def generation(self, call: Values) -> Iterator[Callable[[Values], None]]:
        with self._trace.generation(call) as finish:
            yield finish

    def end(self, row: Values) -> None:
        self._trace.end(row)
