from collections.abc import Callable

from benchmark_resources.tracing import Tracer


def open_tracer(say: Callable[[str], None]) -> Tracer:
    return Tracer()
